"""A job's plan, rebuilt in this process from the outputs that any process has committed."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import msgspec

from lacis import wire
from lacis.jobs import codec
from lacis.jobs.job import Standing
from lacis.jobs.plan import Cursor
from lacis.kinds import KINDS
from lacis_store.work import Request

_ENTRY = msgspec.msgpack.Decoder(tuple[int, int, list[bytes]])


def log_entry(round_number: int, first: int, outputs: list[Any]) -> bytes:
    """Encode the outputs of consecutive units of a round."""
    return msgspec.msgpack.encode((round_number, first, [codec.encode(output) for output in outputs]))


class Replay:
    def __init__(self, request: Request) -> None:
        kind = KINDS[request.kind]
        message = wire.message_class(kind.job).FromString(request.message)
        getattr(message, kind.input).ParseFromString(request.data)
        self.standing = Standing()
        self.cursor = Cursor(wire.from_message(kind.job, message).plan(self.standing))
        self.fraction_before = 0.0  # of the job, done before the current round
        self._entries_read = 0
        self._outputs: defaultdict[int, dict[int, bytes]] = defaultdict(dict)

    def advance(self, outputs: list[Any]) -> None:
        self.fraction_before = self.standing.fraction
        self._outputs.pop(self.cursor.round, None)
        self.cursor.advance(outputs)

    def catch_up(self, round_number: int | None, read: Callable[[int], list[bytes]]) -> None:
        """Advance to a round, or as far as the log goes. Each entry is read once, however often this is called."""
        cursor = self.cursor
        while cursor.units and cursor.round != round_number:
            stored = self._outputs[cursor.round]
            if len(stored) == len(cursor.units):
                self.advance([codec.decode(unit, stored[index]) for index, unit in enumerate(cursor.units)])
                continue
            if not (entries := read(self._entries_read)):
                return
            self._entries_read += len(entries)
            for number, first, outputs in map(_ENTRY.decode, entries):
                if number >= cursor.round:
                    self._outputs[number].update(enumerate(outputs, first))
