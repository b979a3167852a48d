"""Kill the parts of `lacis up` at random while jobs run, and check every result: python -m benchmarks.soak"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from itertools import cycle

import psutil
import redis

import lacis
from lacis import wire
from lacis_cli.supervisor import free_port


def cases():
    """Return jobs of several sizes and of both kinds, each with its result in one process."""
    survey = lacis.simulate_ldbn(12, sites=4)
    jobs = [("ldbn", lacis.learn_ldbn, survey.series, {"levels": survey.levels})]
    for nodes, starts in [(60, 4)] * 12 + [(200, 32), (700, 64)]:
        graph = lacis.simulate_idtm(nodes, 3, seed=len(jobs)).graph
        jobs.append(("idtm", lacis.fit_idtm, graph, {"types": 3, "starts": starts}))
    return [(kind, data, options, wire.to_bytes(run(data, **options).record)) for kind, run, data, options in jobs]


def role(process):
    words = process.cmdline()
    if "worker" in words:
        return "worker process" if "worker" in process.parent().cmdline() else "worker"
    return "API" if "serve" in words else "Redis"


def soak(up, client, seconds, seed):
    chance, work, jobs, kills = random.Random(seed), cycle(cases()), [], Counter()
    until, slowest = time.monotonic() + seconds, 0.0
    while time.monotonic() < until:
        for _ in range(30):
            kind, data, options, expected = next(work)
            jobs.append((getattr(client, f"submit_{kind}")(data, **options), expected))
        time.sleep(chance.uniform(0, 1.5))
        with suppress(psutil.Error):
            victim = chance.choice(up.children(recursive=True))
            kills[role(victim)] += 1
            victim.kill()
        if chance.random() < 0.5:  # otherwise the next kill comes while the service recovers
            began = time.monotonic()
            for job, _ in jobs[-30:]:
                job.result(timeout=300)
            slowest = max(slowest, time.monotonic() - began)
    right = sum(wire.to_bytes(job.result(timeout=300).record) == expected for job, expected in jobs)
    url = next(child for child in up.children() if role(child) == "API").environ()["LACIS_REDIS"]
    endings = int(redis.Redis.from_url(url).hget("lacis:counters", "jobs:succeeded"))
    print(f"{right} of {len(jobs)} jobs equal the in-process result, with {endings} endings recorded")
    print(f"kills: {dict(kills)}; longest from a kill to the end of the 30 jobs before it: {slowest:.1f} s")
    return right == endings == len(jobs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    arguments, address = parser.parse_args(), f"127.0.0.1:{free_port()}"
    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "lacis_cli",
            "up",
            "--listen",
            address,
            "--processes",
            "2",
            "--data-dir",
            folder,
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
            try:
                child.stdout.readline()
                sys.exit(not soak(psutil.Process(child.pid), lacis.Client(address), arguments.seconds, arguments.seed))
            finally:
                child.terminate()
