"""Restoration-Estimation from several starts, as a plan."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lacis.data.survey import Survey
from lacis.jobs.job import Standing
from lacis.jobs.plan import Plan, each, gather, generator, one, unit
from lacis.ldbn.estimation import estimate
from lacis.ldbn.models.base import Parents
from lacis.ldbn.options import LdbnOptions
from lacis.ldbn.problem import Problem
from lacis.ldbn.restoration import PLAIN, QUICK, Effort, Restored, restore, thorough
from lacis.ldbn.result import LdbnEdges, LdbnProgram, LdbnResult
from lacis.ldbn.transitions import DROPPED

STARTS = 4
MAX_ROUNDS = 30


@dataclass(frozen=True)
class Climb:
    """One start, after a restoration."""

    values: dict[str, float]
    species: list[Restored]
    scores: tuple[float, ...]
    converged: bool = False
    estimated: frozenset[str] = frozenset()

    @property
    def network(self) -> list[Parents]:
        return [restored.parents for restored in self.species]


def learn(survey: Survey, options: LdbnOptions, standing: Standing) -> Plan[LdbnResult]:
    """Climb from every start with quick searches. Then give the best start's unproved programs a thorough one."""
    starts, max_rounds = options.starts or STARTS, options.max_rounds or MAX_ROUNDS
    options = options.model_copy(update={"starts": starts, "max_rounds": max_rounds})
    problem = Problem.of(survey, options)
    effort, best_score = QUICK if options.presolve else PLAIN, -np.inf

    def report(climb: Climb) -> None:
        nonlocal best_score
        rounds = len(climb.scores)
        if climb.scores[-1] > best_score:
            best_score, standing.best = climb.scores[-1], partial(_result, survey, options, problem, climb)
        if not climb.converged and rounds < max_rounds:
            standing.stage = f"round {rounds + 1}"
            standing.fraction = max(standing.fraction, 0.7 * (1 - 0.75 ** (rounds + 1)))

    def start(index: int) -> Plan[Climb]:
        values = _starting_values(problem, options.seed, index)
        species = yield from _restoration(problem, values, dict.fromkeys(range(len(survey.species)), ()), effort)
        first = Climb(values, species, (_total(species),))
        return (yield from _climb(problem, first, effort, max_rounds, report))

    standing.stage, standing.fraction = "round 1", 0.2
    best = max((yield from gather(map(start, range(starts)))), key=lambda climb: climb.scores[-1])
    while options.presolve and any(restored.gap for restored in best.species):
        standing.stage, standing.fraction = "proving the best start", (1 + standing.fraction) / 2
        network, best = best.network, (yield from _prove(problem, best))
        if best.network == network or len(best.scores) == max_rounds:
            break
        best = yield from _climb(problem, best, effort, max_rounds, report)
    return _result(survey, options, problem, best)


def _prove(problem: Problem, climb: Climb) -> Plan[Climb]:
    """Redo the last round's unproved programs with longer searches."""
    unproved = {target: restored.parents for target, restored in enumerate(climb.species) if restored.gap}
    again = yield from _restoration(problem, climb.values, unproved, thorough(len(unproved)))
    species = list((dict(enumerate(climb.species)) | dict(zip(unproved, again, strict=True))).values())
    unchanged = [restored.parents for restored in again] == list(unproved.values())
    scores = (*climb.scores[:-1], _total(species))
    return replace(climb, species=species, scores=scores, converged=climb.converged and unchanged)


def _climb(
    problem: Problem, climb: Climb, effort: Effort, max_rounds: int, report: Callable[[Climb], None]
) -> Plan[Climb]:
    """Alternate estimation and restoration until the network repeats."""
    report(climb)
    while not climb.converged and len(climb.scores) < max_rounds:
        seconds = 0.03 + 1e-5 * len(problem.prior.members) * len(problem.prior.blocks)
        estimates = yield from one(unit(seconds, estimate, problem, climb.network, climb.values))
        values = climb.values | estimates
        species = yield from _restoration(problem, values, dict(enumerate(climb.network)), effort)
        repeated = [restored.parents for restored in species] == climb.network
        climb = Climb(values, species, (*climb.scores, _total(species)), repeated, frozenset(estimates))
        report(climb)
    return climb


def _restoration(
    problem: Problem, values: dict[str, float], previous: dict[int, Parents], effort: Effort
) -> Plan[list[Restored]]:
    cells = problem.transitions.before.size
    seconds = effort.solver / 2 if effort.search is None else 0.002 + 2e-8 * cells + 3e-10 * effort.search
    return each(unit(seconds, restore, problem, values, *entry, effort) for entry in previous.items())


def _total(species: list[Restored]) -> float:
    return sum(restored.score for restored in species)


def _starting_values(problem: Problem, seed: int, start: int) -> dict[str, float]:
    random = generator(seed, start)
    parameters = (*problem.model.parameters, *problem.prior.parameters)
    return {part.name: random.uniform(*part.usual) if start else float(part.start) for part in parameters}


def _result(survey: Survey, options: LdbnOptions, problem: Problem, climb: Climb) -> LdbnResult:
    edges = np.array([(target, *parent) for target, parents in enumerate(climb.network) for parent in parents], int)
    targets, sources, labels = edges.reshape(-1, 3).T
    ones = np.ones_like(targets)
    used = (problem.transitions.after != DROPPED).sum(1).tolist()
    sites, transitions = len(set(survey.sites)) or 1, len(problem.transitions.contexts)
    return LdbnResult(
        options=options,
        species=survey.species,
        labels=problem.model.labels,
        model=options.model,
        edges=LdbnEdges(sources=sources, targets=targets, labels=labels, probabilities=ones, selected=ones),
        parameters=climb.values,
        unestimated=tuple(sorted(climb.values.keys() - climb.estimated)),
        score=climb.scores[-1],
        round_scores=climb.scores,
        converged=climb.converged,
        programs=tuple(
            LdbnProgram(status=restored.status, gap=restored.gap, transitions=count)
            for restored, count in zip(climb.species, used, strict=True)
        ),
        sites=sites,
        transitions=transitions,
        gaps=len(survey.values) - sites - transitions,
        notes=survey.notes,
    )
