"""The paper's contact process, whose four parameters all species share."""

import numpy as np

from lacis.arrays import Floats
from lacis.ldbn.models.base import Case, Model
from lacis.ldbn.parameters import Parameter, Values

BASAL, CONSUMER = 0, 1
PLUS = 0

_OPEN = (1e-4, 1 - 1e-4)


class Shared(Model):
    """States are absent and present; contexts are unprotected and protected."""

    labels = ("+", "-")
    active = (False, True)
    parameters = (
        Parameter("epsilon", _OPEN, 0.3, (0.05, 0.9)),
        Parameter("rho", _OPEN, 0.6, (0.3, 0.95)),
        Parameter("tau", _OPEN, 0.4, (0.1, 0.9)),
        Parameter("mu", _OPEN, 0.85, (0.6, 0.99)),
    )

    def __init__(self, levels: Floats) -> None:
        self._levels = levels  # NaN where unknown
        self._lowest = np.fmin.reduce(levels)

    def cases(self, species: int) -> tuple[Case, ...]:
        if np.isnan(self._levels[species]):
            return Case(BASAL, lacks=PLUS), Case(CONSUMER, needs=PLUS)
        return (Case(BASAL, lacks=PLUS) if self._levels[species] == self._lowest else Case(CONSUMER),)

    def probabilities(self, values: Values, table: int, counts: Floats) -> Floats:
        prey, enemies = counts
        fed = 1 if table == BASAL else 1 - (1 - values["rho"]) ** prey
        survival = fed * (1 - values["tau"]) ** enemies
        colonisation = np.full_like(survival, values["epsilon"])
        present = np.multiply.outer([values["mu"], 1], [colonisation, survival])
        return np.stack([1 - present, present], axis=2)
