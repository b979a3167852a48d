"""The queue as one worker process sees it: claim pieces of jobs, and commit what came of them."""

import uuid
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from lacis.version import algorithm_version
from lacis_store.connection import Connection, plain_errors

LARGEST_VALUE = 500 << 20  # Redis drops the connection on a longer one


class Piece(NamedTuple):
    """Some units of a round. With no `units` it advances the plan from that round; with no `round` it ends the job."""

    job_id: str
    run: int
    round: int | None
    units: range | None = None

    @classmethod
    def parse(cls, job_id: bytes, name: bytes) -> Self:
        run, number, *ends = name.split(b":")
        units = range(*map(int, ends)) if ends else None
        return cls(job_id.decode(), int(run), None if number == b"last" else int(number), units)

    @property
    def name(self) -> str:
        # Padded, because the queue hands out one job's pieces in the order of their names.
        ends = f":{self.units.start:09}:{self.units.stop}" if self.units else ""
        return f"{self.run}:{'last' if self.round is None else self.round}{ends}"


class Request(NamedTuple):
    kind: str
    message: bytes
    data: bytes


class Claim(NamedTuple):
    pieces: list[tuple[Piece, Request | None]]  # a small new job comes with its request
    processes: int  # alive, in the whole service
    backlog: int  # pieces that are still ready


@dataclass
class Report:
    """What came of a piece."""

    piece: Piece
    units: int = 0
    outputs: list[bytes] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)  # to add to the queue
    stage: str = ""
    fraction: float = 0.0  # stored with a new stage
    gain: float = 0.0  # added to the stored fraction
    state: str = "running"
    outcome: bytes = b""  # the result or the error, of a job that ends

    def arguments(self) -> list[Any]:
        piece = self.piece
        following = Piece(piece.job_id, piece.run, (piece.round or 0) + 1)
        reusable = piece.round is not None  # what a deadline returns is no answer to a later job
        return [
            *(piece.job_id, piece.name, self.state, self.outcome, int(reusable)),
            *(self.units, self.stage, float(self.fraction), float(self.gain), following.name),
            *(len(self.outputs), *self.outputs),
            *(len(self.pieces), *(new.name for new in self.pieces)),
        ]


class WorkQueue:
    """A process holds its pieces for as long as it keeps beating. Every method may safely be repeated."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.version = algorithm_version()
        self._holder = uuid.uuid4().hex

    def claim(self) -> Claim:
        processes, rows, *backlog = self._run("claim")
        requests = iter(self._with_inputs([(head, key) for _, _, head, key in rows if head]))
        pieces = [(Piece.parse(job_id, name), head and next(requests)) for job_id, name, head, _ in rows]
        return Claim(pieces, processes, sum(backlog))

    def request(self, job_id: str) -> Request | None:
        """Return what a job was asked to do, unless it has been deleted."""
        answer = self._run("request", job_id)
        return self._with_inputs([answer])[0] if answer else None

    def outputs(self, piece: Piece, start: int) -> list[bytes]:
        """Return a page of the job's committed outputs. It is empty past their end, and once the job has ended."""
        return list(self._run("outputs", piece.job_id, piece.run, start))

    def commit(self, reports: list[Report]) -> tuple[int, Piece | None]:
        """Apply reports, and give back every other piece held. A piece counts once, whoever reports it.

        Returns the number of tasks to enqueue and, if a round is now complete, the piece that follows: this process
        holds it.
        """
        messages, kept = self._run("commit", *(argument for report in reports for argument in report.arguments()))
        return messages, Piece.parse(*kept) if kept else None

    def beat(self, piece: Piece | None) -> bool:
        """Renew the lease, and say whether a piece is still wanted."""
        return bool(self._run("beat", *((piece.job_id, piece.name) if piece else ("", ""))))

    def ended(self, job_ids: list[str]) -> set[str]:
        """Return those of some jobs that have ended, or are gone."""
        return {job_id.decode() for job_id in self._run("ended", *job_ids)}

    def adopt(self, version: str) -> None:
        """Start afresh the waiting jobs of another version, so that no result mixes two."""
        self.wake(self._run("adopt", version))

    def leave(self) -> None:
        self.wake(self._run("leave"))

    def wake(self, messages: int) -> bool:
        return self.connection.wake(self.version, messages)

    def _run(self, operation: str, *arguments: Any) -> Any:
        return self.connection.run("work", operation, self.version, self._holder, *arguments)

    def _with_inputs(self, rows: list[tuple[list[bytes], bytes]]) -> list[Request | None]:
        """Inputs never change, so they are read outside the scripts, where Redis would hash and copy each."""
        reads: Any = self.connection.redis.pipeline(transaction=False)
        for _, key in rows:
            reads.execute_command("HGET", key, "data")
        with plain_errors():
            found = zip(rows, reads.execute(), strict=True)
        return [data and Request(kind.decode(), message, data) for ((kind, message), _), data in found]
