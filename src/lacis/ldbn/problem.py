"""The data, the model and the prior: all that a unit of work needs, besides parameters."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lacis.data.survey import Survey
from lacis.ldbn.models.base import Case, Model
from lacis.ldbn.models.shared import Shared
from lacis.ldbn.options import LdbnOptions
from lacis.ldbn.parameters import Values
from lacis.ldbn.prior import TrophicPrior, log_normaliser
from lacis.ldbn.program import Program
from lacis.ldbn.transitions import Transitions

MODELS = {"shared": Shared}


@dataclass(frozen=True)
class Problem:
    transitions: Transitions
    model: Model
    prior: TrophicPrior
    max_parents: int

    @classmethod
    def of(cls, survey: Survey, options: LdbnOptions) -> Self:
        levels = np.array([options.levels.get(name, np.nan) for name in survey.species])
        transitions = Transitions.of(survey, options.threshold)
        return cls(transitions, MODELS[options.model](levels), TrophicPrior(levels), options.max_parents)

    def program(self, values: Values, target: int, case: Case) -> Program:
        """Return the program whose score is the target's share of the joint log-likelihood."""
        rows, kinds = self.transitions.kinds(target, len(self.model.active))
        table = self.model.log_table(values, case.table, self.max_parents)
        active = np.array(self.model.active).take(self.transitions.before.take(rows, axis=1))
        costs = self.prior.costs(values, np.array([target]))
        constant = -log_normaliser(costs, self.max_parents)[0]
        if case.lacks is not None:
            costs[..., case.lacks] = np.inf
        return Program(table.reshape(-1, *table.shape[3:]), kinds, active, costs[0], constant, needs=case.needs)
