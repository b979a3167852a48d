"""Forecasts that average over sampled networks, and over whatever is not known of a row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from lacis.arrays import Bools, Floats, Ints
from lacis.ldbn.baselines import time_places
from lacis.ldbn.models.base import Model
from lacis.ldbn.parameters import Values
from lacis.ldbn.result import LdbnBaselines
from lacis.ldbn.transitions import ACTIVE, MISSING, Circumstances, Indices, States

_CELLS = 500_000  # forecast at once
_STAND_INS = 6  # the most sites, or times, that stand in for an unseen one


@dataclass(frozen=True)
class Forecaster:
    model: Model
    values: Values
    parents: Ints  # draws by species by slots
    own: Floats
    shares: Floats  # species by states: what a missing state is drawn from

    def next_states(self, now: States, at: Circumstances, dated: bool = True) -> Floats:
        """Return P[row, species, next state]. An unseen site is numbered -1."""
        total = np.zeros((*now.shape, self.model.states))
        rows, weights, stand_in = self._stand_ins(now, at, dated)
        size = max(1, _CELLS // (len(self.parents) * now.shape[1]))
        for first in range(0, len(rows), size):
            part = np.arange(first, min(first + size, len(rows)))
            chances = self.model.forecast(
                self.values, self.parents, self.own, self.filled(now[rows[part]]), stand_in[part]
            )
            np.add.at(total, rows[part], chances.mean(0) * weights[part, None, None])
        return total

    def filled(self, now: States) -> States:
        """Return the states by draw. Each draw fills a species' missing states alike, so no row affects another."""
        draws, species = self.parents.shape[:2]
        ranks = np.random.default_rng(0).permuted(np.tile(np.arange(draws), (species, 1)), axis=1).T
        guesses = ((ranks[..., None] + 0.5) / draws > self.shares.cumsum(1)[:, :-1]).sum(-1, dtype=np.int8)
        return np.where(now == MISSING, guesses[:, None], now)

    def trajectories(
        self, first: States, settings: Iterator[Circumstances], removed: Bools, random: np.random.Generator
    ) -> Iterator[States]:
        """Yield the states by draw, row and species: the first ones, then those after each step."""
        now = np.where(removed, np.int8(0), self.filled(first))
        yield now
        for at in settings:
            limits = self.model.forecast(self.values, self.parents, self.own, now, at).cumsum(-1)[..., :-1]
            now = np.where(removed, np.int8(0), (random.random((*now.shape, 1)) >= limits).sum(-1, dtype=np.int8))
            yield now

    def _stand_ins(self, now: States, at: Circumstances, dated: bool) -> tuple[Indices, Floats, Circumstances]:
        """Replace each row at an unseen site or time with weighted rows at seen ones."""
        if not self.model.anchored:
            return np.arange(len(now)), np.ones(len(now)), at
        baselines = self.model.setting.baselines
        sites, chances = _likely_sites(baselines, now, at.sites)
        rows, ranks = np.nonzero(chances)
        weights, at = chances[rows, ranks], replace(at[rows], sites=sites[rows, ranks])
        if len(baselines.times.classes) > 1 or (baselines.periods.size and not dated):
            unseen = (time_places(baselines, at.times) < 0) | (not dated)
            copies = np.where(unseen, _STAND_INS, 1)
            each = np.repeat(np.arange(len(rows)), copies)
            rank = np.arange(len(each)) - np.repeat(copies.cumsum() - copies, copies)
            rows, weights, at = rows[each], (weights / copies)[each], at[each]
            others = typical_steps(baselines, (rank + 0.5) / _STAND_INS, at.times if dated else None)
            at = replace(at, times=np.where(unseen[each], others, at.times))
        return rows, weights, at


def typical_steps(baselines: LdbnBaselines, quantiles: Floats, times: Ints | None) -> Ints:
    """Return seen times that are spread over the time classes, and lie in the season of the given times."""
    steps = baselines.steps[np.argsort(baselines.times.classes[baselines.times.profiles], kind="stable")]
    if times is None or not baselines.periods.size:
        golden = (np.sqrt(5) - 1) / 2  # a stride that no season divides
        steps = steps[np.argsort(steps * golden % 1)] if baselines.periods.size else steps
        return np.asarray(steps[(quantiles * len(steps)).astype(int)])
    found, period = np.zeros_like(times), baselines.periods[0]
    for time in np.unique(times):
        apart = np.abs((steps - time + period / 2) % period - period / 2)
        alike = steps[apart <= max(apart.min(), 0.5)]
        found[times == time] = alike[(quantiles[times == time] * len(alike)).astype(int)]
    return found


def _likely_sites(baselines: LdbnBaselines, now: States, sites: Ints) -> tuple[Ints, Floats]:
    """Return the central sites of each row's likeliest profiles, given its species, and their probabilities."""
    profiles, occupancy = baselines.sites.profiles, baselines.occupancy
    seen = np.flatnonzero(profiles >= 0)
    sizes, gradients = np.bincount(profiles[seen]), baselines.sites.gradients[seen]
    centres = np.eye(len(sizes))[profiles[seen]].T @ gradients / sizes[:, None]
    seen = seen[np.argsort(((gradients - centres[profiles[seen]]) ** 2).sum(1), kind="stable")]
    central = seen[np.unique(profiles[seen], return_index=True)[1]]
    logs = np.log(sizes) + (now == ACTIVE) @ np.log(occupancy).T + (now == 0) @ np.log1p(-occupancy).T
    known = np.where(sites >= 0, profiles[sites], -1)
    logs[known >= 0] = np.where(known[known >= 0, None] == np.arange(len(sizes)), 0, -np.inf)
    best = np.argsort(-logs, axis=1, kind="stable")[:, :_STAND_INS]
    chances = np.exp(np.take_along_axis(logs, best, 1) - logs.max(1, keepdims=True))
    chances[chances < 0.01] = 0
    return np.where(known >= 0, sites, central[best].T).T.astype(np.int32), chances / chances.sum(1, keepdims=True)
