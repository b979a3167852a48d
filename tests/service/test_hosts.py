"""Workers on separate hosts, which are network namespaces here."""

import os
import shutil
import subprocess
import uuid

import pytest

import lacis
from lacis import wire
from tests.service.harness import DURABLE, LACIS, graph, wait_until


def ip(words):
    subprocess.run(["ip", *words.split()], check=True, capture_output=True)


@pytest.fixture
def hosts():
    """Return a hub, and two hosts with a link each to it. None has a route to anywhere else."""
    if os.geteuid() or not shutil.which("ip") or subprocess.run(["unshare", "--net", "true"]).returncode:
        pytest.skip("network namespaces need root and iproute2")
    hub, *others = names = [f"lacis-{uuid.uuid4().hex[:8]}" for _ in range(3)]
    try:
        for name in names:
            ip(f"netns add {name}")
        for number, name in enumerate(others):
            ip(f"-n {hub} link add link{number} type veth peer name link{number} netns {name}")
            for end, host in enumerate((hub, name), 1):
                ip(f"-n {host} address add 10.77.{number}.{end}/24 dev link{number}")
                ip(f"-n {host} link set link{number} up")
        yield names
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], capture_output=True)


def test_a_partition_loses_nothing_and_heals(hosts, cluster):
    hub, *others = hosts
    socket = cluster.folder / "redis.sock"
    redis = ["redis-server", "--protected-mode", "no", "--unixsocket", socket, "--dir", cluster.folder, *DURABLE]
    cluster.start("redis", "ip", "netns", "exec", hub, *redis)
    for number, name in enumerate(others):
        worker = [*LACIS, "worker", "--processes", 1, "--redis", f"redis://10.77.{number}.1"]
        cluster.start(f"worker{number}", "ip", "netns", "exec", name, *worker)
    client = lacis.Client(cluster.use_socket(socket).start_api().address)
    wait_until(lambda: cluster.live_processes() == 2)

    large = graph(nodes=600)
    job = client.submit_idtm(large, 3, starts=300)
    wait_until(lambda: len(cluster.redis.keys("lacis:held:*")) == 2)
    ip(f"-n {hub} link set link0 down")
    assert wire.to_bytes(job.result(timeout=120).record) == wire.to_bytes(lacis.fit_idtm(large, 3, starts=300).record)

    ip(f"-n {hub} link set link0 up")
    cluster.kill("worker1")
    assert client.submit_idtm(graph(), 2).result(timeout=120).types == 2
    assert cluster.counter("jobs:succeeded") == 2
