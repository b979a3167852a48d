"""Measure lacis, alone and beside its peers, and rewrite the tables in docs/benchmarks.md."""

import argparse
import os
import sys
import time
from pathlib import Path
from pkgutil import resolve_name

from benchmarks.tables import machine, rewritten

PAGE = Path(__file__).parents[1] / "docs/benchmarks.md"
SECTIONS = {  # each yields its tables
    "idtm-peers": "idtm_peers:section",
    "ldbn-peers": "ldbn_peers:section",
    "features": "features:section",
    "interfaces": "interfaces:section",
    "kernel": "kernel:section",
    "service": "long_runs:service",
    "million": "long_runs:million",
}


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; by default, all")
    parser.add_argument("--quick", action="store_true", help="use tiny inputs, and leave the page as it is")
    parser.add_argument("--data", type=Path, metavar="DIR", help="a folder with football, polbooks and polblogs.csv")
    given = parser.parse_args()
    if unknown := set(given.sections) - set(SECTIONS):
        parser.error(f"no section is called {min(unknown)}: choose from {', '.join(SECTIONS)}")
    if given.data and not given.data.is_dir():
        parser.error(f"--data: {given.data} is not a folder")
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    for name in given.sections or SECTIONS:
        print(name, file=sys.stderr, flush=True)
        began = time.perf_counter()
        tables = resolve_name(f"benchmarks.{SECTIONS[name]}")(given.quick, given.data)
        flags = " --quick" * given.quick + " --data DIR" * bool(given.data and name == "idtm-peers")
        text = "\n\n".join([*tables, f"`python -m benchmarks {name}{flags}` on {machine()}."])
        print(text, end="\n\n", flush=True)
        print(f"{name} took {time.perf_counter() - began:.0f} s", file=sys.stderr)
        if not given.quick:
            PAGE.write_text(rewritten(PAGE.read_text("utf-8"), name, text), "utf-8")


if __name__ == "__main__":
    main()
