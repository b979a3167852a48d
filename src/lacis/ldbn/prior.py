"""A prior gives each (target, label, source) its odds against no edge. A program's costs are minus their logarithms.

Pairs are independent, given that no species has more parents than the cap.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import product

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.ldbn.parameters import Parameter, Scale, Values, log_slopes, nudged

# When most species fill the parent cap, the likeliest rate tends to 1, and any edge would pay for itself.
_RATE = (0, 1 / 3)
_FEW_EDGES = 0.25  # what a sceptic expects of a whole network
_UNLEVELLED = ("plus_rate", "minus_rate")


class Prior(ABC):
    """The odds of an edge depend on the blocks of its two ends alone."""

    blocks: Ints  # of each species
    parameters: tuple[Parameter, ...]

    @cached_property
    def scale(self) -> Scale:
        return Scale(self.parameters)

    @abstractmethod
    def odds(self, values: Values) -> Floats:
        """Return the odds by the target's block, the label and the source's block, after any axes of the values."""

    def slopes(self, point: Floats) -> tuple[Floats, Floats]:
        """Return the odds, and the derivatives of their logarithms along a last axis."""
        return log_slopes(self.odds(self.scale.values(nudged(point)[:, None, None])))


class TrophicPrior(Prior):
    """The paper's block model, for the labels + and -. Species of unknown level (NaN) make one more block."""

    def __init__(self, levels: Floats) -> None:
        distinct, blocks = np.unique(levels, return_inverse=True)
        self.blocks, self._climb = blocks.astype(np.int32), distinct[:, None] - distinct
        known, self._rate = int(np.isfinite(distinct).sum()), min(0.1, 2 / len(levels))
        rates = ["beta_down"] * (known > 1) + ["beta_other"] * (known > 0) + [*_UNLEVELLED] * (known < len(distinct))
        self.parameters = (*self._feeding(known), *(Parameter(name, _RATE, 0.7 * self._rate, 1.2) for name in rates))

    def odds(self, values: Values) -> Floats:
        # A parameter that is left out is one that no pair of blocks uses.
        down, other, plus_rate, minus_rate = (values.get(name, 0) for name in ("beta_down", "beta_other", *_UNLEVELLED))
        unknown = np.isnan(self._climb)
        minus = np.where(unknown, minus_rate, np.where(self._climb < 0, down, other))  # given no +
        plus = np.where(unknown, plus_rate / (1 - plus_rate), self._plus_odds(values))
        return np.asarray(np.stack(np.broadcast_arrays(plus, minus), axis=-2) / (1 - minus[..., None, :]))

    def _feeding(self, levels: int) -> tuple[Parameter, ...]:
        return (Parameter("alpha", (0, 50), 1),) * (levels > 1)

    def _plus_odds(self, values: Values) -> Floats:
        return np.where(self._climb > 0, np.exp(-values.get("alpha", 0) * np.abs(self._climb)), 0)


class SparseTrophicPrior(TrophicPrior):
    """Feeding may be rare even between close levels, and is never impossible against them.

    `plus_up` is the rate of + across the smallest step between levels.
    """

    def _feeding(self, levels: int) -> tuple[Parameter, ...]:
        up = Parameter("plus_up", (0, 0.5), 3 * self._rate), Parameter("alpha", (0, 50), 0.3, 1)
        return up * (levels > 1) + (Parameter("plus_other", _RATE, self._rate / 20),) * (levels > 0)

    def _plus_odds(self, values: Values) -> Floats:
        up, other, alpha = (values.get(name, 0) for name in ("plus_up", "plus_other", "alpha"))
        climbs = self._climb > 0
        further = np.where(climbs, self._climb - self._climb[climbs].min(initial=np.inf), 0)
        return np.asarray(np.where(climbs, up / (1 - up) * np.exp(-alpha * further), other / (1 - other)))


class BlockPrior(Prior):
    """Blocks in no order: each label has a free block-by-block matrix of rates."""

    def __init__(self, blocks: Sequence[str], labels: Sequence[str]) -> None:
        names, numbers = np.unique(blocks, return_inverse=True)
        self.blocks, self._shape = numbers.astype(np.int32), (len(names), len(labels), len(names))
        named = [repr(name) if name else "no block" for name in names.tolist()]
        self.parameters = tuple(
            Parameter(
                f"rate {label}" + f" from {source} to {target}" * (len(names) > 1), _RATE, min(0.1, 1 / len(blocks))
            )
            for target, label, source in product(named, labels, named)
        )

    def odds(self, values: Values) -> Floats:
        rates = np.reshape([values[parameter.name] for parameter in self.parameters], self._shape)
        return np.asarray(rates / (1 - rates))

    def slopes(self, point: Floats) -> tuple[Floats, Floats]:
        """Each of up to hundreds of rates moves its own odds alone."""
        odds = self.odds(self.scale.values(point))
        return odds, np.diag(self.scale.stretch(point) * ((1 + odds) ** 2 / odds).ravel()).reshape(*self._shape, -1)


class FixedPrior(Prior):
    """Odds that are not learned."""

    parameters = ()

    def __init__(self, blocks: Ints, odds: Floats) -> None:
        self.blocks, self._odds = blocks, odds

    def odds(self, values: Values) -> Floats:
        return self._odds


def flat_prior(species: int) -> Prior:
    """Make every set of parents as likely as any other. A pair's odds are shared between its two signs."""
    return FixedPrior(np.zeros(species, np.int32), np.full((1, 2, 1), 0.5))


def sceptical(prior: Prior) -> Prior:
    """Keep the shape in which a prior starts, but expect most networks to have no edge at all."""
    odds, sizes = prior.odds({one.name: one.start for one in prior.parameters}), np.bincount(prior.blocks)
    return FixedPrior(prior.blocks, odds / max(1, sizes @ odds.sum(1) @ sizes / _FEW_EDGES))


def size_weights(odds: Floats, room: Ints) -> Floats:
    """Return, by size and target, the summed odds of all sets of parents of that size that fit in the target's room."""
    pairs = odds.sum(1)
    weights, smaller = np.ones((room.max() + 1, len(pairs))), np.ones_like(pairs)
    for size in range(1, len(weights)):
        sets = np.cumsum(pairs * smaller, axis=1)  # the sets of this size among the sources so far
        weights[size] = sets[:, -1] * (size <= room)
        smaller[:, 0], smaller[:, 1:] = 0, sets[:, :-1]
    return weights


def inclusion(odds: Floats, room: Ints, weights: Floats) -> Floats:
    """Return each edge's probability under the truncated prior."""
    pairs = odds.sum(1)
    without, total = np.zeros_like(pairs), np.zeros_like(pairs)  # sums over the sets that lack a source
    for size in range(len(weights) - 1):
        without = weights[size, :, None] - pairs * without
        total += without * (size < room[:, None])
    return np.asarray((odds * (total / weights.sum(0)[:, None])[:, None]).clip(0, 1))
