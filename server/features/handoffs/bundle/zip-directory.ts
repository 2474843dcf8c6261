import { fromRandomAccessReaderPromise, getFileNameLowLevel, RandomAccessReader } from "yauzl";
import { type Bytes, sliceOf } from "./pieces.ts";

export interface ZipEntry {
  name: string;
  isCompressed: boolean;
  content: Bytes;
}

class BytesReader extends RandomAccessReader {
  readonly #bytes: Bytes;

  constructor(bytes: Bytes) {
    super();
    this.#bytes = bytes;
  }

  override read(
    buffer: Buffer,
    offset: number,
    length: number,
    position: number,
    done: (error: Error | null, bytesRead?: number) => void,
  ): void {
    this.#bytes.read(position, position + length).then((piece) => done(null, piece.copy(buffer, offset)), done);
  }
}

/** Lists a zip's files without holding it in memory, as fflate would. The caller judges their names. */
export async function* listZip(bytes: Bytes): AsyncGenerator<ZipEntry> {
  const zip = await fromRandomAccessReaderPromise(new BytesReader(bytes), bytes.size, { decodeStrings: false });
  for await (const entry of zip.eachEntry()) {
    const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
    yield {
      name: getFileNameLowLevel(entry.generalPurposeBitFlag, entry.fileNameRaw, [], true),
      isCompressed: entry.compressionMethod !== 0,
      content: sliceOf(bytes, fileDataStart, entry.compressedSize),
    };
  }
}
