"""The choice of one species' parents, stated in tables and costs alone."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lacis.arrays import Bools, Floats, Ints
from lacis.ldbn.result import ProgramStatus

Parents = tuple[tuple[int, int], ...]  # a species' (source, label) pairs, in order

TOLERANCE = 1e-7  # scores that are closer than this are a tie


@dataclass(frozen=True)
class Program:
    """Maximise `constant + Σ_rows tables[kind, N_1..N_L] - Σ_parents costs[source, label]`.

    A source carries one label at most, and N_l counts the parents of label l that are active in the row.
    """

    tables: Floats  # by kind of row, then by each label's count up to `max_parents`
    kinds: Ints  # of each row
    active: Bools  # sources by rows
    costs: Floats  # sources by labels; infinite where an edge is forbidden
    constant: float = 0.0
    required: Parents = ()  # their costs must be finite
    needs: int | None = None  # a label that some parent must have

    @property
    def max_parents(self) -> int:
        return int(self.tables.shape[1]) - 1

    @cached_property
    def strides(self) -> Ints:
        return cell_strides(self.max_parents, self.costs.shape[1])

    def places(self, parents: Parents) -> Ints:
        """Return each row's flat index into `tables`."""
        places: Ints = self.kinds * (self.max_parents + 1) ** len(self.strides)
        for source, label in parents:
            places += self.active[source] * self.strides[label]
        return places

    def score(self, parents: Parents) -> float:
        cost = sum(self.costs[parent] for parent in parents)
        return float(self.constant + self.tables.take(self.places(parents)).sum() - cost)

    def allows(self, parents: Parents) -> bool:
        labelled = self.needs is None or any(label == self.needs for _, label in parents)
        return labelled and set(self.required) <= set(parents) and all(self.costs[edge] < np.inf for edge in parents)

    def candidates(self) -> Bools:
        return np.isfinite(self.costs)

    def without_idle_rows(self) -> Self:
        """Move the rows that no parent can affect into the constant, and sort the others by kind."""
        flat = self.tables.reshape(len(self.tables), (self.max_parents + 1) ** len(self.strides))
        idle = (flat == flat[:, :1]).all(1)[self.kinds]
        rows = np.flatnonzero(~idle)
        rows = rows[np.argsort(self.kinds[rows], kind="stable")]
        used, kinds = np.unique(self.kinds[rows], return_inverse=True)
        return replace(
            self,
            tables=self.tables[used],
            kinds=kinds.astype(np.int32),
            active=self.active.take(rows, axis=1),
            constant=self.constant + flat[self.kinds[idle], 0].sum(),
        )


@dataclass(frozen=True)
class Solution:
    parents: Parents
    score: float  # minus infinity if no parents were found
    bound: float  # no parents score more


@dataclass(frozen=True)
class Effort:
    """Limits that count work and never time, so that a seed fixes the answer."""

    search: int | None  # the words that the presolve may read; None for no presolve
    spare: int  # the most undecided candidates that CP-SAT gets, beside the incumbent's
    solver: float  # CP-SAT's deterministic time; with none, the presolve's incumbent stands


@dataclass(frozen=True)
class Restored:
    parents: Parents
    score: float
    gap: float
    status: ProgramStatus


def cell_strides(max_parents: int, labels: int) -> Ints:
    """Return what one more active parent of each label adds to a flat index of a table's cells."""
    return ((max_parents + 1) ** np.arange(labels)[::-1]).astype(np.int32)


def to_codes(parents: Parents, species: int) -> list[int]:
    """A sampler's slot holds a parent as `label * species + source`, or else -1."""
    return [label * species + source for source, label in parents]


def from_codes(slots: Ints, species: int) -> Parents:
    return tuple(sorted((code % species, code // species) for code in slots.tolist() if code >= 0))


def as_mask(parents: Parents, like: Floats) -> Bools:
    mask = np.zeros(like.shape, bool)
    for parent in parents:
        mask[parent] = True
    return mask


def as_parents(pairs: Ints) -> Parents:
    return tuple(sorted(map(tuple, pairs.tolist())))
