"""The paper's comparison: an ordinary DBN, with a free rate for each state of a species, its parents and protection.

Sets of parents are enumerated and scored by BIC. An edge's label is the sign of its parent's mean effect.
A species' own parameters are its rates.
"""

from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.ldbn.models.base import Choice, Model, Run, Task, floored, parent_sums
from lacis.ldbn.parameters import Values
from lacis.ldbn.program import Effort, Parents, Restored, from_codes, to_codes
from lacis.ldbn.transitions import MISSING, Circumstances, States, Transitions

_MOST_SETS = 2000  # of one size, for one species


@dataclass(frozen=True)
class Sets:
    parents: Ints  # sets by slots
    scores: Floats  # the log-likelihood, less BIC's penalty
    rates: Floats  # sets by configurations: protection, own state, then a bit for each slot


def listable_parents(species: int, cap: int) -> int:
    """Lower the cap to where the sets can be listed."""
    return next((size for size in range(2, cap + 1) if comb(species - 1, size) > _MOST_SETS), cap + 1) - 1


class Tabular(Model):
    setup_seconds = 0.02

    def first_own(self, steps: Transitions) -> Floats:
        return np.full((steps.before.shape[1], 4 << self.setting.max_parents), 0.5)

    def run(self, task: Task, random: np.random.Generator) -> Run:
        """Each draw is independent, and the probabilities are exact."""
        parents, own = np.zeros((task.sweeps, *task.parents.shape), np.int32), np.zeros((task.sweeps, *task.own.shape))
        probabilities, typical = np.zeros((len(task.parents), *task.odds.shape)), np.zeros(task.own.shape[1:])
        for index, (target, odds, fixed) in enumerate(zip(task.targets, task.odds, task.fixed, strict=True)):
            with np.errstate(divide="ignore"):
                costs = (
                    -np.log(odds.reshape(2, -1).T)
                    if fixed < parents.shape[-1]
                    else np.full((len(odds) // 2, 2), np.inf)
                )
            kept = task.parents[0, index, :fixed]
            sets = self.sets(task.steps, target, costs, kept[kept >= 0])
            weights = np.exp(sets.scores - sets.scores.max())
            weights /= weights.sum()
            drawn = random.choice(len(weights), parents.shape[:2], p=weights)
            parents[:, :, index], own[:, :, index] = sets.parents[drawn], sets.rates[drawn]
            typical[index] = sets.rates[weights.argmax()]
            shares = np.bincount(sets.parents.ravel() + 1, np.repeat(weights, parents.shape[-1]), len(odds) + 1)
            probabilities[:, index] = shares[1:]
        return Run(parents, own, own[..., :0], np.zeros((0, 0)), np.zeros(1), typical, probabilities)

    def forecast(self, values: Values, parents: Ints, own: Floats, now: States, at: Circumstances) -> Floats:
        slots = parents.shape[-1]
        bits = parent_sums(parents, 1 << np.arange(slots), now)
        configurations = ((2 * at.protected[:, None] + now) << slots) + bits
        present = floored(np.take_along_axis(own[:, None], configurations[..., None], -1), 2)
        return np.concatenate([1 - present, present], axis=-1)

    def restore(
        self, steps: Transitions, values: Values, own: Floats, choice: Choice, previous: Parents, effort: Effort
    ) -> Restored:
        from lacis.ldbn.cpsat import pick_one

        species = len(choice.costs)
        required = np.array(to_codes(choice.required, species), np.int32)
        sets = self.sets(steps, choice.target, choice.costs, required)
        best = pick_one(sets.scores)
        parents = from_codes(sets.parents[best], species)
        return Restored(parents, float(sets.scores[best] + choice.constant), 0.0, "optimal")

    def sets(self, steps: Transitions, target: int, costs: Floats, required: Ints) -> Sets:
        """Score every set that holds the required parents. An edge costs what its sign does, against even odds."""
        slots, species = self.setting.max_parents, len(costs)
        free = np.setdiff1d(np.flatnonzero(np.isfinite(costs).any(1)), required % species).tolist()
        room = slots - len(required)
        sources = np.array(
            [
                (*(required % species), *chosen, *[-1] * (room - size))
                for size in range(room + 1)
                for chosen in combinations(free, size)
            ]
        )
        kinds = steps.kinds(np.array([target]), 2)[0]
        active = np.c_[steps.chance > 0.5, np.zeros(len(kinds), bool)][kinds != MISSING].T
        kinds = kinds[kinds != MISSING]
        context, bits = (kinds // 2 << slots + 1) + kinds % 2, 2 << np.arange(slots)
        counts = np.array([np.bincount(context + bits @ active[one], minlength=8 << slots) for one in sources])
        counts = counts.reshape(len(sources), -1, 2)
        totals = counts.sum(-1)
        fit = (counts * np.log(counts.clip(1) / totals.clip(1)[..., None])).sum((1, 2))
        rates = (counts[..., 1] + 0.5) / (totals + 1)
        penalty = np.log(max(len(kinds), 2)) * (1 + self.setting.protection) * 2.0 ** (sources >= 0).sum(1)

        labels = np.zeros_like(sources)
        for slot in range(slots):
            sizes, means = (part.reshape(len(sources), -1, 2, 1 << slot) for part in (totals, rates))
            contrast = sizes.prod(2) / sizes.sum(2).clip(1) * (means[:, :, 1] - means[:, :, 0])
            labels[:, slot] = contrast.sum((1, 2)) < 0
        labels[:, : len(required)] = required // species
        chosen = (sources >= 0) & (np.arange(slots) >= len(required))
        scores = fit - penalty - np.where(chosen, costs[sources, labels] - np.log(2), 0).sum(1)
        allowed, parents = np.isfinite(scores), np.where(sources >= 0, labels * species + sources, -1)
        return Sets(parents[allowed].astype(np.int32), scores[allowed], rates[allowed])
