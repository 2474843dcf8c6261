"""What a call is on either transport: where it goes, what is sent, and when it is repeated."""

import json
import os
import time
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import SplitResult, urlsplit

from .errors import RoomcallError, refusal
from .generated.constants import DEFAULT_PORT, MAX_REQUEST_BYTES

Fields = dict[str, Any]


@dataclass(frozen=True)
class Address:
    url: str
    parts: SplitResult = field(repr=False)
    token: str = field(repr=False)


def resolve_address(url: str | None, token: str | None) -> Address:
    url = (url or os.environ.get("ROOMCALL_URL") or f"http://127.0.0.1:{DEFAULT_PORT}").strip().rstrip("/")
    token = (os.environ.get("ROOMCALL_TOKEN", "") if token is None else token).strip()
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in url
    except ValueError:
        is_usable = False
    if not is_usable:
        raise RoomcallError("invalid", f'The server\'s address must be an http:// or https:// URL, not "{url}".')
    # The HTTP library would refuse such a header too, but with the token in its message.
    if not (token.isascii() and token.isprintable()):
        raise RoomcallError("unauthenticated", "The token holds a line break or other stray character. Copy it again.")
    return Address(url, parts, token)


def new_id(prefix: str) -> str:
    return f"{prefix}_{os.urandom(12).hex()}"


def with_key(fields: Fields) -> Fields:
    """Under one key, a write happens once however often it is sent."""
    return fields if fields.get("key") else {**fields, "key": new_id("key")}


def encode(fields: Fields) -> str:
    """The server closes the connection on a packet that is far too large or is not JSON, and a repeat would too."""
    try:
        text = json.dumps(fields, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise RoomcallError("invalid", f"The call cannot be sent as JSON: {error}") from None
    if len(text) > MAX_REQUEST_BYTES:
        raise RoomcallError("too_large", f"The call is over the limit of {MAX_REQUEST_BYTES // 2**20} MiB.")
    return text


def unwrap(reply: Fields) -> Any:
    if not reply["ok"]:
        raise refusal(reply["error"])
    return reply["data"]


class Patience:
    """How long one call goes on being repeated. Any wait that its input asks for comes on top."""

    def __init__(self, patience_s: float, fields: Fields | None = None) -> None:
        wait_ms = fields and (fields.get("waitMs") or fields.get("timeoutMs"))
        self._deadline = time.monotonic() + patience_s + (wait_ms / 1000 if isinstance(wait_ms, int) else 0)
        self._backoff_s = 0.025

    @property
    def left_s(self) -> float:
        return max(self._deadline - time.monotonic(), 0.001)

    def wait_after(self, error: RoomcallError) -> float:
        """The seconds until the next try. Raises the error if there is to be none."""
        self._backoff_s = min(self._backoff_s * 2, 2)
        wait_s: float = error.details.get("retryAfterMs", 0) / 1000 or self._backoff_s
        if error.code not in ("unavailable", "rate_limited") or wait_s >= self.left_s:
            raise error
        return wait_s
