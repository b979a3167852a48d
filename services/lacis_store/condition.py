"""The condition of Redis: whether it keeps what it is given, how full it is, and what has gone through it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import redis

from lacis.errors import LacisError
from lacis_store.connection import Connection, plain_errors

FORMAT = 2

_LATENCY_BUCKETS = {  # a bound in seconds, and its counter's name, in milliseconds
    "0.01": "10",
    "0.1": "100",
    "1": "1000",
    "10": "10000",
    "100": "100000",
    "1000": "1000000",
    "+Inf": "inf",
}


@dataclass(frozen=True)
class Vitals:
    used_memory: int
    ready_pieces: int
    unfinished_jobs: int
    processes: int
    units: int
    retries: int
    ended: dict[str, int]  # by state
    latency_buckets: dict[str, int]  # jobs, by the upper bound in seconds
    latency_sum: float


def require_safe(connection: Connection, *, durable: bool) -> None:
    """Refuse a Redis that could evict records, that a crash would empty, or that a later format has written."""
    client: Any = connection.redis
    with plain_errors():
        info = client.info()
        if info["maxmemory_policy"] != "noeviction":
            raise LacisError("this Redis would evict jobs when full: set its `maxmemory-policy noeviction`")
        if durable and not (info["aof_enabled"] and _fsync_policy(client) == "always"):
            raise LacisError(
                "this Redis could lose accepted jobs in a crash: set its `appendonly yes` and `appendfsync always`, "
                "or pass --allow-data-loss"
            )
        if (stored := int(client.get("lacis:format") or 0)) > FORMAT:
            raise LacisError(f"this Redis holds records of format {stored}, from a later lacis: upgrade this one")
        if stored < FORMAT:  # earlier records are read as they are, but an earlier lacis could not read ours
            client.set("lacis:format", FORMAT)


def memory(connection: Connection) -> tuple[int, int]:
    """Return the bytes that Redis uses, and its limit: 0 for none."""
    with plain_errors():
        info: Any = connection.redis.info("memory")
    return info["used_memory"], info["maxmemory"]


def processes(connection: Connection) -> int:
    """Count the worker processes of every version."""
    client: Any = connection.redis
    with plain_errors():
        return sum(client.zcard(b"lacis:holders:" + version) for version in client.smembers("lacis:versions"))


def vitals(connection: Connection) -> Vitals:
    client: Any = connection.redis
    with plain_errors():
        reads = client.pipeline(transaction=False).hvals("lacis:depth").hvals("lacis:unfinished")
        depths, unfinished, stored = reads.hgetall("lacis:counters").execute()
    counters = Counter({name.decode(): int(value) for name, value in stored.items()})
    return Vitals(
        used_memory=memory(connection)[0],
        ready_pieces=sum(map(int, depths)),
        unfinished_jobs=sum(map(int, unfinished)),
        processes=processes(connection),
        units=counters["units"],
        retries=counters["retries"],
        ended={state: counters[f"jobs:{state}"] for state in ("succeeded", "failed", "cancelled")},
        latency_buckets={bound: counters[f"latency:{name}"] for bound, name in _LATENCY_BUCKETS.items()},
        latency_sum=counters["latency_sum"] / 1000,
    )


def _fsync_policy(client: Any) -> str | None:
    try:
        return str(client.config_get("appendfsync")["appendfsync"])
    except redis.ResponseError:  # managed servers hide CONFIG
        return None
