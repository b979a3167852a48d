"""The search for the best maximum at one number of types: a fixed number of starts, or a race."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import log

import numpy as np

from lacis.idtm import lbfgs, moves
from lacis.idtm.climb import Climb, Hill
from lacis.idtm.effort import LBFGS, Method, pass_seconds
from lacis.idtm.likelihood import needs_series
from lacis.idtm.observed import Observed
from lacis.idtm.options import SMOOTHING
from lacis.idtm.starts import drawn_start, softened
from lacis.idtm.streams import Stream
from lacis.jobs.plan import Plan, each, gather, generator, one, unit

_UNIT_SECONDS = 0.05  # short starts are grouped up to this, so that only a group's best is stored and sent
_ENOUGH_UNITS = 64  # to keep workers evenly busy: past this, groups grow to a slice's length
_FIRST_WAVE, _WIDEST_WAVE = 16, 256  # units
_WAVE_VALUES = 2**23  # memberships held in one round's outputs

_OPENING = 30  # passes on the smoothed hill, which has fewer maxima
_HEAT = 60  # passes before the first starts are stopped
_TRIAL = 80  # passes in which a move must overtake the fit that it came from
_MOVE = 2 * _OPENING + _TRIAL
_ENTRANTS = (2, 64)  # least and most
_LAPS = 3
RACING_SLACK = 30.0

Begin = Callable[[], Climb]


@dataclass(frozen=True)
class Found:
    best: Climb
    values: tuple[float, ...]  # where each start has got to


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
        return _opened(self.observed, start) if opens else start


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


@dataclass(frozen=True)
class Progress:
    """A group's output. Starts go by index."""

    ended: dict[int, float]  # the log-likelihoods of those that have ended
    best: Climb | None  # the best of them
    paused: dict[int, Climb]  # those that need another slice


def every_start(search: Search, starts: int) -> Plan[Found]:
    """Run exactly this many starts to the end, in growing waves."""
    method, passes = search.method, search.method.slice_passes(search.observed, search.types)
    seconds = min(method.usual_passes, passes) * search.pass_seconds
    group = max(1, int(_UNIT_SECONDS / seconds))  # at first, so that a deadline soon has something to return
    later_group = max(group, min(starts // _ENOUGH_UNITS, passes // method.usual_passes))
    width, widest = _FIRST_WAVE, max(2, min(_WIDEST_WAVE, _WAVE_VALUES // (search.types * search.observed.nodes)))
    waiting: list[tuple[int, Climb | None]] = [(index, None) for index in range(starts)]
    ended: dict[int, float] = {}
    best: list[Climb | None] = []
    while waiting:
        count, width = group * min(width, widest), 4 * width
        groups = [waiting[first : first + group] for first in range(0, min(count, len(waiting)), group)]
        reached = (passes + (climb.passes if climb else 0) for some in groups for _, climb in some)
        search.expect((len(ended) + sum(min(1, taken / method.usual_passes) for taken in reached)) / starts)
        outputs = yield from each(unit(seconds * len(some), _advance, search, some, passes) for some in groups)
        paused = {index: climb for output in outputs for index, climb in output.paused.items()}
        ended |= {index: value for output in outputs for index, value in output.ended.items()}
        best = [highest([*best, *(output.best for output in outputs)])] if ended else []
        waiting, group = [*paused.items(), *waiting[count:]], later_group
        so_far = ended | {index: climb.value for index, climb in paused.items()}
        search.report(
            found := Found(highest([*best, *paused.values()]), tuple(map(so_far.__getitem__, sorted(so_far))))
        )
    return found


def _advance(search: Search, starts: list[tuple[int, Climb | None]], passes: int) -> Progress:
    """Give each of some starts one slice."""
    ended, best, paused = {}, None, {}
    for index, resumed in starts:
        climb = search.method.advance(Hill(search.observed), resumed or search.begin(index), passes)
        if climb.converged or climb.passes >= search.method.most_passes:
            ended[index], best = climb.value, highest([best, climb])
        else:
            paused[index] = climb
    return Progress(ended, best, paused)


def race(search: Search, budget: int, warm: Sequence[Climb] = ()) -> Plan[Found]:
    """Spend about this many passes: on many starts at first, then lap by lap on moves for ever fewer of the leaders."""
    observed, types, loose = search.observed, search.types, Hill(search.observed, slack=RACING_SLACK)
    fresh = int(np.clip(budget // (3 * (_OPENING + _HEAT)), *_ENTRANTS))
    entrants: list[Begin | Climb] = [*(partial(search.begin, index) for index in range(fresh)), *warm]
    field = yield from gather(climbed(loose, types, begin, _HEAT) for begin in entrants)

    def leaders(count: int) -> list[int]:
        search.report(Found(highest(field), tuple(climb.value for climb in field)))
        return sorted(range(len(field)), key=lambda index: -field[index].value)[: max(1, count)]

    for lap in range(_LAPS):
        running = leaders(len(field) >> (lap + 1) if lap else -(-len(field) // 3))
        passes = max(_HEAT, budget // ((_LAPS + 1) * len(running)))
        laps = yield from gather(_lap(search, field[index], passes, (lap, index)) for index in running)
        for index, climb in zip(running, laps, strict=True):
            field[index] = climb
    running, length = leaders(len(field) // 8), LBFGS.slice_passes(observed, types)
    for _ in range(0, LBFGS.most_passes, length):
        ends = yield from gather(climbed(Hill(observed), types, field[index], length) for index in running)
        for index, climb in zip(running, ends, strict=True):
            field[index] = climb
        if not (running := [index for index in leaders(len(running)) if not field[index].converged]):
            break
    return Found(highest(field), tuple(climb.value for climb in field))


def _lap(search: Search, climb: Climb, passes: int, identity: tuple[int, int]) -> Plan[Climb]:
    """Climb on with some of the passes, and try moves with the rest."""
    tries = passes // _MOVE - (not climb.converged)
    if not climb.converged:
        loose = Hill(search.observed, slack=RACING_SLACK)
        climb = yield from climbed(loose, search.types, climb, min(passes, LBFGS.usual_passes))
    group = max(1, LBFGS.slice_passes(search.observed, search.types) // _MOVE)
    for first in range(0, tries, group):
        count = min(group, tries - first)
        better = yield from one(
            unit(count * _MOVE * search.pass_seconds, _moved, search, climb, count, *identity, first)
        )
        climb = better or climb
    return climb


def _moved(search: Search, climb: Climb, count: int, *identity: int) -> Climb | None:
    """Try moves, each a split and then a merge, and return the best fit if it is a new one."""
    observed, best, rng = search.observed, climb, generator(search.seed, Stream.MOVE, search.types, *identity)
    for _ in range(count):
        wider = _opened(observed, moves.split(observed, best, rng))
        moved = _opened(observed, softened(observed, moves.merge(wider, rng)))
        best = highest([best, lbfgs.advance(Hill(observed, slack=RACING_SLACK), moved, _TRIAL)])
    return None if best is climb else best


def _opened(observed: Observed, climb: Climb) -> Climb:
    return replace(lbfgs.advance(Hill(observed, SMOOTHING, slack=1000.0), climb, _OPENING), converged=False)


def racing_budget(observed: Observed, types: int) -> int:
    """Return the passes that a default search at this Q may spend."""
    seconds = 0.15 * min(1.5 * types, types + 2, 12)  # few types make few maxima
    return min(30_000, 100 * observed.nodes * types, int(seconds / pass_seconds(observed, types)))
