"""Real Redis, API and worker processes for the tests."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import redis

import lacis
from lacis_cli.supervisor import free_port

LACIS = [sys.executable, "-m", "lacis_cli"]
DURABLE = ["--appendonly", "yes", "--appendfsync", "always"]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def run_lacis(*arguments, **options):
    return subprocess.run([*LACIS, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def graph(seed=0, nodes=40, types=3):
    return lacis.simulate_idtm(nodes, types, seed=seed).graph


def certify(folder):
    """Return a new certificate for 127.0.0.1, and its key."""
    certificate, key = folder / "tls.crt", folder / "tls.key"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=lacis -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    return certificate, key


class Cluster:
    """The three parts, each of which a test can start and kill alone."""

    def __init__(self, folder: Path):
        self.folder, self.processes = folder, {}
        self.redis_port, self.port, self.metrics_port = free_port(), free_port(), free_port()
        self.url, self.address = f"redis://127.0.0.1:{self.redis_port}", f"127.0.0.1:{self.port}"
        self.redis = redis.Redis(port=self.redis_port)

    def start(self, name, *command, port=None):
        with (self.folder / f"{name}.log").open("a") as log:
            child = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, start_new_session=True)
        self.processes[name] = child
        if port:
            wait_until(lambda: listens(port) or child.poll() is not None)
            assert child.poll() is None, self.log(name)
        return self

    def start_redis(self, *options):
        where = ["--bind", "127.0.0.1", "--port", self.redis_port, "--dir", self.folder, "--save", ""]
        return self.start("redis", "redis-server", *where, *DURABLE, *options, port=self.redis_port)

    def start_api(self, *options):
        return self.start(
            "api", *LACIS, "serve", "--listen", self.address, "--redis", self.url, *options, port=self.port
        )

    def start_worker(self, name="worker", prelude=""):
        """`prelude` is Python that runs first, to give the worker a fault."""
        program = f"{prelude}\nfrom lacis_cli.main import main; main()"
        return self.start(name, sys.executable, "-c", program, "worker", "--processes", 2, "--redis", self.url)

    def use_socket(self, path):
        wait_until(path.exists)
        self.url, self.redis = f"unix://{path}", redis.Redis(unix_socket_path=str(path))
        return self

    def live_processes(self):
        return sum(map(self.redis.zcard, self.redis.keys("lacis:holders:*")))

    def kill(self, name):
        child = self.processes.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def counter(self, name):
        return int(self.redis.hget("lacis:counters", name) or 0)

    def job_keys(self):
        """Return the keys that belong to jobs, rather than to the service."""
        service = {"format", "counters", "versions", "sequence", "reconciled", "holders", "tasks"}
        keys = {key.decode() for key in self.redis.keys("lacis:*")}
        return {key for key in keys if key.split(":")[1] not in service}

    def stop(self):
        for name in list(self.processes):
            self.kill(name)
