"""`lacis up` and `lacis demo`."""

import re
import signal
import stat
import subprocess
from contextlib import contextmanager

import psutil
import pytest
import redis

import lacis
from lacis_cli.supervisor import free_port
from tests.service.harness import LACIS, graph, run_lacis, wait_until


@contextmanager
def up(folder, port):
    command = [*LACIS, "up", "--listen", f"127.0.0.1:{port}", "--processes", "2", "--data-dir", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline().startswith(f"lacis is ready on 127.0.0.1:{port}")
            yield psutil.Process(child.pid), lacis.Client(f"127.0.0.1:{port}")
        finally:
            child.terminate()


def alive(processes):
    return [process for process in processes if process.is_running() and process.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_cleanly_and_old_jobs_go_on_after_a_restart(tmp_path, number):
    port, large = free_port(), graph(nodes=600)
    with up(tmp_path, port) as (process, client):
        job = client.submit_idtm(large, 3, starts=200)
        wait_until(lambda: job.status().fraction > 0)
        family = process.children(recursive=True)
        process.send_signal(number)
        assert process.wait(60) == 0
        assert len(family) == 5
        assert not alive(family)
    with up(tmp_path, port):
        assert job.result(timeout=120).log_likelihood == lacis.fit_idtm(large, 3, starts=200).log_likelihood


def test_it_restarts_each_part_and_keeps_its_redis_to_itself(tmp_path):
    with up(tmp_path, free_port()) as (process, client):
        for part in process.children():
            part.kill()
        assert client.submit_idtm(graph(), 2).result(timeout=120).types == 2

        settings = tmp_path / "redis.conf"
        assert stat.S_IMODE(settings.stat().st_mode) == 0o600
        with pytest.raises(redis.AuthenticationError):
            redis.Redis(port=int(re.search(r"port (\d+)", settings.read_text())[1])).ping()
        password = re.search(r"requirepass (\w+)", settings.read_text())[1]
        assert not any(password in " ".join(part.cmdline()) for part in alive(process.children(recursive=True)))

        second = run_lacis("up", "--listen", f"127.0.0.1:{free_port()}", "--data-dir", tmp_path)
        assert (second.returncode, "another `lacis up` is using" in second.stderr) == (2, True)


def test_a_port_in_use_is_an_error(running, tmp_path):
    second = run_lacis("up", "--listen", running.address, "--processes", 1, "--data-dir", tmp_path)
    assert (second.returncode, second.stdout) == (1, "")
    assert "the port is in use" in second.stderr


def test_the_demo_finds_the_truth(tmp_path):
    demo = run_lacis("demo", cwd=tmp_path)
    assert demo.returncode == 0, demo.stderr
    assert int(re.search(r"faction of (\d+) of 34", demo.stdout)[1]) >= 31
    right, selected = map(int, re.search(r"(\d+) of the (\d+) selected", demo.stdout).groups())
    assert right >= 0.8 * selected > 20
