"""A model is a table `log P[context, own, next, N_1..N_L]` for each species: N_l counts active parents of label l."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lacis.arrays import Floats
from lacis.ldbn.parameters import Parameter, Values

FLOOR = 1e-6  # the least probability of any step, so that one odd survey cannot veto a network

Parents = tuple[tuple[int, int], ...]  # a species' (source, label) pairs, in order


@dataclass(frozen=True)
class Case:
    """The table that a species follows while its parents have, or lack, a label."""

    table: int
    needs: int | None = None
    lacks: int | None = None

    def allows(self, parents: Parents) -> bool:
        labels = {label for _, label in parents}
        return self.lacks not in labels and (self.needs is None or self.needs in labels)


class Model(ABC):
    labels: ClassVar[tuple[str, ...]]
    active: ClassVar[tuple[bool, ...]]  # for each state, whether a parent in it counts
    parameters: ClassVar[tuple[Parameter, ...]]

    @abstractmethod
    def cases(self, species: int) -> tuple[Case, ...]:
        """Return a species' cases. Exactly one of them allows any given parents."""

    @abstractmethod
    def probabilities(self, values: Values, table: int, counts: Floats) -> Floats:
        """Return `P[context, own, next, N_1..N_L]`, where `counts[l]` is the grid of N_l."""

    def case(self, species: int, parents: Parents) -> Case:
        return next(case for case in self.cases(species) if case.allows(parents))

    def log_table(self, values: Values, table: int, max_parents: int) -> Floats:
        counts = np.indices((max_parents + 1,) * len(self.labels), float)
        return np.log(FLOOR + (1 - FLOOR * len(self.active)) * self.probabilities(values, table, counts))
