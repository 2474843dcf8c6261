import json
import re
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from .calls import Fields, Patience, encode, new_id, resolve_address, unwrap, with_key
from .errors import RoomcallError, unreachable
from .generated import types
from .generated.callers import Caller
from .generated.constants import FILES_PATH, HANDOFFS_PATH, MAX_FILE_BYTES
from .handoff_files import WITH_FILES, with_files_uploaded

Content = bytes | str | Path
"""A file's bytes, its text, or its path on disk."""


class Client(Caller):
    """Blocking calls over HTTP, for a script. It keeps no connection, and any thread may use it."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self.address = resolve_address(url, token)

    def upload(self, room_id: str, name: str, content: Content, media_type: str | None = None) -> types.RoomFile:
        """Uploads a file. Pass its id in `files` to attach it to a message."""
        body = _file_bytes(content)
        query = urlencode({"roomId": room_id, "name": name, "key": new_id("key")})
        file: types.RoomFile = self._post(f"{FILES_PATH}?{query}", body, media_type, Patience(60))["file"]
        return file

    def download(self, file_id: str) -> bytes:
        return self._get(f"{FILES_PATH}/{quote(file_id, safe='')}")

    def upload_handoff_file(self, content: Content, key: str | None = None) -> str:
        """Uploads the content of one file of a handoff's next revision, and gives its `uploadId`."""
        path = f"{HANDOFFS_PATH}/uploads?{urlencode({'key': key or new_id('key')})}"
        upload_id: str = self._post(path, _file_bytes(content), None, Patience(600))["uploadId"]
        return upload_id

    def download_handoff_file(self, handoff_id: str, revision_id: str, name: str) -> bytes:
        query = urlencode({"revisionId": revision_id, "name": name})
        return self._get(f"{HANDOFFS_PATH}/{quote(handoff_id, safe='')}/file?{query}")

    def export_handoff(self, handoff_id: str) -> bytes:
        """A handoff as a signed zip."""
        bundle = self._get(f"{HANDOFFS_PATH}/{quote(handoff_id, safe='')}/bundle")
        # A proxy that speaks HTTP/1.0 to the server passes a cut answer on as a whole one. A bundle ends with its seal.
        if not re.search(rb"roomcall-seal-1 [0-9a-f]{64} [0-9a-f]{128}\Z", bundle[-256:]):
            raise RoomcallError("unavailable", "The export was cut off. Try again.")
        return bundle

    def import_handoff(self, content: Content, signer: str | None = None) -> types.HandoffCreateOutput:
        """Takes in a bundle, or a bare record as JSON. With `signer`, only a bundle that this fingerprint signed."""
        query = urlencode({"key": new_id("key")} | ({} if signer is None else {"signer": signer}))
        path = f"{HANDOFFS_PATH}/import?{query}"
        imported: types.HandoffCreateOutput = self._post(path, _bytes_of(content), None, Patience(600))
        return imported

    def _call(self, operation: str, fields: Fields, patience_s: float) -> Any:
        if operation in WITH_FILES:
            fields = with_files_uploaded(fields, self.upload_handoff_file)
        path, body = f"/api/v1/{quote(operation, safe='')}", encode(with_key(fields)).encode()
        return self._post(path, body, "application/json", Patience(patience_s, fields))

    def _get(self, path: str) -> bytes:
        return self._request(path, None, None, Patience(60))

    def _post(self, path: str, body: bytes, media_type: str | None, patience: Patience) -> Any:
        return self._data_in(200, self._request(path, body, media_type, patience))

    def _request(self, path: str, body: bytes | None, media_type: str | None, patience: Patience) -> bytes:
        while True:
            try:
                status, content = self._exchange(path, body, media_type, patience.left_s)
                if status >= 300:
                    self._data_in(status, content)
                return content
            except RoomcallError as error:
                time.sleep(patience.wait_after(error))

    def _exchange(self, path: str, body: bytes | None, media_type: str | None, timeout_s: float) -> tuple[int, bytes]:
        # urllib would follow a redirect, and take the token along.
        parts, token = self.address.parts, self.address.token
        dial = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        headers = {"Authorization": token and f"Bearer {token}", "Content-Type": media_type}
        try:
            with closing(dial(parts.netloc.rpartition("@")[2], timeout=timeout_s)) as connection:
                given = {name: value for name, value in headers.items() if value}
                connection.request("GET" if body is None else "POST", parts.path + path, body, given)
                response = connection.getresponse()
                return response.status, response.read()
        except (OSError, HTTPException) as error:
            raise unreachable(self.address.url, error) from None

    def _data_in(self, status: int, content: bytes) -> Any:
        try:
            return unwrap(json.loads(content))
        except (ValueError, LookupError, TypeError):
            raise unreachable(self.address.url, f"HTTP {status} from something else") from None


def _file_bytes(content: Content) -> bytes:
    body = _bytes_of(content, MAX_FILE_BYTES + 1)
    if len(body) > MAX_FILE_BYTES:
        raise RoomcallError("too_large", f"The file is over the limit of {MAX_FILE_BYTES // 2**20} MiB.")
    return body


def _bytes_of(content: Content, most_bytes: int = -1) -> bytes:
    if isinstance(content, Path):
        with content.open("rb") as file:
            return file.read(most_bytes)
    return content.encode() if isinstance(content, str) else content
