"""The connection to Redis, and the Celery messages that wake workers."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import redis
from celery import Celery
from kombu.exceptions import KombuError
from redis.backoff import NoBackoff
from redis.retry import Retry

from lacis.errors import InputError, JobError, OverloadedError, UnavailableError
from lacis.status import to_status

TASK = "lacis.work"

_SHARED_LUA = ("common", "queue", "lifecycle")
_KILLER = JobError("a part of this job killed its worker process three times; it may need more memory than they have")

log = logging.getLogger("lacis.store")


def task_queue(version: str) -> str:
    return f"lacis:tasks:{version}"


class Connection:
    """Its methods, and those of the classes built on it, raise `UnavailableError` while Redis cannot be reached."""

    def __init__(self, url: str) -> None:
        try:
            self.redis = redis.Redis.from_url(
                url, socket_timeout=30, socket_connect_timeout=2, retry=Retry(NoBackoff(), 1), protocol=2
            )
        except ValueError:
            raise InputError("redis", "must be a URL such as redis://127.0.0.1:6379") from None
        self.celery = Celery("lacis", broker=url.replace("unix://", "redis+socket://"), set_as_current=False)
        self.celery.conf.update(
            accept_content=["json"],
            task_ignore_result=True,
            task_publish_retry=False,
            # A message only says that work is ready, and the reconciler replaces any that is lost. So acks need not
            # reach Redis, where one that fails would block its worker for good.
            broker_transport_options={
                "ack_emulation": False,
                "max_retries": 0,
                "socket_connect_timeout": 2,
                "socket_timeout": 5,
                "health_check_interval": 3,
            },
        )
        lua = files(__package__) / "lua"
        self._scripts = {
            name: self.redis.register_script(
                "".join((lua / f"{part}.lua").read_text() for part in (*_SHARED_LUA, name))
            )
            for name in ("catalogue", "work", "reconcile")
        }

    def run(self, script: str, *arguments: bytes | str | float) -> Any:
        with plain_errors():
            return self._scripts[script](args=arguments)

    def wake(self, version: str, messages: int) -> bool:
        """Enqueue Celery tasks, and say whether that worked. If not, the reconciler will."""
        try:
            for _ in range(messages):
                self.celery.send_task(TASK, queue=task_queue(version))
        except (KombuError, redis.RedisError, OSError) as error:
            log.warning("could not enqueue a task: %s", type(error).__name__)
            return False
        return True

    def reconcile(self) -> list[str]:
        """Recover lost work and messages. Return the versions whose work waits with no worker alive."""
        orphaned = []
        for version, messages, processes in self.run("reconcile", to_status(_KILLER).SerializeToString()):
            self.wake(version.decode(), messages)
            if not processes:
                orphaned.append(version.decode())
        return orphaned

    def changes(self) -> Iterator[list[str]]:
        """Yield the jobs and batches that change, and an empty list each quiet second."""
        with plain_errors(), self.redis.pubsub(ignore_subscribe_messages=True) as subscription:
            subscription.subscribe("lacis:changes")
            while True:
                message = subscription.get_message(timeout=1)
                yield message["data"].decode().split() if message else []


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn Redis's errors into ours, whose words never include its address or password."""
    try:
        yield
    except redis.OutOfMemoryError:
        raise OverloadedError("Redis is out of memory: delete finished jobs, or try again later") from None
    except redis.AuthenticationError:
        raise UnavailableError("Redis refused the password") from None
    except (redis.ConnectionError, redis.TimeoutError, redis.ReadOnlyError):
        raise UnavailableError("Redis cannot be reached") from None
    except redis.ResponseError as error:
        if any(word in str(error) for word in ("MISCONF", "BUSY")):
            raise UnavailableError("Redis cannot write at present") from None
        raise
