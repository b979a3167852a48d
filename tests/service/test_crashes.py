"""No accepted job is lost, and none finishes twice."""

import resource
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import lacis
from lacis import wire
from lacis.errors import JobError
from lacis.jobs.job import Standing
from lacis.jobs.plan import Cursor
from lacis.kinds import IDTM
from tests.service.harness import graph, wait_until
from tests.service.test_sharing import FAULTS

LARGE, STARTS = graph(nodes=600), 600


@pytest.fixture(scope="module")
def truth():
    """Return the long job's result, and its number of units."""
    cursor, units = Cursor(IDTM.request(LARGE, types=3, starts=STARTS).plan(Standing())), 0
    while cursor.units:
        units += len(cursor.units)
        cursor.advance([unit.run() for unit in cursor.units])
    return wire.to_bytes(cursor.result), units


def progressed(job):
    before = job.status().fraction
    wait_until(lambda: job.status().fraction > before)
    assert not job.done()


def test_a_job_survives_the_death_of_each_part(cluster, truth):
    client = lacis.Client(cluster.start_redis().start_worker().start_api().address)
    job = client.submit_idtm(LARGE, 3, starts=STARTS)
    with ThreadPoolExecutor() as threads:
        waiting, watching = threads.submit(job.result, 300), threads.submit(lambda: list(job.watch()))
        for part in ("redis", "worker", "api"):
            progressed(job)
            cluster.kill(part)
            getattr(cluster, f"start_{part}")()
        psutil.Process(cluster.processes["worker"].pid).children()[0].kill()
        assert (wire.to_bytes(waiting.result().record), cluster.counter("units")) == truth
        assert watching.result()[-1].state == "succeeded"
    assert cluster.counter("jobs:succeeded") == 1


def test_a_batch_survives_lost_messages_and_a_full_disk(cluster):
    client = lacis.Client(cluster.start_redis().start_api().address)
    graphs = [graph(seed, nodes=100) for seed in range(300)]
    batch = client.map_idtm(graphs, 3, starts=8)
    batch.submit_all()
    assert cluster.redis.delete(*cluster.redis.keys("lacis:tasks:*"))

    written = max(file.stat().st_size for file in cluster.folder.rglob("*.aof"))
    resource.prlimit(cluster.processes["redis"].pid, resource.RLIMIT_FSIZE, (written + 300_000,) * 2)
    cluster.start_worker().processes["redis"].wait(120)  # it stops, in mid-write, rather than answer falsely
    cluster.start_redis()
    assert [fit.log_likelihood for fit in batch] == [lacis.fit_idtm(g, 3, starts=8).log_likelihood for g in graphs]
    assert (cluster.counter("jobs:succeeded"), cluster.counter("retries")) == (300, 0)


def test_a_unit_that_kills_its_process_fails_its_own_job_after_three_tries(cluster):
    client = lacis.Client(cluster.start_redis().start_worker(prelude=FAULTS).start_api().address)
    killer, innocent = (client.submit_idtm(graph(), 2, seed=seed) for seed in (2, 0))
    with pytest.raises(JobError, match="killed its worker process three times"):
        killer.result(timeout=120)
    assert (cluster.counter("retries"), innocent.result(timeout=60).types) == (3, 2)


def test_sigterm_drains_and_another_version_starts_the_job_afresh(cluster, truth):
    client = lacis.Client(cluster.start_redis().start_worker().start_api().address)
    job = client.submit_idtm(LARGE, 3, starts=STARTS)
    progressed(job)
    cluster.processes["worker"].terminate()
    assert cluster.processes["worker"].wait(60) == 0
    assert (job.status().no_worker, cluster.redis.keys("lacis:held:*")) == (True, [])
    wait_until(lambda: "no worker is alive" in cluster.log("api"))

    units = cluster.counter("units")
    cluster.start_worker("new", prelude="import lacis.version; lacis.version.algorithm_version = lambda: '99.0+new'")
    assert (wire.to_bytes(job.result(timeout=300).record), cluster.counter("units") - units) == truth
    assert (job.status().algorithm_version, cluster.counter("retries")) == ("99.0+new", 0)
