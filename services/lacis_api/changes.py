"""One subscription to Redis that wakes every call waiting on a job or batch."""

import asyncio
import threading
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import suppress

from lacis.errors import UnavailableError
from lacis_store.connection import Connection

_LOOK_ANYWAY = 1.0  # seconds; a notice can be lost with the connection


class Changes:
    def __init__(self, connection: Connection) -> None:
        self._waiting: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        self._loop = asyncio.get_running_loop()
        threading.Thread(target=self._listen, args=(connection,), name="changes", daemon=True).start()

    async def of(self, subject: str) -> AsyncIterator[None]:
        """Yield at once, then whenever the subject may have changed since the last yield."""
        event = asyncio.Event()
        self._waiting[subject].add(event)
        try:
            while True:
                yield
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LOOK_ANYWAY):
                        await event.wait()
                event.clear()
        finally:
            self._waiting[subject].discard(event)
            if not self._waiting[subject]:
                del self._waiting[subject]

    def _listen(self, connection: Connection) -> None:
        while True:
            with suppress(UnavailableError):
                for subjects in connection.changes():
                    if wanted := [subject for subject in subjects if subject in self._waiting]:
                        self._loop.call_soon_threadsafe(self._wake, wanted)
            time.sleep(0.2)

    def _wake(self, subjects: list[str]) -> None:
        for subject in subjects:
            for event in self._waiting.get(subject, ()):
                event.set()
