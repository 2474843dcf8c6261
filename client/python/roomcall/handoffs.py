from typing import Any

from .bridge import Bridged, anywhere
from .client import Client
from .connection import Connection
from .generated import types
from .handoff_files import with_files_uploaded
from .tasks import in_thread


class ResumedHandoff(dict[str, Any], Bridged):
    """All that `handoff.resume` read, and the ways to go on from exactly there."""

    def __init__(self, resumed: types.HandoffResumeOutput, connection: Connection, blocking: Client) -> None:
        super().__init__(resumed)
        Bridged.__init__(self)
        self.data = resumed
        self._connection = connection
        self._blocking = blocking
        self._last_revision_id = resumed["revision"]["id"]

    @anywhere
    async def revise(self, **changes: Any) -> types.HandoffContinueOutput:
        """Calls `handoff.continue` after the last revision seen here. If someone came first, that is a `conflict`."""
        fields = {**changes, "handoffId": self.data["handoff"]["id"], "expectedRevisionId": self._last_revision_id}
        sent = await in_thread(with_files_uploaded, fields, self._blocking.upload_handoff_file)
        revised: types.HandoffContinueOutput = await self._connection.call("handoff.continue", sent)
        self._last_revision_id = revised["revision"]["id"]
        return revised

    @anywhere
    async def download(self, name: str) -> bytes:
        """The content of a file of the resumed revision, for one that came with no `text`."""
        where = self.data["handoff"]["id"], self.data["revision"]["id"]
        return await in_thread(self._blocking.download_handoff_file, *where, name)
