"""The usual way to run jobs on Celery, as a baseline: one chord for each job, on lacis's own units and records."""

import os
from collections import deque

from celery import Celery, chord

from lacis import wire
from lacis.jobs import codec
from lacis.jobs.job import Standing
from lacis.jobs.plan import Cursor
from lacis.kinds import IDTM

app = Celery("chords", broker=os.environ["CHORD_REDIS"], backend=os.environ["CHORD_REDIS"])
app.conf.update(task_acks_late=True, worker_enable_remote_control=False)


def _opened(request):
    return Cursor(wire.from_bytes(IDTM.job, request).plan(Standing()))


@app.task
def run_unit(request, index):
    return codec.encode(_opened(request).units[index].run())


@app.task
def finish(outputs, request):
    cursor = _opened(request)
    cursor.advance(list(map(codec.decode, cursor.units, outputs)))
    while cursor.units:
        cursor.advance([unit.run() for unit in cursor.units])
    return wire.to_bytes(cursor.result)


def _collected(result):
    return IDTM.view(wire.from_bytes(IDTM.result, result.get(timeout=60)))


def map_idtm(graphs, **options):
    """Keep 100 chords in flight: with a thousand, Celery's client stalls while it waits for results."""
    pending, fits = deque(), []
    for graph in graphs:
        request = wire.to_bytes(IDTM.request(graph, **options))
        header = [run_unit.s(request, index) for index in range(len(_opened(request).units))]
        pending.append(chord(header)(finish.s(request)))
        if len(pending) > 100:
            fits.append(_collected(pending.popleft()))
    return fits + list(map(_collected, pending))
