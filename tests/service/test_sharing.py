"""Fairness, cancelling and deadlines."""

import grpc
import pytest

import lacis
from lacis.errors import DeadlineError
from lacis.v1.service_pb2 import WatchBatchRequest
from lacis.v1.service_pb2_grpc import LacisServiceStub
from tests.service.harness import graph, wait_until

# A fault for a worker: a job with seed 1 spends a day in one unit, and one with seed 2 kills its process.
FAULTS = """
import os, time
from lacis.idtm.job import IdtmJob
from lacis.jobs.plan import each, unit

def misbehave(seed: int) -> None:
    time.sleep(86_400) if seed == 1 else os.kill(os.getpid(), 9)

def plan(job, standing, real=IdtmJob.plan):
    if job.options.seed in (1, 2):
        yield from each(unit(1, misbehave, job.options.seed) for _ in range(3 - job.options.seed))
    return (yield from real(job, standing))

IdtmJob.plan = plan
"""


def test_a_small_job_passes_a_long_one_a_batch_and_stalled_readers(client, running):
    long = client.submit_idtm(graph(nodes=1500), 5, starts=10_000)
    batch = client.map_idtm([graph(nodes=100)] * 3000, 3, starts=40)
    batch.submit_all()
    with grpc.insecure_channel(running.address) as channel:
        stalled = [LacisServiceStub(channel).WatchBatch(WatchBatchRequest(batch_id=batch.id)) for _ in range(200)]
        assert lacis.Client(running.address).submit_idtm(graph(), 2).result(timeout=120).types == 2
        assert client.submit_idtm(graph(), 2).result(timeout=120).types == 2
        assert not long.done()
        assert batch.counts().finished_count < 1500
        del stalled
    batch.delete()


def test_cancelling_frees_processes_in_the_middle_of_a_unit(cluster):
    client = lacis.Client(cluster.start_redis().start_worker(prelude=FAULTS).start_api().address)
    stuck = client.submit_idtm(graph(), 2, seed=1)
    wait_until(lambda: len(cluster.redis.keys("lacis:held:*")) == 2)
    stuck.cancel()
    assert client.submit_idtm(graph(), 2).result(timeout=60).types == 2
    with pytest.raises(DeadlineError):
        client.submit_idtm(graph(), 2, seed=1, deadline=0.5).result(timeout=60)
    assert cluster.counter("retries") == 0


def test_a_deadline_returns_the_best_so_far(client):
    client.submit_idtm(graph(), 2).result(timeout=300)
    large = graph(nodes=1000)
    fit = client.submit_idtm(large, 3, starts=10_000, deadline=4).result(timeout=60)
    assert fit.record.cut_short
    assert fit.log_likelihood >= lacis.fit_idtm(large, 3, starts=1).log_likelihood - 0.01
    assert not client.submit_idtm(graph(), 2, deadline=600).result(timeout=60).record.cut_short
