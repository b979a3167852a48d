"""A simple graph, as a list of edges between numbered nodes."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from lacis.arrays import Bools, Ints
from lacis.errors import InputError
from lacis.records import Record


class Nodes(Record):
    """The nodes of a graph, in the order that numbers them."""

    count: int = Field(ge=2, lt=2**31)
    names: tuple[str, ...] = ()
    """Left out, the nodes are called 0, 1, 2..."""
    integers: bool = False
    """Whether the names stand for integers, and go back to Python as such."""

    @model_validator(mode="after")
    def _one_name_each(self) -> Self:
        if self.names and len(self.names) != self.count:
            raise InputError("names", f"there are {len(self.names)} names for {self.count} nodes")
        # Sorting hashes is quicker than filling a set with a million names.
        distinct = len(self.names) > 2**15 and _firsts(np.sort(np.fromiter(map(hash, self.names), np.int64))).all()
        if not distinct and len(set(self.names)) < len(self.names):
            raise InputError("names", f"two nodes are called {Counter(self.names).most_common(1)[0][0]!r}")
        return self


class Graph(Record):
    """Once validated, the edges are sorted, with no loop or repeat; an undirected one has `source < target`."""

    nodes: Nodes
    sources: Ints
    targets: Ints
    directed: bool | None = None
    """Never None once validated: a bare list is undirected if no pair is listed both ways, or all are."""
    first_side: int = Field(default=0, ge=0)
    """Above 0 the graph is bipartite: every edge joins one of this many first nodes to one of the others."""
    notes: tuple[str, ...] = ()
    """How the input was read, for the summary."""

    @model_validator(mode="after")
    def _simplified(self) -> Self:
        sources, targets, count = self.sources, self.targets, self.nodes.count
        if sources.ndim != 1 or sources.shape != targets.shape:
            raise InputError("targets", f"there are {targets.size} targets for a list of {sources.size} sources")
        for field, ends in (("sources", sources), ("targets", targets)):
            if np.count_nonzero(ends.view(np.uint32) >= count):  # unsigned, a negative number is the largest
                raise InputError(field, f"node numbers must lie between 0 and {count - 1}")
        if self.first_side >= count:
            raise InputError("first_side", f"must be less than the number of nodes, {count}")
        if self.first_side and (within := (sources < self.first_side) == (targets < self.first_side)).any():
            start, end = ((self.nodes.names or range(count))[ends[within.argmax()]] for ends in (sources, targets))
            raise InputError(
                "first_side", f"the graph is bipartite, yet {start!r} and {end!r}, on one side, are joined"
            )
        if self.directed is None or not _is_simple(sources, targets, self.directed):
            self.__dict__.update(self._simplify())
        return self

    def _simplify(self) -> dict[str, Any]:
        notes, directed, bits = list(self.notes), self.directed, (self.nodes.count - 1).bit_length()
        listed = self.sources, self.targets
        mixed = directed is None and len(self.sources) > 2**16 and _some_are_mixed(*listed, bits)
        keys, arcs = _sorted_keys(*listed, bits, fold=not (directed or mixed))
        if directed is None:
            pairs = np.count_nonzero(_firsts(keys))
            if directed := mixed or arcs not in (pairs, 2 * pairs):
                notes.append("Read as directed, since some pairs are listed both ways and others one way.")
                keys = keys if mixed else _sorted_keys(*listed, bits, fold=False)[0]
            elif arcs > pairs:
                notes.append("Read as undirected, since every pair is listed both ways.")
            elif arcs and not self.first_side:
                notes.append("Read as undirected, since no pair is listed both ways; if it is not, pass --directed.")
        if arcs < len(self.sources):
            notes.append(f"Set aside loops ({len(self.sources) - len(keys):,}) and repeats ({len(keys) - arcs:,}).")
        sources, targets = _distinct_ends(keys, bits)
        return {"sources": sources, "targets": targets, "directed": bool(directed), "notes": tuple(notes)}


def _some_are_mixed(sources: Ints, targets: Ints, bits: int) -> bool:
    """Say whether a 16th of the pairs holds one listed both ways and one listed one way, which spares a long sort."""
    (some,) = (sources.astype(np.uint8) ^ targets.astype(np.uint8) < 16).nonzero()
    keys, arcs = _sorted_keys(sources[some], targets[some], bits, fold=True)
    return bool(arcs / 2 < np.count_nonzero(_firsts(keys)) < arcs)


def _is_simple(sources: Ints, targets: Ints, directed: bool) -> bool:
    """On the small graphs of a batch, `count_nonzero` is several times quicker than `any`."""
    unsorted = sources[1:] - sources[:-1] < (targets[1:] <= targets[:-1])  # the source must rise if the target does not
    return not (np.count_nonzero(unsorted) or np.count_nonzero(sources == targets if directed else sources >= targets))


def _blocks(size: int) -> Iterator[slice]:
    """Fresh memory costs more than arithmetic on it, so long arrays are worked through in pieces."""
    return (slice(start, start + 2**15) for start in range(0, size, 2**15))


def _sorted_keys(sources: Ints, targets: Ints, bits: int, *, fold: bool) -> tuple[Any, int]:
    """Pack each edge but the loops as its two ends, the lower first if `fold`. Count the distinct arcs too."""
    room: Any = np.empty(len(sources), np.int32 if bits <= 15 else np.int64)
    for block in _blocks(len(room)):
        starts, ends, keys = sources[block], targets[block], room[block]
        keys[:] = np.minimum(starts, ends) if fold else starts
        keys <<= bits
        keys |= np.maximum(starts, ends) if fold else ends
        keys <<= 1
        keys |= starts > ends
        keys[starts == ends] = -1
    room.sort()
    keys = room[room.searchsorted(room.dtype.type(0)) :]
    arcs = int(np.count_nonzero(_firsts(keys)))
    keys >>= 1  # drops the bit for the direction
    return keys, arcs


def _firsts(keys: Any) -> Bools:
    first = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=first[1:])
    return first


def _distinct_ends(keys: Any, bits: int) -> tuple[Ints, Ints]:
    first, done = _firsts(keys), 0
    sources, targets = np.empty((2, np.count_nonzero(first)), np.int32)
    for block in _blocks(len(keys)):
        kept = keys[block] if first[block].all() else keys[block][first[block]]
        sources[done : done + len(kept)], targets[done : done + len(kept)] = kept >> bits, kept & ((1 << bits) - 1)
        done += len(kept)
    return sources, targets
