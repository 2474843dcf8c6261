import base64
import json
from collections.abc import Callable
from typing import Any

from .calls import Fields, new_id
from .errors import RoomcallError
from .generated.constants import MAX_REQUEST_BYTES

WITH_FILES = ("handoff.create", "handoff.continue")
MOST_INLINE_BYTES = 256 * 1024
MOST_KEY_CHARS = 256


def with_files_uploaded(fields: Fields, upload: Callable[[bytes, str], str]) -> Fields:
    """The fields of a handoff's revision, with files uploaded first if their content makes the call too large."""
    files: Any = fields.get("files")
    if not isinstance(files, list) or len(json.dumps(dict(fields), default=str)) < MAX_REQUEST_BYTES - 1024:
        return fields
    key = fields.get("key") or new_id("key")
    contents = {index: content for index, file in enumerate(files) if (content := _content_of(file)) is not None}
    changes = list(files)
    total = 0
    for index, content in sorted(contents.items(), key=lambda entry: len(entry[1])):
        total += len(content)
        if total > MOST_INLINE_BYTES:
            rest = {name: value for name, value in files[index].items() if name not in ("text", "base64")}
            changes[index] = {**rest, "uploadId": upload(content, f"{index} {key}"[:MOST_KEY_CHARS])}
    return {**fields, "files": changes}


def _content_of(file: dict[str, Any]) -> bytes | None:
    text, encoded = file.get("text"), file.get("base64")
    try:
        if text is not None:
            return str.encode(text)
        return None if encoded is None else base64.b64decode(encoded, validate=True)
    except (TypeError, ValueError) as error:
        raise RoomcallError("invalid", f"files: the content of {file.get('name')!r} cannot be sent: {error}") from None
