"""Which numbers of types to try, and the criteria that compare them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log

from lacis.idtm.observed import Observed
from lacis.idtm.options import LEAST_CAP
from lacis.idtm.result import IdtmCandidate

_RUNGS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 19, 24, 32, 40, 50, 64)
_MOST_WORK = 2**25  # nodes times Q², which is what a pass costs on a large graph
_WAVE = 3
_LEVEL_SHARE = 0.02  # more of the whole gain than this is never put down to noise
# The criterion has clearly peaked once the search has gone this many rungs, and this many types, past the best.
_RUNGS_PAST, _TYPES_PAST = 2, 3


def candidate(observed: Observed, types: int, value: float, heldout: float | None) -> IdtmCandidate:
    free = observed.nodes * (types - 1) + (types * types if observed.directed else types * (types + 1) // 2)
    aic, bic = (weight * free - 2 * value for weight in (2, log(observed.pairs)))
    return IdtmCandidate(types=types, log_likelihood=value, aic=aic, bic=bic, heldout=heldout)


@dataclass(frozen=True)
class Ladder:
    """The numbers of types tried so far."""

    nodes: int
    listed: Sequence[int]  # those to try: none for an open search
    scores: Mapping[int, float]  # higher is better
    noise: float  # of a difference between two scores

    @property
    def level(self) -> float:
        """The score that is as good as the highest."""
        top = max(self.scores.values())
        return top - min(self.noise, _LEVEL_SHARE * (top - self.scores[min(self.scores)]))

    @property
    def best(self) -> int:
        """The fewest types that reach that level."""
        return min((types for types, score in self.scores.items() if score >= self.level), default=1)

    @property
    def rungs(self) -> list[int]:
        allowed = [types for types in _RUNGS if types <= LEAST_CAP or self.nodes * types * types <= _MOST_WORK]
        return sorted({min(types, self.nodes) for types in allowed})

    @property
    def capped(self) -> bool:
        """Whether the ladder ran out before the criterion had clearly peaked. No Q exceeds the number of nodes."""
        if self.listed:
            return self.listed[0] < self.best == self.listed[-1] < self.nodes
        return self.rungs[-1] == max(self.scores) < self.nodes and not self._past(list(self.scores))

    def next_wave(self) -> list[int]:
        """Return the rungs still needed to get clearly past the best, or else the midpoints of the gaps beside it."""
        if self.listed:
            return [types for types in self.listed if types not in self.scores][:_WAVE]
        best, tried = self.best, sorted(self.scores)
        wave: list[int] = []
        for types in self.rungs:
            if types not in tried and not self._past([*tried, *wave]):
                wave.append(types)
        if wave or self.capped:
            return wave
        beside = tried[max(0, tried.index(best) - 1) : tried.index(best) + 2]
        return [(best + other) // 2 for other in beside if abs(other - best) > 1]

    def _past(self, tried: list[int]) -> bool:
        beyond = [types for types in tried if types > self.best]
        return len(beyond) >= _RUNGS_PAST and max(beyond) >= self.best + _TYPES_PAST
