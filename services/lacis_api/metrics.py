"""Prometheus metrics. They are kept in Redis, so any API process reports the whole service."""

from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from lacis.errors import UnavailableError
from lacis_store import condition
from lacis_store.connection import Connection


class _Vitals(Collector):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def collect(self) -> Iterator[Metric]:
        try:
            vitals = condition.vitals(self._connection)
        except UnavailableError:
            vitals = None
        yield GaugeMetricFamily("lacis_redis_up", "Whether Redis answers", vitals is not None)
        if vitals is None:
            return
        yield GaugeMetricFamily("lacis_queue_depth", "Pieces of work that wait for a process", vitals.ready_pieces)
        yield GaugeMetricFamily("lacis_unfinished_jobs", "Jobs that are queued or running", vitals.unfinished_jobs)
        yield GaugeMetricFamily("lacis_worker_processes", "Worker processes that hold a lease", vitals.processes)
        yield GaugeMetricFamily("lacis_redis_memory_bytes", "Memory that Redis uses", vitals.used_memory)
        yield CounterMetricFamily("lacis_units", "Units committed", vitals.units)
        yield CounterMetricFamily("lacis_retries", "Pieces whose process died", vitals.retries)
        ended = CounterMetricFamily("lacis_jobs", "Jobs that have ended", labels=["state"])
        for state, number in vitals.ended.items():
            ended.add_metric([state], number)
        yield ended
        buckets = list(zip(vitals.latency_buckets, accumulate(vitals.latency_buckets.values()), strict=True))
        yield HistogramMetricFamily("lacis_job_seconds", "From acceptance to the end", buckets, vitals.latency_sum)


def serve_metrics(connection: Connection, host: str, port: int) -> None:
    registry = CollectorRegistry()
    registry.register(_Vitals(connection))
    start_http_server(port, host, registry)
