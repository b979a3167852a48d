"""Expert knowledge of single edges: checked once, then laid over any prior."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.errors import InputError
from lacis.ldbn.options import KnownEdge, LdbnOptions

_Edge = tuple[int, int, int]  # target, label, source


@dataclass(frozen=True)
class Knowledge:
    required: Ints  # targets by slots: `label * species + source` in the leading slots, then -1
    edges: Ints  # a row (target, label, source) for each edge whose odds are given
    odds: Floats  # against no edge; 0 for a forbidden edge, and for any edge of a required pair

    @classmethod
    def of(cls, options: LdbnOptions, species: Sequence[str], labels: Sequence[str]) -> Self:
        """Refuse rows that contradict one another or the cap."""
        said: dict[_Edge, tuple[float, str]] = {}
        for field, where, edge, probability in _statements(options, species, labels):
            if said.setdefault(edge, (probability, f"{field} {where}"))[0] != probability:
                raise InputError(f"options.{field}", f"{where} contradicts {said[edge][1]}")
        pairs: dict[tuple[int, int], list[_Edge]] = defaultdict(list)
        for edge in said:
            pairs[edge[0], edge[2]].append(edge)
        odds: dict[_Edge, float] = {}
        required: dict[int, list[_Edge]] = defaultdict(list)
        for (target, source), edges in pairs.items():
            certain, rest = [edge for edge in edges if said[edge][0] == 1], 1 - sum(said[edge][0] for edge in edges)
            if rest < -1e-9:
                field, rows = said[edges[-1]][1].split()[0], " and ".join(said[edge][1] for edge in edges)
                raise InputError(f"options.{field}", f"a pair has one label at most, so {rows} cannot all hold")
            if certain:
                required[target] += certain
                odds |= {(target, label, source): 0 for label in range(len(labels))}
            else:
                odds |= {edge: said[edge][0] / max(rest, 1e-6) for edge in edges}
        slots = np.full((len(species), options.max_parents), -1, np.int32)
        for target, edges in required.items():
            if len(edges) > options.max_parents:
                rows = ", ".join(said[edge][1] for edge in edges)
                cause = f"{species[target]!r} needs {len(edges)} parents, more than max_parents={options.max_parents}"
                raise InputError("options.required", f"{cause}: {rows}")
            slots[target, : len(edges)] = [label * len(species) + source for _, label, source in edges]
        return cls(slots, np.array(list(odds), np.int32).reshape(-1, 3), np.array(list(odds.values()), float))


def _statements(
    options: LdbnOptions, species: Sequence[str], labels: Sequence[str]
) -> Iterator[tuple[str, str, _Edge, float]]:
    """Yield each row's field, its description, and a probability for each labelled edge that it speaks of."""
    number_of = {name: number for number, name in enumerate(species)}
    for field, fixed in (("required", 1.0), ("forbidden", 0.0), ("priors", None)):
        row: KnownEdge
        for number, row in enumerate(getattr(options, field), 1):
            where = f"row {number} ({row.source!r} -> {row.target!r}{f', {row.label}' if row.label else ''})"
            probability = row.probability if fixed is None else fixed
            fault = None
            if unknown := [name for name in (row.source, row.target) if name not in number_of]:
                fault = f"the survey has no species {unknown[0]!r}"
            elif row.source == row.target and probability != 0:
                fault = "a species always depends on its own state, and takes no edge from itself"
            elif row.label not in (None, *labels):
                fault = f"the model's labels are {', '.join(labels)}"
            elif row.label is None and probability == 1 and len(labels) > 1:
                fault = f"a required edge needs a label: {' or '.join(labels)}"
            elif row.probability not in (None, probability):
                fault = "an edge with a probability belongs in priors"
            if fault or probability is None:
                raise InputError(f"options.{field}", f"{where}: {fault or 'it needs a probability'}")
            named = range(len(labels)) if row.label is None else [labels.index(row.label)]
            for label in named:
                yield field, where, (number_of[row.target], label, number_of[row.source]), probability / len(named)
