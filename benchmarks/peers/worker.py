"""Run one method on a folder of inputs, in any environment: python -m benchmarks.peers.worker METHOD PACKAGE

The current folder holds `warm-up.npz` and `GROUP-NUMBER.npz`. Each answer is written as `answer-GROUP-NUMBER.npz`.
"""

import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from benchmarks.timing import apart, timed, use_one_core


def answer(method, case, limit):
    result, seconds = timed(lambda: method(**case), limit)
    return {**result, "seconds": seconds}


def read(path):
    with np.load(path) as arrays:
        return {name: array if array.ndim else array.item() for name, array in arrays.items()}


def main(name, package):
    use_one_core()
    method = resolve_name(name)
    method(**read("warm-up.npz"))
    Path("version").write_text((getattr(import_module(package), "__version__", "") or version(package)).split()[0])
    stopped = {}
    for path in sorted(Path().glob("[0-9]*.npz")):
        case, group = read(path), path.name.partition("-")[0]
        # A fork keeps the warm-up. After one failure a group has no mean, so the rest of it is spared.
        result = stopped.get(group) or apart(answer, method, case, limit=case["limit"], start="fork")
        if isinstance(result, str):
            stopped[group], result = result, {"seconds": result}
        np.savez(f"answer-{path.name}", **result)


if __name__ == "__main__":
    main(*sys.argv[1:])
