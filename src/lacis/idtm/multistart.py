"""A given number of starts, each run to the end."""

from dataclasses import dataclass

from lacis.idtm.climb import Climb, Hill
from lacis.idtm.search import Found, Search, highest
from lacis.jobs.plan import Plan, each, unit

_UNIT_SECONDS = 0.05  # short starts are grouped up to this, so that only a group's best is stored and sent
_ENOUGH_UNITS = 64  # to keep workers evenly busy: past this, groups grow to a slice's length
_FIRST_WAVE, _WIDEST_WAVE = 16, 256  # units
_WAVE_VALUES = 2**23  # memberships held in one round's outputs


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
