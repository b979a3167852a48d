"""Which code computes a result."""

import hashlib
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path

_PACKAGE = Path(__file__).parent


@cache
def installed_release() -> str:
    return version("lacis")


@cache
def algorithm_version() -> str:
    """Return the release, with a hash of the library's source and of the versions of its numerical libraries."""
    digest = hashlib.sha256(" ".join(map(version, ("numba", "numpy", "ortools", "scipy"))).encode())
    for file in sorted(_PACKAGE.rglob("*.py")):
        digest.update(file.read_bytes())
    return f"{installed_release()}+{digest.hexdigest()[:8]}"


@cache
def imported_source_digest(module: str) -> str:
    """Return a hash of a module's source, and of that of each of our modules from which it imports names, in turn."""
    file = _PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")
    source = file.read_bytes() if file.is_file() else b""  # a package defines nothing that a kernel reads
    imported = (name.decode() for name in re.findall(rb"^from (lacis\.[\w.]+) import", source, re.MULTILINE))
    return hashlib.sha256(source + "".join(map(imported_source_digest, imported)).encode()).hexdigest()
