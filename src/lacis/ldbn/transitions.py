"""A survey as steps between states."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lacis.arrays import Bools, Floats, Ints, Singles
from lacis.data.survey import Survey
from lacis.errors import InputError
from lacis.ldbn.options import Threshold

States = NDArray[np.int8]
Indices = NDArray[np.integer]

MISSING = -1
ACTIVE = 1  # the state in which a parent counts: present, or infected

_MEMORY = 30  # the steps after which a species' own chain has forgotten its state


@dataclass(frozen=True)
class Circumstances:
    """All that is known of some rows, other than the species."""

    sites: Ints
    times: Ints
    protected: Ints
    covariates: Floats  # rows by covariates

    @classmethod
    def of(cls, survey: Survey) -> Self:
        sites, times = survey.site_numbers(), survey.times
        if times is None:
            order = np.argsort(sites, kind="stable")
            times = np.empty_like(sites)
            times[order] = np.arange(len(sites)) - np.searchsorted(sites[order], sites[order])
        protected = np.zeros_like(sites) if survey.protected is None else survey.protected
        return cls(
            sites, times, protected, np.zeros((len(sites), 0)) if survey.covariates is None else survey.covariates
        )

    def __getitem__(self, rows: Bools | Indices) -> Self:
        return type(self)(self.sites[rows], self.times[rows], self.protected[rows], self.covariates[rows])


@dataclass(frozen=True)
class Transitions:
    """In order of site, then time."""

    before: States  # transitions by species, or MISSING
    after: States  # MISSING where the species was not surveyed at either end
    chance: Floats  # that each species is active before: 0 or 1 where it was surveyed
    at: Circumstances

    @classmethod
    def of(cls, survey: Survey, states: States) -> Self:
        first, second = survey.transitions()
        at = Circumstances.of(survey)
        if not np.ptp(at.protected[first]):  # with no contrast, protection is part of the species' rates
            at = replace(at, protected=np.zeros_like(at.protected))
        after = np.where(states[first] == MISSING, states[first], states[second])
        return cls(states[first], after, _chances(states, at, first, second)[first], at[first])

    def __getitem__(self, rows: Bools) -> Self:
        return replace(
            self, before=self.before[rows], after=self.after[rows], chance=self.chance[rows], at=self.at[rows]
        )

    def __len__(self) -> int:
        return len(self.before)

    @cached_property
    def by_source(self) -> Singles:
        """`chance` as the samplers read it: species by transitions."""
        return self.chance.T.astype(np.float32, order="C")

    def kinds(self, targets: Ints, states: int) -> Ints:
        """Return (protection, own, next) as a flat index, by target and transition; MISSING where it is dropped."""
        before, after = self.before[:, targets].T, self.after[:, targets].T
        kinds = np.where(after == MISSING, MISSING, (self.at.protected * states + before) * states + after)
        return np.ascontiguousarray(kinds, np.int32)


def thresholds(survey: Survey, threshold: Threshold) -> Floats:
    def limit(name: str, column: Floats) -> float:
        seen = column[~np.isnan(column)]
        default = float(np.median(seen)) if threshold.median and seen.size else threshold.above
        return threshold.species.get(name, default)

    return np.array(list(map(limit, survey.species, survey.values.T)))


def as_states(values: Floats, limits: Floats, states: int) -> States:
    """Two states lie either side of a threshold. More are numbered in the data themselves."""
    return np.where(np.isnan(values), MISSING, values > limits if states == 2 else values).astype(np.int8)


def check_states(values: Floats, species: Sequence[str], states: int, field: str) -> None:
    if states > 2 and (odd := np.argwhere(~np.isnan(values) & ~np.isin(values, range(states)))).size:
        found = f"{species[odd[0, 1]]!r} has {values[tuple(odd[0])]:g}"
        raise InputError(field, f"the states are 0 (susceptible), 1 (infected) and 2 (recovered), but {found}")


def state_shares(observed: States, states: int) -> Floats:
    """Return, by species and state, the share of that species' surveys. One that has none is taken as absent."""
    counts = (observed[..., None] == np.arange(states)).sum(0)
    counts[:, 0] += counts.sum(1) == 0
    return np.asarray(counts / counts.sum(1, keepdims=True))


def varies(observed: States) -> Bools:
    """Say which species are both active and inactive often enough: in 5% of their surveys, or else in 25."""
    active, surveys = (observed == ACTIVE).sum(0), (observed != MISSING).sum(0)
    return np.asarray(np.minimum(active, surveys - active) >= np.clip(0.05 * surveys, 1, 25))


def better_threshold(values: Floats) -> float | None:
    """Return the threshold that splits a species' values most evenly, if it then varies enough."""
    limits, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if not limits.size:
        return None
    best = limits[np.abs(counts.cumsum() - counts.sum() / 2).argmin()]
    return float(best) if varies(as_states(values[:, None], best, 2))[0] else None


def _chances(states: States, at: Circumstances, first: Ints, second: Ints) -> Floats:
    """Bridge each missing state, by the species' own Markov chain, from the site's surveys before and after it."""
    chance, size = np.array(states == ACTIVE, float, order="C"), max(2, int(states.max()) + 1)
    order = np.lexsort((at.times, at.sites))
    sites, times, seen = at.sites[order], at.times[order], states[order] != MISSING
    for species in np.flatnonzero(seen.any(0) & ~seen.all(0)):
        column = states[:, species]
        shares = state_shares(column[:, None], size)[0].clip(1e-6)
        moves, linked = np.tile(shares, (size, 1)), (column[first] != MISSING) & (column[second] != MISSING)
        np.add.at(moves, (column[first][linked], column[second][linked]), 1)
        powers = [np.eye(size)]
        for _ in range(_MEMORY - 1):
            powers.append(powers[-1] @ (moves / moves.sum(1, keepdims=True)))
        ahead = np.array([*powers, np.tile(shares, (size, 1))])
        known, holes = np.flatnonzero(seen[:, species]), np.flatnonzero(~seen[:, species])
        sides = known[np.clip(np.searchsorted(known, holes) + np.array([[-1], [0]]), 0, len(known) - 1)]
        apart = (times[sides] - times[holes]) * np.array([[-1], [1]])
        apart = np.where((sites[sides] == sites[holes]) & (apart > 0), np.minimum(apart, _MEMORY), _MEMORY)
        left, right = column[order[sides]]
        weights = ahead[apart[0], left] * ahead[apart[1], :, right]
        chance[order[holes], species] = weights[:, ACTIVE] / weights.sum(1)
    return np.asarray(chance)
