"""The contact process, with each species' own colonisation ε, persistence s and dependence on prey λ."""

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.ldbn.models.base import FIRST_WEIGHT, Setting, normalised
from lacis.ldbn.models.shared import BASAL, trophic_groups
from lacis.ldbn.models.table import TableModel, two_states
from lacis.ldbn.parameters import Parameter, Values

_PERSISTENCE = (0.03, 0.12, 0.22, 0.32, 0.42, 0.52, 0.61, 0.69, 0.76, 0.83, 0.89, 0.94, 0.975, 0.998)
_DEPENDENCE = (0.0, 0.35, 0.6, 0.85, 0.998)
_AS_IN_THE_PAPER = 0.4  # the prior share of species that die only for lack of prey, or through their enemies
_SHAPE_WEIGHT = 6.0  # the species that the first shape of a grid counts for

PERSISTENCE, DEPENDENCE = (axis.ravel() for axis in np.meshgrid(_PERSISTENCE, _DEPENDENCE))
COLONISATION = 1 / (1 + np.exp(-np.linspace(-7, 4, len(PERSISTENCE))))

# By trophic group, the variants of such a species.
_PAPERS = np.array([np.isin(DEPENDENCE, ends) for ends in (0, _DEPENDENCE[-1], (0, _DEPENDENCE[-1]))])
_PAPERS &= PERSISTENCE.max() == PERSISTENCE


def _first_shapes() -> Floats:
    """Species of the lowest level need no prey. Of the others, most need them wholly or not at all."""
    weights = np.ones((3, 2, len(PERSISTENCE)))
    weights[:, 0] = (COLONISATION * (1 - COLONISATION)) ** 0.5
    weights[:, 1] = np.where(np.isin(DEPENDENCE, (_DEPENDENCE[0], _DEPENDENCE[-1])), 3, 1) / (1.1 - PERSISTENCE)
    weights[BASAL, 1] *= DEPENDENCE == 0
    return normalised(weights)


_SHAPES = _first_shapes()


class Contact(TableModel):
    own_rates = True

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        # A strength of 0 would make any edge free. Without a contrast in protection, μ would only rescale ε and s.
        strengths = Parameter("rho", (0.2, 1), 0.65, 1.2), Parameter("tau", (0.1, 1), 0.45, 1.2)
        self.parameters = strengths + (Parameter("mu", (0, 1), 0.9),) * setting.protection

    def probabilities(self, values: Values, counts: Floats) -> Floats:
        prey, enemies = counts
        fed = 1 - DEPENDENCE[:, None] * (1 - values["rho"]) ** prey
        survival = PERSISTENCE[:, None] * fed * (1 - values["tau"]) ** enemies
        return two_states(COLONISATION[:, None], survival, values.get("mu", 1))

    def groups(self) -> Ints:
        return trophic_groups(self.setting.levels)

    def mixture(self) -> Floats:
        return self.next_mixture(np.zeros(_SHAPES.shape))

    def next_mixture(self, usage: Floats) -> Floats:
        """A few species cannot shape a whole grid. But all groups together tell how many behave as in the paper."""
        weights = normalised(usage + _SHAPE_WEIGHT * _SHAPES)
        papers, survival = _PAPERS * weights[:, 1], usage[:, 1]
        share = ((_PAPERS * survival).sum() + FIRST_WEIGHT * _AS_IN_THE_PAPER) / (survival.sum() + FIRST_WEIGHT)
        weights[:, 1] = share * normalised(papers) + (1 - share) * normalised(weights[:, 1] - papers)
        return weights
