"""The package as users install it, away from the checkout."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_wheel_runs_the_service_and_compiles_only_once(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT],
        check=True,
        capture_output=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    packages = "import lacis, lacis_api, lacis_cli, lacis_store, lacis_worker, json, sys"
    homes = python(
        "-c", f"{packages}; print(json.dumps([sys.modules[n].__file__ for n in sys.modules if 'lacis' in n]))"
    )
    assert all(home.startswith(str(tmp_path)) for home in json.loads(homes.stdout))
    first, second = python("-m", "lacis_cli", "demo"), python("-m", "lacis_cli", "demo")
    assert first.stdout.count("Against the truth") == 2, first.stderr
    assert first.stdout == second.stdout
    assert ("Compiling kernels" in first.stderr, "Compiling kernels" in second.stderr) == (True, False)
