"""Hand inputs to a method's environment as files, and collect its answers."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.peers.worker import read
from benchmarks.tables import duration, ratio, rounded
from benchmarks.timing import over

START_UP = 120  # seconds for imports and the warm-up, which may compile


class Method(NamedTuple):
    title: str
    function: str  # as module:name, within this package
    package: str
    environment: str | None = None  # by default, lacis's own


def answers(method, warm_up, groups):
    """Return the method's title with its version, and for each case its answer. `seconds` is words if there is none."""

    def throughout(words):
        return method.title, [[{"seconds": words} for _ in cases] for cases in groups]

    home = Path(os.environ.get("LACIS_PEERS", Path.home() / ".cache/lacis-peers")).resolve()
    python = home / method.environment / "bin/python" if method.environment else Path(sys.executable)
    if not python.exists():
        return throughout("not installed")
    print(f"  {method.title}", file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.savez(folder / "warm-up.npz", **warm_up)
        for group, cases in enumerate(groups):
            for number, case in enumerate(cases):
                np.savez(folder / f"{group}-{number}.npz", **case)
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(
                [python, "-m", "benchmarks.peers.worker", f"benchmarks.peers.{method.function}", method.package],
                cwd=folder,
                env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTHONWARNINGS": "ignore"},
                stdout=subprocess.DEVNULL,
                timeout=START_UP + sum(case["limit"] + 1 for cases in groups for case in cases),
            )
        if not (folder / "version").exists():
            return throughout("failed to start")
        version = (folder / "version").read_text() if method.environment else ""
        paths = [[folder / f"answer-{g}-{n}.npz" for n in range(len(cases))] for g, cases in enumerate(groups)]
        found = [[read(path) if path.exists() else {"seconds": "failed"} for path in group] for group in paths]
        return f"{method.title} {version}".strip(), found


def times(seconds, own, limit, unfinished=False):
    """Return a method's time, and that time over lacis's own, which is a lower bound if a limit was met."""
    if unfinished:
        return f"{duration(seconds)}, unfinished", "" if isinstance(own, str) else f"over {rounded(seconds / own)}x"
    if seconds == over(limit) and not isinstance(own, str):
        return seconds, f"over {rounded(limit / own)}x"
    return duration(seconds), ratio(seconds, own)
