"""A prior is a cost for each (source, target, label): minus the log odds of that edge against no edge."""

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.ldbn.parameters import Parameter, Values

# When most species fill the parent cap, the likeliest rate tends to 1, and any edge would pay for itself.
_RATE = (1e-6, 1 / 3)


class TrophicPrior:
    """The paper's block model, for the labels + and -. Species of unknown level (NaN) make one more block."""

    def __init__(self, levels: Floats) -> None:
        self._levels, self.members, self.blocks = np.unique(levels, return_index=True, return_inverse=True)
        known = int(np.isfinite(self._levels).sum())
        rate = min(0.1, 1 / len(levels))
        rates = ["beta_down"] * (known > 1) + ["beta_other"] * (known > 0)
        rates += ["plus_rate", "minus_rate"] * (known < len(self._levels))
        self.parameters = (Parameter("alpha", (0, 50), 1, (0.2, 2)),) * (known > 1) + tuple(
            Parameter(name, _RATE, rate, (rate / 4, 2 * rate)) for name in rates
        )

    def costs(self, values: Values, targets: Ints) -> Floats:
        """Return the costs by target, source and label. An edge that cannot be costs infinity."""
        climb = self._levels[self.blocks[targets], None] - self._levels
        unknown = np.isnan(climb)
        # A parameter that is left out is one that no pair of blocks uses.
        alpha, down, other, plus_rate, minus_rate = (
            values.get(name, 0.5) for name in ("alpha", "beta_down", "beta_other", "plus_rate", "minus_rate")
        )
        minus = np.where(unknown, minus_rate, np.where(climb < 0, down, other))  # given no +
        with np.errstate(divide="ignore"):
            against_plus = np.where(unknown, np.log(1 / plus_rate - 1), np.where(climb > 0, alpha * climb, np.inf))
            costs = np.stack([against_plus + np.log1p(-minus), np.log1p(-minus) - np.log(minus)], -1)[:, self.blocks]
        costs[np.arange(len(targets)), targets] = np.inf
        return costs


def log_normaliser(costs: Floats, max_parents: int) -> Floats:
    """Return, for each target, the log of the sum of exp(-cost) over all sets of at most `max_parents` parents."""
    odds = np.exp(-costs).sum(-1)
    total, smaller = np.ones(len(odds)), np.ones_like(odds)
    for _ in range(max_parents):
        sets = np.cumsum(odds * smaller, axis=1)  # the sets of this size among the sources so far
        total += sets[:, -1]
        smaller[:, 0], smaller[:, 1:] = 0, sets[:, :-1]
    return np.log(total)
