"""A fit as a plan: independent starts, of which the best is kept."""

from dataclasses import dataclass
from functools import partial
from math import log

import numpy as np

from lacis.idtm import lbfgs, slp
from lacis.idtm.climb import Climb
from lacis.idtm.job import IdtmJob
from lacis.idtm.observed import Observed, observe
from lacis.idtm.parameters import IdtmParameters
from lacis.idtm.result import IdtmCandidate, IdtmResult, to_gaps
from lacis.idtm.starts import drawn_start, given_start
from lacis.jobs.job import Standing
from lacis.jobs.plan import Plan, each, unit

_UNIT_SECONDS = 0.05  # short starts are grouped up to this, so that only a group's best is stored and sent
_SLICE_SECONDS = 0.5  # long starts are cut into slices of this
_LEAST_SLICE = 50  # passes: the fast optimiser's memory is lost between slices
_ENOUGH_UNITS = 64  # to keep workers evenly busy: past this, groups grow to a slice's length
_ROUND_UNITS = 256
_ROUND_VALUES = 2**23  # memberships held in one round's outputs
_DEFAULT_SECONDS = 2.0
_DEFAULT_STARTS = (2, 100)  # least and most


@dataclass(frozen=True)
class _Effort:
    """What a method takes, roughly."""

    usual_passes: int
    most_passes: int
    slowness: float  # of a pass, against the fast optimiser's


_METHODS = {"lbfgs": (lbfgs.advance, _Effort(200, 10_000, 1)), "slp": (slp.advance, _Effort(3_000, 50_000, 4))}


@dataclass(frozen=True)
class Progress:
    """A unit's output. Starts go by index."""

    ended: dict[int, float]  # the log-likelihoods of those that have ended
    best: Climb | None  # the best of them
    paused: dict[int, Climb]  # those that need another slice


def best_fit(job: IdtmJob, standing: Standing) -> Plan[IdtmResult]:
    observed, types = observe(job.graph, job.unobserved), job.options.types[0]
    effort = _METHODS[job.options.method][1]
    pass_seconds = _pass_seconds(observed, types) * effort.slowness
    start_seconds = effort.usual_passes * pass_seconds
    starts = job.options.starts or int(np.clip(_DEFAULT_SECONDS / start_seconds, *_DEFAULT_STARTS))
    if types == 1 or len(observed.targets) in (0, observed.pairs):
        flat = _flat_fit(observed, types)
        return _result(job, observed, starts, flat, dict.fromkeys(range(starts), flat.log_likelihood))

    passes = max(_LEAST_SLICE, int(_SLICE_SECONDS / pass_seconds))
    group = max(1, int(_UNIT_SECONDS / start_seconds), min(starts // _ENOUGH_UNITS, passes // effort.usual_passes))
    width = group * max(2, min(_ROUND_UNITS, _ROUND_VALUES // (types * observed.nodes)))
    waiting: list[tuple[int, Climb | None]] = [(index, None) for index in range(starts)]
    ended: dict[int, float] = {}
    best: Climb | None = None
    while waiting:
        running, waiting = waiting[:width], waiting[width:]
        done = sum(min(1, (passes + (climb.passes if climb else 0)) / effort.usual_passes) for _, climb in running)
        standing.stage = f"fitting {types} types"
        standing.fraction = max(standing.fraction, (len(ended) + done) / starts)
        groups = [running[first : first + group] for first in range(0, len(running), group)]
        seconds = min(start_seconds, passes * pass_seconds)
        outputs = yield from each(unit(seconds * len(some), _advance, job, observed, some, passes) for some in groups)
        paused = {index: climb for output in outputs for index, climb in output.paused.items()}
        ended = ended | {index: value for output in outputs for index, value in output.ended.items()}
        best = _highest([best, *(output.best for output in outputs)])
        waiting = [*paused.items(), *waiting]
        so_far = ended | {index: climb.log_likelihood for index, climb in paused.items()}
        standing.best = partial(_result, job, observed, starts, _highest([best, *paused.values()]), so_far)
    return _result(job, observed, starts, best, ended)


def _advance(job: IdtmJob, observed: Observed, starts: list[tuple[int, Climb | None]], passes: int) -> Progress:
    """Give each of some starts one slice."""
    advance, effort = _METHODS[job.options.method]
    ended, best, paused = {}, None, {}
    for index, resumed in starts:
        climb = advance(observed, resumed or _begin(job, observed, index), passes)
        if climb.converged or climb.passes >= effort.most_passes:
            ended[index], best = climb.log_likelihood, _highest([best, climb])
        else:
            paused[index] = climb
    return Progress(ended, best, paused)


def _begin(job: IdtmJob, observed: Observed, index: int) -> Climb:
    if index == 0 and job.init is not None:
        return given_start(observed, job.init.memberships.T, job.init.connectivity)
    return drawn_start(observed, job.options.types[0], job.options.seed, index)


def _highest(climbs: list[Climb | None]) -> Climb | None:
    return max(filter(None, climbs), key=lambda climb: climb.log_likelihood, default=None)


def _pass_seconds(observed: Observed, types: int) -> float:
    """Guess from sizes alone, so that the plan is the same on every machine."""
    return 3e-6 + (types + 2) * (3e-11 * observed.pairs + 1e-8 * observed.nodes) + 5e-10 * len(observed.targets)


def _flat_fit(observed: Observed, types: int) -> Climb:
    """Return one probability for every pair: the maximum for one type, and for an empty or a complete graph."""
    edges, pairs = len(observed.targets), observed.pairs
    value = sum(count * log(count / pairs) for count in (edges, pairs - edges) if count)
    z, a = np.full((types, observed.nodes), 1 / types), np.full((types, types), edges / pairs)
    return Climb(z, a, float(value), converged=True)


def _result(job: IdtmJob, observed: Observed, starts: int, best: Climb | None, ended: dict[int, float]) -> IdtmResult:
    assert best is not None
    order = np.argsort(-best.z.sum(axis=1), kind="stable")
    values = np.array([ended[index] for index in sorted(ended)])
    return IdtmResult(
        options=job.options.model_copy(update={"starts": starts}),
        nodes=job.graph.nodes,
        directed=observed.directed,
        edges=len(observed.targets),
        edge_gaps=to_gaps(
            np.repeat(np.arange(observed.nodes) * observed.nodes, np.diff(observed.offsets)) + observed.targets
        ),
        selection=(IdtmCandidate(types=len(order), log_likelihood=best.log_likelihood, aic=0, bic=0),),
        smoothed=(IdtmParameters(memberships=best.z.T, connectivity=best.a),),
        unobserved=len(observed.hidden_targets),
        notes=job.graph.notes,
        types=len(order),
        memberships=best.z[order].T,
        connectivity=best.a[order][:, order],
        log_likelihood=best.log_likelihood,
        converged=best.converged,
        start_log_likelihoods=values,
        starts_at_best=int((values >= best.log_likelihood * (1 + 1e-6) - 0.05).sum()),
    )
