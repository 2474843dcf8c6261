import asyncio
import random
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, NotRequired, TypedDict, Unpack

from .calls import Fields
from .client import Client, Content
from .connection import STATE_CHANGED, Connection, State
from .errors import RoomcallError, ignoring
from .generated import types
from .generated.callers import AsyncCaller
from .handoff_files import WITH_FILES, with_files_uploaded
from .handoffs import ResumedHandoff
from .subscriptions import Subscription, Subscriptions
from .tasks import in_thread

MOST_CONFLICTS = 50


class Place(TypedDict):
    """Where a named Memory is. The scope is `room` unless another is given."""

    scope: NotRequired[types.MemoryScope]
    roomId: NotRequired[str | None]
    team: NotRequired[str | None]
    namespace: NotRequired[str]


class AsyncClient(AsyncCaller):
    """A connection as one actor, which comes back by itself until it is closed. `connect` makes one."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self.blocking = Client(url, token)
        self.connection = Connection(self.blocking.address)
        self._subscriptions = Subscriptions(self.connection)

    @property
    def state(self) -> State:
        return self.connection.state

    def on(self, push: str, listener: Callable[[Any], object]) -> Callable[[], None]:
        """Calls a plain function with each push of one kind, such as `draft`, until the returned one is called."""
        return self.connection.on(push, listener)

    def on_state(self, listener: Callable[[State], object]) -> Callable[[], None]:
        return self.connection.on(STATE_CHANGED, listener)

    def subscribe(
        self, room_id: str, after: int | None = None, epoch: str | None = None
    ) -> AbstractAsyncContextManager[Subscription]:
        """Follows a room's events after the seq `after`, or from now on."""
        return self._subscriptions.follow(room_id, after, epoch)

    async def upload(self, room_id: str, name: str, content: Content, media_type: str | None = None) -> types.RoomFile:
        """Uploads a file. Pass its id in `files` to attach it to a message."""
        return await in_thread(self.blocking.upload, room_id, name, content, media_type)

    async def download(self, file_id: str) -> bytes:
        return await in_thread(self.blocking.download, file_id)

    async def resume_handoff(self, **fields: Unpack[types.HandoffResumeInput]) -> ResumedHandoff:
        """Takes up a handoff: by its id, by words in it, or else the one that is this actor's to do."""
        resumed = await self.call("handoff.resume", **fields)
        return ResumedHandoff(resumed, self.connection, self.blocking)

    async def read_state(self, name: str, **place: Unpack[Place]) -> types.Memory | None:
        """The named Memory, if there is one."""
        with ignoring("not_found"):
            found: types.MemoryGetOutput = await self._call("memory.get", {"scope": "room", **place, "name": name}, 60)
            return found["memory"]
        return None

    async def change_state(self, name: str, change: Callable[[Any], object], **place: Unpack[Place]) -> types.Memory:
        """Changes a named Memory's value by compare-and-set. `change` runs again if another writer came first."""
        conflicts = 0
        while True:
            before = await self.read_state(name, **place)
            fields = {"scope": "room", **place, "name": name, "expectedVersion": before["version"] if before else 0}
            value = change(before and before["value"])
            try:
                saved: types.MemorySaveOutput = await self._call("memory.save", {**fields, "value": value}, 60)
                return saved["memory"]
            except RoomcallError as error:
                conflicts += 1
                if error.code != "conflict" or conflicts > MOST_CONFLICTS:
                    raise
            # Writers who all retried at once would collide again.
            await asyncio.sleep(random.random() * conflicts / 100)

    async def close(self) -> None:
        await self.connection.close()

    async def pages(self, operation: str, **fields: Any) -> AsyncIterator[Any]:
        """Each page of a list in turn, fetched only when the caller reads on."""
        page = {"nextCursor": None}
        while True:
            page = await self._call(operation, {**fields, "cursor": page["nextCursor"]}, 60)
            yield page
            if not page["nextCursor"]:
                return

    def _call(self, operation: str, fields: Fields, patience_s: float) -> Any:
        if operation in WITH_FILES:
            return self._call_with_files(operation, fields, patience_s)
        return self.connection.call(operation, fields, patience_s)

    async def _call_with_files(self, operation: str, fields: Fields, patience_s: float) -> Any:
        sent = await in_thread(with_files_uploaded, fields, self.blocking.upload_handoff_file)
        return await self.connection.call(operation, sent, patience_s)


@asynccontextmanager
async def connect(
    url: str | None = None, token: str | None = None, patience_s: float = 10
) -> AsyncIterator[AsyncClient]:
    """Connects as the token's actor, by default that of ROOMCALL_TOKEN at ROOMCALL_URL."""
    client = AsyncClient(url, token)
    try:
        await client.call("actor.whoami", patience_s)
        yield client
    finally:
        await client.close()
