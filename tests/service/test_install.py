"""The package as users install it, away from the checkout."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
FIT = """
import lacis
print(lacis.fit_idtm(lacis.simulate_idtm(600, 4).graph, 4, starts=40, seed=3).memberships.to_numpy().tolist())
"""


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
    first, demo, second = python("-c", FIT), python("-m", "lacis_cli", "demo"), python("-c", FIT)
    assert demo.stdout.count("Against the truth") == 2, demo.stderr
    assert ("Compiling kernels" in first.stderr, "Compiling kernels" in second.stderr) == (True, False)
    assert first.stdout == second.stdout != ""  # to the last bit, whether kernels were compiled or loaded
