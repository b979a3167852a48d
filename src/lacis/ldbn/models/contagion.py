"""Contagion over a network of contacts, with any number of labels."""

import numpy as np

from lacis.arrays import Floats
from lacis.ldbn.models.base import UNIT, Setting
from lacis.ldbn.models.table import TableModel
from lacis.ldbn.parameters import Parameter, Values

SUSCEPTIBLE, INFECTED, RECOVERED = range(3)


class Sis(TableModel):
    """The infected become susceptible again. Each label's strength starts higher than the one before."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        count = len(setting.labels)
        self._strengths = [f"rho_{label}" for label in range(1, count + 1)] if count > 1 else ["rho"]
        self.parameters = (
            Parameter("epsilon", UNIT, 0.05),
            *(Parameter(name, (0.02, 1), (rank + 0.7) / (count + 1)) for rank, name in enumerate(self._strengths)),
            Parameter("recovery", UNIT, 0.3),
            *(Parameter("mu", UNIT, 0.8),) * setting.protection,
        )

    def probabilities(self, values: Values, counts: Floats) -> Floats:
        escape = (1 - values["epsilon"]) * np.exp(np.log1p([-values[name] for name in self._strengths]) @ counts)
        infection = np.outer([1, values.get("mu", 1)], 1 - escape)
        table = np.zeros((1, 2, self.states, self.states, len(escape)))
        table[0, :, SUSCEPTIBLE, INFECTED], table[0, :, SUSCEPTIBLE, SUSCEPTIBLE] = infection, 1 - infection
        table[0, :, INFECTED, INFECTED] = 1 - values["recovery"]
        table[0, :, INFECTED, RECOVERED % self.states] = values["recovery"]
        table[0, :, RECOVERED:, RECOVERED:] = 1
        return table


class Sir(Sis):
    """The infected recover for good."""

    states = 3
