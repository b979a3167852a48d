"""Run a job as the service does, with none of its processes."""

from lacis import wire
from lacis.jobs import codec
from lacis.jobs.job import Standing
from lacis.jobs.plan import Cursor


def run_through_bytes(job):
    """Run each round backwards, then replay a fresh plan from the stored bytes. Return the result's bytes."""
    job = wire.from_bytes(type(job), wire.to_bytes(job))
    cursor, rounds = Cursor(job.plan(Standing())), []
    while cursor.units:
        rounds.append([codec.encode(unit.run()) for unit in reversed(cursor.units)][::-1])
        cursor.advance(list(map(codec.decode, cursor.units, rounds[-1])))
    replayed = Cursor(job.plan(Standing()))
    for stored in rounds:
        replayed.advance(list(map(codec.decode, replayed.units, stored)))
    return wire.to_bytes(replayed.result)
