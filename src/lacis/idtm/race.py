"""The default search: heats of starts, whose leaders go on to try moves, until enough of them agree."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from lacis.idtm import lbfgs, moves
from lacis.idtm.climb import Climb, Hill
from lacis.idtm.effort import LBFGS, pass_seconds
from lacis.idtm.observed import Observed
from lacis.idtm.search import OPENING, Begin, Found, Search, climbed, highest, opened
from lacis.idtm.starts import softened
from lacis.idtm.streams import Stream
from lacis.jobs.plan import Plan, gather, generator, one, unit

_AGREED = 6  # starts at the best value that end the race: fewer often agree on a maximum that is merely easy to reach
_HEATS = (1 / 12, 1 / 4, 2 / 3)  # their shares of the budget
_LEAST_DIVIDED = 6_000  # passes: a smaller budget makes one heat
_ENTRANTS = (2, 64)  # least and most, in a heat
_LAPS = 3
_QUALIFYING = 60  # passes before the first starts are stopped
_TRIAL = 80  # passes in which a move must overtake the fit that it came from
_MOVE = 2 * OPENING + _TRIAL


def racing_hill(observed: Observed) -> Hill:
    """Return the likelihood, with a tolerance that is enough to compare starts."""
    return Hill(observed, slack=30.0)


def racing_budget(observed: Observed, types: int) -> int:
    """Return the passes that a default search at this Q may spend."""
    seconds = 0.15 * min(1.5 * types, types + 2, 12)  # few types make few maxima
    return min(30_000, 100 * observed.nodes * types, int(seconds / pass_seconds(observed, types)))


def race(search: Search, budget: int, warm: Sequence[Climb] = ()) -> Plan[Found]:
    """Spend at most about this many passes on heats, then run the leaders to convergence."""
    field = _Field(search)
    for heat, share in enumerate(_HEATS if budget > _LEAST_DIVIDED else (1,)):
        if not field.agrees:
            yield from _heat(field, heat, int(share * budget), () if heat else warm)
    hill, length = Hill(search.observed), LBFGS.slice_passes(search.observed, search.types)
    running = field.leaders(len(field.climbs) // 8)
    for _ in range(0, LBFGS.most_passes, length):
        yield from field.run({index: climbed(hill, search.types, field.climbs[index], length) for index in running})
        if not (running := [index for index in running if not field.climbs[index].converged]):
            break
    return field.found


class _Field:
    """Where every start has got to, by its number."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.climbs: dict[int, Climb] = {}

    @property
    def found(self) -> Found:
        return Found(highest(self.climbs.values()), tuple(climb.value for climb in self.climbs.values()))

    @property
    def agrees(self) -> bool:
        return bool(self.climbs) and self.found.at_best >= _AGREED

    def leaders(self, count: int, among: Iterable[int] = ()) -> list[int]:
        return sorted(among or self.climbs, key=lambda index: -self.climbs[index].value)[: max(1, count)]

    def run(self, plans: dict[int, Plan[Climb]]) -> Plan[None]:
        self.climbs.update(zip(plans, (yield from gather(plans.values())), strict=True))
        self.search.report(self.found)


def _heat(field: _Field, heat: int, budget: int, warm: Sequence[Climb]) -> Plan[None]:
    """Give a third of the passes to new starts, and the rest, lap by lap, to ever fewer of the leaders."""
    search, first = field.search, len(field.climbs)
    fresh = int(np.clip(budget // (3 * (OPENING + _QUALIFYING)), *_ENTRANTS))
    begins: list[Begin | Climb] = [*(partial(search.begin, first + index) for index in range(fresh)), *warm]
    entrants, loose = dict(enumerate(begins, first)), racing_hill(search.observed)
    yield from field.run({index: climbed(loose, search.types, begin, _QUALIFYING) for index, begin in entrants.items()})
    for lap in range(_LAPS):
        if (heat or lap) and field.agrees:  # however well the starts agree, the leaders try one lap of moves
            return
        # The last lap is open to the winners of earlier heats.
        running = field.leaders(-(-len(entrants) // 3) >> lap, entrants if lap < _LAPS - 1 else ())
        passes, identity = max(_QUALIFYING, budget // ((_LAPS + 1) * len(running))), heat * _LAPS + lap
        yield from field.run({index: _lap(search, field.climbs[index], passes, (identity, index)) for index in running})


def _lap(search: Search, climb: Climb, passes: int, identity: tuple[int, int]) -> Plan[Climb]:
    """Climb on with some of the passes, and try moves with the rest."""
    tries = passes // _MOVE - (not climb.converged)
    if not climb.converged:
        loose = racing_hill(search.observed)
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
        wider = opened(observed, moves.split(observed, best, rng))
        moved = opened(observed, softened(observed, moves.merge(wider, rng)))
        best = highest([best, lbfgs.advance(racing_hill(observed), moved, _TRIAL)])
    return None if best is climb else best
