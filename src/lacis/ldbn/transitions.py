"""A survey as steps between states."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lacis.arrays import Bools, Floats, Ints
from lacis.data.survey import Survey
from lacis.ldbn.options import Threshold

DROPPED = -1


@dataclass(frozen=True)
class Transitions:
    before: NDArray[np.int8]  # species by transitions, with missing states imputed
    after: NDArray[np.int8]  # DROPPED where the species was not surveyed at either end
    contexts: Ints

    @classmethod
    def of(cls, survey: Survey, threshold: Threshold) -> Self:
        first, second = survey.transitions()
        seen = ~np.isnan(survey.values)
        present = survey.values > _limits(survey, threshold)
        before = _imputed(survey, present, seen)[first]
        after = np.where(seen[first] & seen[second], present[second], DROPPED)
        contexts = np.zeros_like(first) if survey.protected is None else survey.protected[first]
        return cls(np.ascontiguousarray(before.T, np.int8), np.ascontiguousarray(after.T, np.int8), contexts)

    def kinds(self, species: int, states: int) -> tuple[Ints, Ints]:
        """Return the transitions that count for a species, and each one's (context, own, next) as a flat index."""
        rows = np.flatnonzero(self.after[species] != DROPPED).astype(np.int32)
        return rows, (self.contexts[rows] * states + self.before[species, rows]) * states + self.after[species, rows]


def _limits(survey: Survey, threshold: Threshold) -> Floats:
    def limit(name: str, column: Floats) -> float:
        seen = column[~np.isnan(column)]
        return threshold.species.get(
            name, float(np.median(seen)) if threshold.median and seen.size else threshold.above
        )

    return np.array(list(map(limit, survey.species, survey.values.T)))


def _imputed(survey: Survey, present: Bools, seen: Bools) -> Bools:
    """Fill each missing state from the site's nearest survey of that species, or else with its commoner state."""
    sites = survey.site_numbers()
    order = np.lexsort((sites,) if survey.times is None else (survey.times, sites))
    times = np.arange(len(order)) if survey.times is None else survey.times[order]
    filled, sites = present.copy(), sites[order]
    for species in np.flatnonzero(seen.any(0) & ~seen.all(0)):
        known, holes = np.flatnonzero(seen[order, species]), np.flatnonzero(~seen[order, species])
        states = present[order[known], species]
        sides = np.clip(np.searchsorted(known, holes) + np.array([[-1], [0]]), 0, len(known) - 1)
        distance = np.where(sites[known[sides]] == sites[holes], np.abs(times[known[sides]] - times[holes]), np.inf)
        nearest = np.where(distance[0] <= distance[1], *sides)
        filled[order[holes], species] = np.where(np.isinf(distance.min(0)), states.mean() > 0.5, states[nearest])
    return filled
