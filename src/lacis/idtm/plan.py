"""A fit as a plan: choose Q, search for the best maximum there, and finish it."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import numpy as np

from lacis.arrays import Floats
from lacis.idtm import folds, lbfgs
from lacis.idtm.bootstrap import standard_errors
from lacis.idtm.climb import Climb, Hill
from lacis.idtm.effort import LBFGS, METHODS, pass_seconds
from lacis.idtm.identify import identifiable, in_order, sides_matched
from lacis.idtm.job import IdtmJob
from lacis.idtm.ladder import Ladder, candidate
from lacis.idtm.likelihood import needs_series, reported
from lacis.idtm.multistart import every_start
from lacis.idtm.observed import Observed, observe
from lacis.idtm.options import SMOOTHING
from lacis.idtm.parameters import IdtmParameters
from lacis.idtm.race import race, racing_budget, racing_hill
from lacis.idtm.result import IdtmCandidate, IdtmResult, to_gaps
from lacis.idtm.search import Found, Search, climbed, flat_fit, highest
from lacis.idtm.starts import given_start, softened
from lacis.jobs.job import Standing
from lacis.jobs.plan import Cursor, Plan, gather, unit

T = TypeVar("T")

_FEW_SMOOTHING_PASSES, _SMOOTHING_PASSES = 3, 40
_SMOOTHING_SLACK = 300.0
_AVERAGED_SMOOTHING = SMOOTHING / 2  # averaging guards against overconfidence too
_AVERAGED_TYPES = 4  # how many numbers of types, from the chosen one up, a prediction averages over
_AVERAGED_VALUES = 2**21  # and the most memberships that it takes
_SIDE_FOLDS, _SIDE_SECONDS, _SIDE_PASSES = 2, 0.02, (40, 500)  # for the maximum likelihood at a Q that folds judge
_PLAIN_SECONDS, _PLAIN_STARTS = 2.0, (2, 100)  # for the paper's method, which is not raced


@dataclass(frozen=True)
class Finished:
    """The identifiable version of a fit."""

    z: Floats
    a: Floats
    log_likelihood: float
    error: float


@dataclass
class _Board:
    """What the plan knows so far."""

    job: IdtmJob
    observed: Observed
    standing: Standing
    found: dict[int, Found] = field(default_factory=dict)
    trials: dict[int, list[folds.Trial]] = field(default_factory=dict)
    share: float | None = None  # of the current stage, if its length is known

    def expect(self, share: float) -> None:
        self.share = share if len(self.job.types) == 1 else None

    def report(self, found: Found) -> None:
        self.found[len(found.best.z)] = found
        self.standing.best = self.best_so_far

    def candidate(self, types: int, value: float | None = None) -> IdtmCandidate:
        heldout = sum(trial.heldout for trial in self.trials[types]) if types in self.trials else None
        return candidate(self.observed, types, self.found[types].best.value if value is None else value, heldout)

    def ladder(self) -> Ladder:
        criterion, rows = self.job.options.criterion, map(self.candidate, self.found)
        scores = {row.types: row.heldout or 0.0 if criterion == "heldout" else -getattr(row, criterion) for row in rows}
        noise = folds.noise(self.observed, max(map(len, self.trials.values()), default=0))
        return Ladder(self.observed.nodes, self.job.types, scores, noise)

    def best_so_far(self) -> IdtmResult:
        best = self.found[self.ladder().best].best
        z, a = in_order(best.z, best.a)
        return self.result(Finished(z, a, *_reported(self.observed, best)), [softened(self.observed, best)])

    def result(self, fit: Finished, smoothed: list[Climb]) -> IdtmResult:
        graph, observed, types = self.job.graph, self.observed, len(fit.z)
        found = self.found[types]
        gaps = np.array(found.values) - found.best.value  # the optimiser's own values share a small error
        return IdtmResult(
            options=self.job.options,
            nodes=graph.nodes,
            directed=observed.directed,
            first_side=observed.first_side,
            edges=observed.edges,
            edge_gaps=to_gaps(observed.edge_keys()),
            unobserved=len(observed.hidden_targets),
            notes=graph.notes,
            types=types,
            memberships=fit.z.T,
            connectivity=fit.a,
            log_likelihood=fit.log_likelihood,
            log_likelihood_error=fit.error,
            series=needs_series(observed),
            converged=found.best.converged,
            start_log_likelihoods=fit.log_likelihood + gaps,
            starts_at_best=found.at_best,
            selection=tuple(self.candidate(q, fit.log_likelihood if q == types else None) for q in sorted(self.found)),
            capped=self.ladder().capped,
            folds=len(self.trials.get(types, ())),
            smoothed=tuple(
                IdtmParameters.model_construct(memberships=fit.z.T.copy(), connectivity=fit.a) for fit in smoothed
            ),
        )


def best_fit(job: IdtmJob, standing: Standing) -> Plan[IdtmResult]:
    board = _Board(job, observe(job.graph, job.unobserved), standing)
    observed, options = board.observed, job.options
    end = 0.5 if options.standard_errors else 1.0
    if len(job.types) == 1 or observed.edges in (0, observed.pairs):
        types = min(job.types, default=1)
        yield from _staged(board, f"fitting {types} types", 0.95 * end, _maximum(board, types))
    else:
        yield from _staged(board, "choosing the number of types", 0.6 * end, _compare(board))
        types = board.ladder().best
        if options.starts is None:
            yield from _staged(board, f"fitting {types} types", 0.95 * end, _maximum(board, types))
    standing.stage, standing.fraction = "smoothing", end
    fit, smoothed = yield from _finish(board, types)
    result = board.result(fit, smoothed)
    if not options.standard_errors:
        return result
    standing.best = lambda: result
    z, a = yield from _staged(board, "standard errors", 1, standard_errors(observed, Climb(fit.z, fit.a), options.seed))
    return result.model_copy(update={"memberships_error": np.ascontiguousarray(z.T), "connectivity_error": a})


def _staged(board: _Board, stage: str, end: float, plan: Plan[T]) -> Plan[T]:
    """Run a plan, and keep the standing current. If its length is unknown, progress nears `end` as rounds go by."""
    board.share, standing = None, board.standing
    cursor, begin = Cursor(plan), standing.fraction
    while cursor.units:
        share = board.share or 1 - 6 / (7 + cursor.round)
        standing.stage, standing.fraction = stage, max(standing.fraction, min(end, begin + (end - begin) * share))
        cursor.advance((yield cursor.units))
    standing.fraction = end
    return cursor.result


def _compare(board: _Board) -> Plan[None]:
    """Try numbers of types, a wave at a time, until the list ends or the criterion has clearly peaked."""
    job, observed = board.job, board.observed
    hills = folds.make_folds(observed, job.options.seed) if job.options.criterion == "heldout" else []

    def judged(types: int, below: int | None) -> Plan[None]:
        if hills:
            smaller = [trial.climb for trial in board.trials[below]] if below else [None] * len(hills)
            board.trials[types] = yield from gather(
                folds.trial(observed, hill, number, types, smaller[number], job.options.seed)
                for number, hill in enumerate(hills)
            )
        yield from _maximum(board, types, thorough=False)

    while wave := board.ladder().next_wave():
        below = [max((q for q in board.trials if 1 < q < types), default=None) for types in wave]
        yield from gather(map(judged, wave, below))


def _maximum(board: _Board, types: int, *, thorough: bool = True) -> Plan[None]:
    """Search for the maximum likelihood at one Q, and put what is found on the board."""
    job, observed, options = board.job, board.observed, board.job.options
    search = Search(observed, types, options.seed, METHODS[options.method], board.report, board.expect)
    if job.init is not None and len(job.init.connectivity) == types:
        search = replace(search, init=partial(given_start, observed, job.init.memberships.T, job.init.connectivity))
    earlier = board.found.get(types)
    if flat := flat_fit(observed, types):
        board.report(Found(flat, (flat.value,) * (options.starts or 1)))
    elif options.starts:
        yield from every_start(search, options.starts)
    elif search.method is not LBFGS:
        if not earlier:
            starts = _PLAIN_SECONDS / (search.method.usual_passes * search.pass_seconds)
            yield from every_start(search, int(np.clip(starts, *_PLAIN_STARTS)))
    elif thorough or types not in board.trials:
        budget = racing_budget(observed, types) // (1 if thorough and not earlier else 4)
        yield from race(search, budget, [earlier.best] if earlier else [])
    else:
        passes = int(np.clip(_SIDE_SECONDS / search.pass_seconds, *_SIDE_PASSES))
        hill = racing_hill(observed)
        begins = (trial.climb for trial in board.trials[types][:_SIDE_FOLDS])
        climbs = yield from gather(climbed(hill, types, begin, passes) for begin in begins)
        board.report(Found(highest(climbs), tuple(climb.value for climb in climbs)))


def _finish(board: _Board, types: int) -> Plan[tuple[Finished, list[Climb]]]:
    """Make the best fit identifiable, and side by side, smooth it and the folds' fits on all of the data."""
    observed, best = board.observed, board.found[types].best
    averaged = sorted(q for q in board.trials if q >= types)[:_AVERAGED_TYPES]
    members = [best, *(trial.climb for q in averaged for trial in board.trials[q][: folds.PARTS])]
    held = np.cumsum([member.z.size for member in members])
    members = members[: max(1, int(held.searchsorted(_AVERAGED_VALUES)))]
    passes = _FEW_SMOOTHING_PASSES if board.job.options.starts and not averaged else _SMOOTHING_PASSES
    hill = Hill(observed, _AVERAGED_SMOOTHING if len(members) > 1 else SMOOTHING, slack=_SMOOTHING_SLACK)
    smoothings = [
        unit(passes * pass_seconds(observed, len(member.z)), _smoothed, hill, member, passes, member is best)
        for member in members
    ]
    fit, *smoothed = yield [unit(10 * pass_seconds(observed, types), _identified, observed, best), *smoothings]
    return fit, smoothed


def _identified(observed: Observed, climb: Climb) -> Finished:
    z, a = in_order(*sides_matched(*identifiable(climb.z, climb.a, directed=observed.directed), observed.first_side))
    return Finished(z, a, *_reported(observed, replace(climb, z=z, a=a)))


def _reported(observed: Observed, climb: Climb) -> tuple[float, float]:
    return reported(observed, climb.z, climb.a) if climb.passes else (climb.value, 0.0)  # a flat fit's value is exact


def _smoothed(hill: Hill, climb: Climb, passes: int, on_boundary: bool) -> Climb:
    begin = replace(softened(hill.observed, climb), passes=climb.passes) if on_boundary else climb
    return lbfgs.advance(hill, begin, passes)
