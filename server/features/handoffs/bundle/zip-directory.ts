import { type Bytes, sliceOf } from "./pieces.ts";

// fflate finds a zip's files only when it has all of it in memory. The offsets below are those of PKWARE's APPNOTE, 4.3.

const END_MARK = Buffer.from("PK\x05\x06", "latin1");
const ENTRY_MARK = 0x02014b50;
const END_BYTES = 22;
const ENTRY_BYTES = 46;
const LOCAL_HEADER_BYTES = 30;
const MAX_COMMENT_BYTES = 0xffff;
const UTF8_FLAG = 0x800;

export interface ZipEntry {
  name: string;
  isCompressed: boolean;
  content: Bytes;
}

/** Lists a zip's files from its central directory. Throws a RangeError for one that cannot be read. */
export async function* listZip(zip: Bytes): AsyncGenerator<ZipEntry> {
  const tailStart = Math.max(0, zip.size - END_BYTES - MAX_COMMENT_BYTES);
  const tail = await zip.read(tailStart, zip.size);
  const endAt = tail.lastIndexOf(END_MARK);
  if (endAt === -1) throw new RangeError("its end is missing");
  const [count, start] = [tail.readUInt16LE(endAt + 10), tail.readUInt32LE(endAt + 16)];
  if (start + tail.readUInt32LE(endAt + 12) !== tailStart + endAt) throw new RangeError("its directory is misplaced");
  const directory = await zip.read(start, tailStart + endAt);

  let rest = directory;
  for (let index = 0; index < count; index++) {
    if (rest.readUInt32LE(0) !== ENTRY_MARK) throw new RangeError("its directory cannot be read");
    const [size, nameBytes, headerAt] = [rest.readUInt32LE(20), rest.readUInt16LE(28), rest.readUInt32LE(42)];
    const name = rest.toString(
      rest.readUInt16LE(8) & UTF8_FLAG ? "utf8" : "latin1",
      ENTRY_BYTES,
      ENTRY_BYTES + nameBytes,
    );
    const header = await zip.read(headerAt, headerAt + LOCAL_HEADER_BYTES);
    const contentAt = headerAt + LOCAL_HEADER_BYTES + header.readUInt16LE(26) + header.readUInt16LE(28);
    if (contentAt + size > start) throw new RangeError("a file goes past its end");
    yield { name, isCompressed: rest.readUInt16LE(10) !== 0, content: sliceOf(zip, contentAt, size) };
    rest = rest.subarray(ENTRY_BYTES + nameBytes + rest.readUInt16LE(30) + rest.readUInt16LE(32));
  }
  if (rest.length > 0) throw new RangeError("its directory has more than it counts");
}
