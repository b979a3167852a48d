"""Which numbers of types to try, and the criteria that compare them."""

from collections.abc import Mapping, Sequence
from math import log

from lacis.idtm.observed import Observed
from lacis.idtm.options import LEAST_CAP
from lacis.idtm.result import IdtmCandidate

_RUNGS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 19, 24, 32, 40, 50, 64)
_MOST_WORK = 2**25  # nodes times Q², which is what a pass costs on a large graph
_WAVE = 3
# The criterion has clearly peaked once the search has gone this many rungs, and this many types, past the best.
_RUNGS_PAST, _TYPES_PAST = 2, 3


def candidate(observed: Observed, types: int, value: float, heldout: float | None) -> IdtmCandidate:
    free = observed.nodes * (types - 1) + (types * types if observed.directed else types * (types + 1) // 2)
    aic, bic = (weight * free - 2 * value for weight in (2, log(observed.pairs)))
    return IdtmCandidate(types=types, log_likelihood=value, aic=aic, bic=bic, heldout=heldout)


def best_types(scores: Mapping[int, float]) -> int:
    """Return the Q with the highest score, or the fewest types that tie for it."""
    return max(sorted(scores), key=scores.__getitem__)


def rungs(nodes: int) -> list[int]:
    """Return the numbers of types that an open search may climb through."""
    allowed = [types for types in _RUNGS if types <= LEAST_CAP or nodes * types * types <= _MOST_WORK]
    return sorted({min(types, nodes) for types in allowed})


def next_listed(listed: Sequence[int], scores: Mapping[int, float]) -> list[int]:
    return [types for types in listed if types not in scores][:_WAVE]


def next_open(nodes: int, scores: Mapping[int, float]) -> list[int]:
    """Return the rungs still needed to get clearly past the best, or else the midpoints of the gaps beside it."""
    best, tried = best_types(scores) if scores else 1, sorted(scores)
    wave: list[int] = []
    for types in rungs(nodes):
        if types not in scores and not _past(best, [*tried, *wave]):
            wave.append(types)
    if wave or capped(nodes, (), scores):
        return wave
    place = tried.index(best)
    return [(best + other) // 2 for other in tried[max(0, place - 1) : place + 2] if abs(other - best) > 1]


def capped(nodes: int, listed: Sequence[int], scores: Mapping[int, float]) -> bool:
    """Say whether the ladder ran out before the criterion had clearly peaked. No Q exceeds the number of nodes."""
    if listed:
        return listed[0] < best_types(scores) == listed[-1] < nodes
    return rungs(nodes)[-1] == max(scores) < nodes and not _past(best_types(scores), list(scores))


def _past(best: int, tried: list[int]) -> bool:
    beyond = [types for types in tried if types > best]
    return len(beyond) >= _RUNGS_PAST and max(beyond) >= best + _TYPES_PAST
