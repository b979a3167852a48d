"""Lint the protos and write their Python stubs; with --check, fail if the committed stubs are out of date."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from google.longrunning import operations_proto_pb2

PROTO = Path(__file__).parent
STUBS = PROTO.parent / "src" / "lacis" / "v1"
TOOLS = Path(sys.executable).parent


def assemble(folder: Path) -> None:
    """Lay our protos beside Google's, whose package ships operations.proto under another name."""
    shutil.copytree(PROTO, folder)
    google = Path(operations_proto_pb2.__file__).parents[1]
    for part in ("api", "rpc", "longrunning"):
        (folder / "google" / part).mkdir(parents=True)
        for file in (google / part).glob("*.proto"):
            shutil.copy(file, folder / "google" / part / file.name.replace("operations_proto", "operations"))


def generate(folder: Path, out: Path) -> dict[str, bytes]:
    out.mkdir()
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", f"--plugin=protoc-gen-mypy={TOOLS / 'protoc-gen-mypy'}"]
    sources = sorted(str(file.relative_to(folder)) for file in folder.glob("lacis/v1/*.proto"))
    services = [source for source in sources if "\nservice " in (folder / source).read_text()]
    subprocess.run([*protoc, f"--python_out={out}", f"--mypy_out=quiet:{out}", *sources], cwd=folder, check=True)
    for source in services:
        subprocess.run([*protoc, f"--grpc_python_out={out}", source], cwd=folder, check=True)
    return {file.name: file.read_bytes() for file in out.glob("lacis/v1/*")}


def main(check: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "proto")
        assemble(folder)
        subprocess.run([TOOLS / "buf", "lint", "--path", "lacis"], cwd=folder, check=True)
        wanted = generate(folder, Path(scratch, "out"))
    present = {file.name: file.read_bytes() for file in STUBS.glob("*_pb2*")}
    stale = sorted(name for name in wanted | present if wanted.get(name) != present.get(name))
    if check and stale:
        sys.exit(f"Out of date: {', '.join(stale)}. Run `make stubs`.")
    for name in stale:
        (STUBS / name).write_bytes(wanted[name]) if name in wanted else (STUBS / name).unlink()


if __name__ == "__main__":
    main("--check" in sys.argv)
