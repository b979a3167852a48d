"""Compiled kernels are kept between runs, but never past a change to what they were made from."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lacis

CALLER = """from lacis.compiled import kernel
from lacis.callee import factor
@kernel
def scaled(number): return factor() * number
"""
CALLEE = "from lacis.compiled import kernel\nfrom lacis.constant import FACTOR\n@kernel\ndef factor(): return FACTOR\n"


@pytest.mark.slow
def test_a_change_two_imports_away_recompiles_a_kernel(tmp_path):
    package = shutil.copytree(
        Path(lacis.__file__).parent, tmp_path / "lacis", ignore=shutil.ignore_patterns("__pycache__")
    )
    (package / "caller.py").write_text(CALLER)
    (package / "callee.py").write_text(CALLEE)

    def run(factor):
        (package / "constant.py").write_text(f"FACTOR = {factor}")
        command = [sys.executable, "-B", "-c", "from lacis.caller import scaled; print(scaled(10))"]
        done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(tmp_path)}, capture_output=True, text=True)
        return done.stdout.strip(), "Compiling kernels" in done.stderr

    assert [run(2), run(2), run(3)] == [("20", True), ("20", False), ("30", True)]
