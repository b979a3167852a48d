"""Redis, the API and a worker as child processes, started, restarted and stopped together."""

import fcntl
import logging
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from celery.platforms import set_pdeathsig  # type: ignore[attr-defined]

from lacis.addresses import host_of
from lacis.errors import InputError, LacisError, UnavailableError
from lacis_api.access import Access
from lacis_cli.settings import UpSettings
from lacis_store import condition
from lacis_store.connection import Connection

_DRAIN_SECONDS = 10

log = logging.getLogger("lacis.up")


@dataclass
class _Part:
    name: str
    command: list[str]
    options: dict[str, Any]
    process: subprocess.Popen[bytes] = field(init=False)
    started: float = field(init=False)

    def start(self) -> None:
        # In a session of its own, so that Ctrl-C stops the parts in order; and it dies with us, even on kill -9.
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            self.command,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=lambda: set_pdeathsig("SIGKILL"),
            **self.options,
        )

    def stop(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_DRAIN_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def run_until_stopped(settings: UpSettings) -> None:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    with running(settings, stop.is_set) as parts:
        if not stop.is_set():
            print(f"lacis is ready on {settings.listen}, with {settings.processes} worker processes", flush=True)
        while not stop.wait(0.1):
            for part in parts:
                if part.process.poll() is not None and time.monotonic() > part.started + 1:
                    log.warning("the %s ended with code %s: starting it again", part.name, part.process.returncode)
                    part.stop()
                    part.start()


@contextmanager
def running(settings: UpSettings, stopped: Callable[[], bool] = lambda: False, **output: Any) -> Iterator[list[_Part]]:
    """Start the service, yield once it is ready, and leave no process behind."""
    Access(settings)  # a refusal comes before anything starts
    if _answers(settings.listen):  # or another program would be taken for our API
        raise LacisError(f"cannot listen on {settings.listen}: the port is in use")
    if not (redis_server := shutil.which("redis-server") or shutil.which("valkey-server")):
        raise LacisError("redis-server is not installed: `apt-get install redis-server`, or `brew install redis`")
    with ExitStack() as stack:
        lock = stack.enter_context(_locked(settings.data_dir))
        folder = settings.data_dir.resolve()
        url = _configure_redis(folder, settings.max_memory_mb)
        shared = settings.model_dump(exclude_none=True) | {"redis": url, "watch_disk": settings.watch_disk or folder}
        options = {
            "env": os.environ | {f"LACIS_{name.upper()}": str(value) for name, value in shared.items()},
            **output,
        }
        lacis = [sys.executable, "-P", "-m", "lacis_cli"]
        parts = [
            _Part("Redis server", [redis_server, str(folder / "redis.conf")], {"cwd": folder, "pass_fds": [lock]}),
            _Part("worker", [*lacis, "worker"], options),
            _Part("API", [*lacis, "serve"], options),
        ]
        for part in parts:
            part.start()
            stack.callback(part.stop)
        connection = Connection(url)
        stack.callback(connection.redis.close)
        while not (stopped() or _is_ready(connection, settings)):
            if dead := next((part for part in parts if part.process.poll() is not None), None):
                see = f": see {folder / 'redis.log'}" if dead is parts[0] else ""
                raise LacisError(f"the {dead.name} could not start{see}")
            time.sleep(0.05)
        yield parts


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def _locked(folder: Path) -> Iterator[int]:
    """Two servers on one append-only file would destroy it."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "redis").mkdir(mode=0o700, exist_ok=True)
        file = (folder / "lock").open("w")
    except OSError as error:
        raise InputError("data_dir", f"cannot write in {folder}: {error.strerror}") from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError("data_dir", f"another `lacis up` is using {folder}") from None
        yield file.fileno()


def _configure_redis(folder: Path, memory_mb: int | None) -> str:
    """Write Redis's settings, and return its URL. A password keeps out this machine's other users."""
    port, password = free_port(), secrets.token_hex(24)
    memory = memory_mb << 20 if memory_mb else os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 4
    lines = {
        "bind": "127.0.0.1",
        "port": port,
        "requirepass": password,
        "dir": "redis",
        "logfile": "../redis.log",
        "save": '""',
        "appendonly": "yes",
        "appendfsync": "always",
        "auto-aof-rewrite-min-size": "256mb",  # compacting a small file of live records only costs time
        "maxmemory": memory,
        "maxmemory-policy": "noeviction",
    }
    file = folder / "redis.conf"
    file.touch(mode=0o600)
    file.write_text("".join(f"{name} {value}\n" for name, value in lines.items()))
    return f"redis://:{password}@127.0.0.1:{port}"


def _is_ready(connection: Connection, settings: UpSettings) -> bool:
    try:
        return _answers(settings.listen) and condition.processes(connection) >= settings.processes
    except UnavailableError:
        return False


def _answers(address: str) -> bool:
    try:
        socket.create_connection((host_of(address), int(address.rpartition(":")[2])), 1).close()
    except (OSError, OverflowError):
        return False
    return True
