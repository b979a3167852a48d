"""Whether there is room for new jobs. They are refused early, so that accepted ones have room to finish."""

import shutil

from lacis_api.settings import ApiSettings
from lacis_store import condition
from lacis_store.connection import Connection

_MEMORY_SHARE = 0.7
_SPARE_DISK = 64 << 20


class Room:
    def __init__(self, connection: Connection, settings: ApiSettings) -> None:
        self._connection, self._settings = connection, settings

    def for_jobs(self, size: int) -> int:
        """Return how many unfinished jobs there may be, given that `size` bytes are to be stored."""
        used, most = condition.memory(self._connection)
        if most and used + size > _MEMORY_SHARE * most:
            return 0
        # To compact its file, Redis writes a whole new copy beside it.
        disk = self._settings.watch_disk
        if disk and shutil.disk_usage(disk).free < _SPARE_DISK + 2 * (used + size):
            return 0
        return self._settings.max_queue
