"""The same jobs, from file to result, through Python, the command line, gRPC and a batch. Each has two cores."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import lacis
from benchmarks.tables import duration, table
from benchmarks.timing import apart, end_after, over, timed

SEED, LIMIT = 6217, 20
COMMAND = Path(sys.executable).with_name("lacis")


def idtm(folder, nodes):
    path = folder / f"graph-{nodes}.csv"
    lacis.simulate_idtm(nodes, 4, degree=min(20, nodes / 10), seed=SEED).tables()["edges"].to_csv(path, index=False)
    return f"IDTM, {nodes:,} nodes, Q=4", ("idtm", path, {"types": 4})


def ldbn(folder, species, sites):
    drawn = lacis.simulate_ldbn(species, sites=sites, seed=SEED)
    path, levels = folder / f"survey-{species}.csv", folder / f"levels-{species}.csv"
    drawn.series.to_csv(path, index=False)
    drawn.levels.to_csv(levels)
    return f"L-DBN, {species} species, {sites} sites", ("ldbn", path, {"levels": levels})


def through(client, kind, path, options, copies):
    if client is None:
        return {"idtm": lacis.fit_idtm, "ldbn": lacis.learn_ldbn}[kind](path, jobs=2, **options)
    terms = {"reuse": False, "deadline": LIMIT + 1, **options}  # the deadline frees the workers after a time-out
    if copies == 1:
        return getattr(client, f"submit_{kind}")(path, **terms).result()
    return list(getattr(client, f"map_{kind}")([path] * copies, **terms))


def measure(address, warm_up, job, copies, limit):
    end_after(6 * limit)
    client = address and lacis.Client(address)
    through(client, *warm_up, min(copies, 2))
    return timed(lambda: through(client, *job, copies), limit)[1] / copies


def command(*arguments):
    run = partial(subprocess.run, [COMMAND, *arguments], check=True, stdout=subprocess.DEVNULL, timeout=LIMIT)
    try:
        return timed(run, 0)[1]
    except subprocess.TimeoutExpired:
        return over(LIMIT)
    except subprocess.CalledProcessError:
        return "failed"


def section(quick, data):
    from benchmarks.service import service

    rows = []
    with tempfile.TemporaryDirectory() as name, service() as up:
        folder = Path(name)
        tiny = {"idtm": idtm(folder, 30), "ldbn": ldbn(folder, 4, 2)}
        full = [(idtm(folder, 100), 8), (idtm(folder, 5000), 4), (ldbn(folder, 8, 2), 8), (ldbn(folder, 40, 5), 4)]
        for (title, job), copies in [(named, 2) for named in tiny.values()] if quick else full:
            print(f"  {title}", file=sys.stderr, flush=True)
            kind, path, options = job
            here, served, batched = (
                apart(measure, address, tiny[kind][1], job, count, limit=LIMIT)
                for address, count in ((None, 1), (up.address, 1), (up.address, copies))
            )
            command(kind, tiny[kind][1][1])  # a warm-up
            shell = command(kind, path, "--jobs=2", *(f"--{flag}={value}" for flag, value in options.items()))
            rows.append([title, *map(duration, (here, shell, served)), f"{duration(batched)} (of {copies})"])
    rows.append(["`lacis --help`", "", duration(command("--help"))])
    yield table(["Job", "Python", "Command line", "gRPC", "Each job in a batch"], rows)
