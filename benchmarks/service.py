"""The service's throughput, latency, fairness and memory, on two worker processes: python -m benchmarks.service"""

import argparse
import importlib
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

import grpc
import psutil
import redis

import lacis
from lacis.v1.service_pb2 import WatchBatchRequest
from lacis.v1.service_pb2_grpc import LacisServiceStub
from lacis_cli.settings import UpSettings
from lacis_cli.supervisor import free_port, running

SMALL = {"types": 3, "starts": 4}


class Service:
    def __init__(self, address, parts):
        self.address, self.client = address, lacis.Client(address)
        self.redis_process, self.worker, self.api = (psutil.Process(part.process.pid) for part in parts)
        self.url = self.api.environ()["LACIS_REDIS"]
        self.redis = redis.Redis.from_url(self.url)

    def megabytes(self):
        """Return the memory of the API, and of the largest worker process."""
        return self.api.memory_info().rss >> 20, max(child.memory_info().rss for child in self.worker.children()) >> 20

    def redis_seconds(self):
        return sum(self.redis_process.cpu_times()[:2])

    def busy_processes(self):
        return len(self.redis.keys("lacis:held:*"))


@contextmanager
def service():
    with tempfile.TemporaryDirectory() as folder:
        settings = UpSettings(listen=f"127.0.0.1:{free_port()}", processes=2, data_dir=Path(folder))
        with running(settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as parts:
            yield Service(settings.listen, parts)


def seconds(function, *args, **kwargs):
    began = time.perf_counter()
    function(*args, **kwargs)
    return time.perf_counter() - began


def small_graphs(count):
    return [lacis.simulate_idtm(100, 3, directed=True, seed=seed).graph for seed in range(count)]


def small_fit(graph):
    return lacis.fit_idtm(graph, jobs=1, **SMALL).record


def rate(run, graphs):
    run(graphs[:100])
    return len(graphs) / seconds(run, graphs[100:] + graphs[:100])


def throughput(up, graphs):
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        bare = rate(lambda some: pool.map(small_fit, some, chunksize=20), graphs)
    before = up.redis_seconds()
    served = rate(lambda some: list(up.client.map_idtm(some, **SMALL)), graphs)
    redis_seconds = (up.redis_seconds() - before) / (len(graphs) + 100)

    os.environ["CHORD_REDIS"] = f"{up.url}/1"
    celery = "-m celery -A benchmarks.chords worker -c 2 --without-gossip --without-mingle --without-heartbeat"
    with subprocess.Popen(
        [sys.executable, *celery.split()], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as worker:
        try:
            chords = importlib.import_module("benchmarks.chords")
            chorded = rate(lambda some: chords.map_idtm(some, **SMALL), graphs[: len(graphs) // 2])
        finally:
            worker.terminate()
    yield f"A batch of {len(graphs):,} small jobs", f"{served:.0f} jobs/s"
    yield "The same in a bare pool of two processes", f"{bare:.0f} jobs/s: lacis reaches {served / bare:.0%}"
    yield "The same as one Celery chord for each job", f"{chorded:.0f} jobs/s: lacis is {served / chorded:.1f}x"
    fed = 2 / served / redis_seconds
    yield "Redis's CPU time for a small job", f"{redis_seconds * 1e3:.2f} ms: one core feeds about {fed:.0f} processes"


def latency(up, graphs):
    def median(run):
        return 1e3 * statistics.median(seconds(run, graph) for graph in graphs[:200])

    here, served = median(small_fit), median(lambda graph: up.client.submit_idtm(graph, **SMALL).result())
    yield "One small job, median round trip", f"{served:.1f} ms, against {here:.1f} ms in-process"


def fan_out(up):
    graph = lacis.simulate_idtm(1500, 4, degree=40, seed=1).graph
    alone = seconds(lacis.fit_idtm, graph, 4, starts=100, jobs=1)
    before = up.redis_seconds()
    served = seconds(lambda: up.client.submit_idtm(graph, 4, starts=100).result())
    share = (up.redis_seconds() - before) / (2 * served)
    yield "One job of 100 starts on 1,500 nodes", f"{served:.1f} s: {alone / served:.2f}x one process"
    yield "Redis's CPU time for it", f"{share:.2%} of the workers': one core feeds about {1 / share:.0f} processes"


def fairness(up, graphs):
    long = up.client.submit_idtm(lacis.simulate_idtm(4000, 8, seed=1).graph, 8, starts=5000)
    batch = lacis.Client(up.address).map_idtm(islice(cycle(graphs), 10_000), **SMALL)
    batch.submit_all()
    with grpc.insecure_channel(up.address) as channel:
        before = up.megabytes()[0]
        readers = [LacisServiceStub(channel).WatchBatch(WatchBatchRequest(batch_id=batch.id)) for _ in range(200)]
        other = lacis.Client(up.address)
        slowest = max(seconds(lambda graph: other.submit_idtm(graph, **SMALL).result(), graph) for graph in graphs[:25])
        yield "A small job behind a long one, 10,000 others and 200 stalled readers", f"{slowest:.2f} s at worst, of 25"
        yield "The API's memory for each stalled reader", f"{(up.megabytes()[0] - before) / len(readers):.1f} MB"
    batch.delete()
    while up.busy_processes() < 2:
        time.sleep(0.01)
    began = time.perf_counter()
    long.cancel()
    while up.busy_processes():
        time.sleep(0.01)
    yield "From cancelling the long job to free workers", f"{time.perf_counter() - began:.2f} s"


def memory(up, graphs, jobs):
    readings = []
    for done, _ in enumerate(up.client.map_idtm(islice(cycle(graphs), jobs), 2, starts=1, expire_after=10), 1):
        if done in (jobs // 10, jobs):
            readings.append((*up.megabytes(), psutil.Process().memory_info().rss >> 20))
    for part, early, late in zip(("the API", "a worker process", "the client"), *readings, strict=True):
        yield f"Memory of {part} after {jobs // 10:,} and {jobs:,} jobs", f"{early} MB, {late} MB"


def measurements(memory_jobs=50_000):
    """Yield what was measured, and its figure."""
    graphs = small_graphs(2000)
    with service() as up:
        yield from latency(up, graphs)
        yield from fan_out(up)
        yield from memory(up, graphs, memory_jobs)
    with service() as up:
        yield from throughput(up, graphs)
    with service() as up:
        yield from fairness(up, graphs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory-jobs", type=int, default=50_000)
    for row in measurements(parser.parse_args().memory_jobs):
        print(*row, sep=": ", flush=True)
