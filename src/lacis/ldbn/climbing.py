"""The paper's Restoration-Estimation: restore one network, estimate the parameters from it, and repeat."""

from dataclasses import dataclass, replace

import numpy as np

from lacis.jobs.plan import Plan, gather, generator, one, unit
from lacis.ldbn.estimation import Fit, Stream, advance, estimate, first_fit, settle
from lacis.ldbn.inference import Found, Report, restore, total
from lacis.ldbn.information import informations
from lacis.ldbn.problem import Problem
from lacis.ldbn.program import Effort, Parents, Restored
from lacis.ldbn.restoration import PLAIN, ROUGH, thorough
from lacis.ldbn.result import LdbnConvergence, LdbnDraws, LdbnParameter

_SCORING_STEPS = 9


@dataclass(frozen=True)
class Climb:
    """One start, after a restoration. The fit has one chain, and holds what the network was restored with."""

    fit: Fit
    species: list[Restored]
    scores: tuple[float, ...]
    converged: bool = False

    @property
    def network(self) -> list[Parents]:
        return [restored.parents for restored in self.species]


def climb_from_starts(
    problem: Problem, starts: int, max_rounds: int, effort: Effort, stream: Stream, report: Report
) -> Plan[Found]:
    """Climb from every start. After quick searches, give the best start's unproved programs a thorough one."""

    def start(index: int) -> Plan[Climb]:
        fit = first_fit(problem, 1)
        fit = replace(
            fit, point=fit.point + (index > 0) * 0.7 * generator(*stream, 0, index).normal(size=len(fit.point))
        )
        if problem.model.anchored:
            fit = replace(fit, own=(yield from settle(problem, fit, fit.parents[0], (*stream, 1, index)))[None])
        required = dict(enumerate(map(problem.decode, problem.knowledge.required)))
        species = yield from restore(problem, fit.point, fit.own[0], required, effort)
        return (yield from ascend(Climb(fit, species, (total(species),)), index))

    def ascend(climb: Climb, index: int) -> Plan[Climb]:
        while not climb.converged and len(climb.scores) < max_rounds:
            report(f"round {len(climb.scores) + 1}", 0.7 * (1 - 0.75 ** (len(climb.scores) + 1)))
            climb = yield from _round(problem, climb, effort, (*stream, 2, index, len(climb.scores)))
        return climb

    report("round 1", 0.2)
    best = max((yield from gather(map(start, range(starts)))), key=lambda climb: climb.scores[-1])
    while effort not in (PLAIN, ROUGH) and any(restored.gap for restored in best.species):
        report("proving the best start", 0.9)
        network, best = best.network, (yield from _prove(problem, best))
        if best.network == network or len(best.scores) == max_rounds:
            break
        best = yield from ascend(best, starts)
    return (yield from _found(problem, best, (*stream, 3)))


def _round(problem: Problem, climb: Climb, effort: Effort, stream: Stream) -> Plan[Climb]:
    """A round that gains nothing leaves the climb as it was, and ends it."""
    held = replace(climb.fit, parents=problem.encode(climb.network)[None])
    fit = yield from estimate(problem, held, _SCORING_STEPS, 4, (*stream, 0), frozen=True)
    if problem.model.own_rates:
        fit = replace(fit, own=(yield from settle(problem, fit, fit.parents[0], (*stream, 1)))[None])
    species = yield from restore(problem, fit.point, fit.own[0], dict(enumerate(climb.network)), effort)
    if total(species) < climb.scores[-1]:
        return replace(climb, converged=True)
    repeated = [restored.parents for restored in species] == climb.network
    return Climb(fit, species, (*climb.scores, total(species)), repeated)


def _prove(problem: Problem, climb: Climb) -> Plan[Climb]:
    """Redo the last round's unproved programs with longer searches."""
    unproved = {target: restored.parents for target, restored in enumerate(climb.species) if restored.gap}
    again = yield from restore(problem, climb.fit.point, climb.fit.own[0], unproved, thorough(len(unproved)))
    species = list((dict(enumerate(climb.species)) | dict(zip(unproved, again, strict=True))).values())
    unchanged = [restored.parents for restored in again] == list(unproved.values())
    scores = (*climb.scores[:-1], total(species))
    return replace(climb, species=species, scores=scores, converged=climb.converged and unchanged)


def _found(problem: Problem, climb: Climb, stream: Stream) -> Plan[Found]:
    """The intervals take the restored network as known. After one round, the parameters are only where it started."""
    network, point = problem.encode(climb.network), climb.fit.point
    held = yield from advance(problem, replace(climb.fit, parents=network[None]), 10, 10, stream, frozen=True)
    scores = np.zeros((1, len(network), len(problem.model.parameters)))
    information = yield from one(unit(0.01, informations, problem, point, network[None], scores, held.information))
    parameters = problem.scale.estimates(point, *information)
    if len(climb.scores) == 1:
        parameters = tuple(LdbnParameter(name=part.name, value=part.value) for part in parameters)
    probabilities = np.zeros((len(network), len(problem.model.setting.labels) * len(network)))
    probabilities[np.nonzero(network >= 0)[0], network[network >= 0]] = 1
    draws = LdbnDraws(parents=network[None], own=held.typical[None])
    return Found(
        probabilities, climb.species, parameters, draws, LdbnConvergence(converged=climb.converged), climb.scores
    )
