"""The paper's contact process, whose four parameters all species share."""

from dataclasses import replace

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.ldbn.models.base import PLUS, UNIT, Choice, Setting
from lacis.ldbn.models.table import TableModel, two_states, without_label
from lacis.ldbn.parameters import Parameter, Values
from lacis.ldbn.program import Program
from lacis.ldbn.transitions import Transitions

BASAL, CONSUMER, UNKNOWN = range(3)


def trophic_groups(levels: Floats) -> Ints:
    return np.where(np.isnan(levels), UNKNOWN, np.where(levels == np.fmin.reduce(levels), BASAL, CONSUMER))


class Shared(TableModel):
    """The two variants are basal and consumer."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        starts = {"epsilon": 0.3, "rho": 0.6, "tau": 0.4, "mu": 0.85}
        self.parameters = tuple(Parameter(name, UNIT, start) for name, start in starts.items())

    def probabilities(self, values: Values, counts: Floats) -> Floats:
        prey, enemies = counts
        fed = np.stack([np.ones_like(prey), 1 - (1 - values["rho"]) ** prey])
        return two_states(np.array(values["epsilon"]), fed * (1 - values["tau"]) ** enemies, values["mu"])

    def groups(self) -> Ints:
        return trophic_groups(self.setting.levels)

    def mixture(self) -> Floats:
        return np.array([[[1, 0], survivors] for survivors in ([1, 0], [0, 1], [0.5, 0.5])], float)

    def programs(self, steps: Transitions, values: Values, own: Floats, choice: Choice) -> list[Program]:
        """A species of no level is basal if it has no + parent. So is one of the lowest level, whatever it has."""
        (basal,), (consumer,) = (TableModel.programs(self, steps, values, np.full(2, v), choice) for v in range(2))
        group = self.groups()[choice.target]
        if group == CONSUMER or (group == UNKNOWN and any(label == PLUS for _, label in choice.required)):
            return [consumer]
        return [without_label(basal, PLUS), *[replace(consumer, needs=PLUS)] * int(group == UNKNOWN)]
