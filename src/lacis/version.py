"""Which code computes a result."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path


@cache
def algorithm_version() -> str:
    """Return the release, with a hash of the library's source and of the versions of its numerical libraries."""
    digest = hashlib.sha256(" ".join(map(version, ("numba", "numpy", "ortools", "scipy"))).encode())
    for file in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(file.read_bytes())
    return f"{version('lacis')}+{digest.hexdigest()[:8]}"
