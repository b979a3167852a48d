"""Nodes go by name outside, and by number inside."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

import numpy as np

from lacis.arrays import Ints
from lacis.data.graph import Nodes
from lacis.errors import InputError


def pair_numbers(nodes: Nodes, pairs: Any, field: str) -> Ints:
    """Return pairs of names, or a file of them, as node numbers (k x 2)."""
    if isinstance(pairs, str | PathLike):
        from lacis.readers.knowledge import read_pairs

        pairs = read_pairs(pairs, field)
    if isinstance(pairs, Iterable) and not hasattr(pairs, "shape"):  # a name may itself be a tuple
        pairs = np.array([list(map(str, pair)) if isinstance(pair, tuple | list) else pair for pair in pairs], object)
    elif hasattr(pairs, "columns") and {"source", "target"} <= set(pairs.columns):
        pairs = pairs[["source", "target"]]
    names = np.asarray(pairs)
    if names.size and (names.ndim != 2 or names.shape[1] != 2):
        raise InputError(field, f"must be pairs of nodes (k x 2), not of shape {names.shape}")
    return numbers(nodes, names.ravel(), field).reshape(-1, 2)


def numbers(nodes: Nodes, names: np.ndarray[Any, Any], field: str) -> Ints:
    if not nodes.names and names.dtype.kind in "iu" and ((names >= 0) & (names < nodes.count)).all():
        return names.astype(np.int32)
    known = {name: number for number, name in enumerate(nodes.names or map(str, range(nodes.count)))}
    try:
        return np.array([known[str(name)] for name in names.tolist()], np.int32)
    except KeyError as error:
        raise InputError(field, f"the graph has no node called {error.args[0]!r}") from None


def texts(nodes: Nodes, chosen: Ints) -> tuple[str, ...]:
    return tuple(nodes.names[number] if nodes.names else str(number) for number in chosen.tolist())
