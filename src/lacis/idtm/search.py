"""What every search for the best maximum at one number of types is made of: starts, and climbs in slices."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import log

import numpy as np

from lacis.idtm import lbfgs
from lacis.idtm.climb import Climb, Hill
from lacis.idtm.effort import LBFGS, Method
from lacis.idtm.likelihood import needs_series
from lacis.idtm.observed import Observed
from lacis.idtm.options import SMOOTHING
from lacis.idtm.starts import drawn_start
from lacis.idtm.streams import Stream
from lacis.jobs.plan import Plan, generator, one, unit

OPENING = 30  # passes on the smoothed hill, which has fewer maxima

Begin = Callable[[], Climb]


@dataclass(frozen=True)
class Found:
    best: Climb
    values: tuple[float, ...]  # where each start has got to

    @property
    def at_best(self) -> int:
        """How many starts reached the best value."""
        return sum(value >= (1 + 1e-5) * self.best.value - 0.05 for value in self.values)


@dataclass(frozen=True)
class Search:
    observed: Observed
    types: int
    seed: int
    method: Method
    report: Callable[[Found], None]  # hears of the best so far
    expect: Callable[[float], None]  # and of the share that is done after the coming round, where that is known
    init: Begin | None = None

    @property
    def pass_seconds(self) -> float:
        return self.method.pass_seconds(self.observed, self.types)

    def begin(self, index: int) -> Climb:
        if index == 0 and self.init:
            return self.init()
        start = drawn_start(self.observed, self.types, generator(self.seed, Stream.START, self.types, index), index)
        opens = index % 3 and self.method is LBFGS and not needs_series(self.observed)
        return opened(self.observed, start) if opens else start


def flat_fit(observed: Observed, types: int) -> Climb | None:
    """Return one probability for every pair, if that is the maximum: for one type, or an empty or complete graph."""
    edges, pairs = observed.edges, observed.pairs
    if types > 1 and 0 < edges < pairs:
        return None
    value = sum(count * log(count / pairs) for count in (edges, pairs - edges) if count)
    return Climb(
        np.full((types, observed.nodes), 1 / types), np.full((types, types), edges / pairs), float(value), True
    )


def highest(climbs: Iterable[Climb | None]) -> Climb:
    return max(filter(None, climbs), key=lambda climb: climb.value)


def climbed(hill: Hill, types: int, begin: Begin | Climb, passes: int, method: Method = LBFGS) -> Plan[Climb]:
    """Climb until converged, or for about this many passes, in slices."""
    length, seconds = method.slice_passes(hill.observed, types), method.pass_seconds(hill.observed, types)
    while True:
        taken = min(length, passes)
        climb = yield from one(unit(seconds * min(taken, method.usual_passes), _slice, method, hill, begin, taken))
        begin, passes = climb, passes - taken
        if climb.converged or not passes:
            return climb


def _slice(method: Method, hill: Hill, begin: Begin | Climb, passes: int) -> Climb:
    return method.advance(hill, begin if isinstance(begin, Climb) else begin(), passes)


def opened(observed: Observed, climb: Climb) -> Climb:
    return replace(lbfgs.advance(Hill(observed, SMOOTHING, slack=1000.0), climb, OPENING), converged=False)
