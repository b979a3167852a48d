"""From what a method found to the result's record."""

import numpy as np

from lacis.arrays import Floats
from lacis.ldbn.inference import Found, total
from lacis.ldbn.problem import Problem, Study
from lacis.ldbn.result import LdbnEdges, LdbnProgram, LdbnResult, LdbnSites, LdbnSkill, LdbnSpecies
from lacis.ldbn.transitions import MISSING, Circumstances, better_threshold, state_shares

MOST_EDGES = 200_000


def assemble(study: Study, name: str, problem: Problem, found: Found, skill: LdbnSkill | None) -> LdbnResult:
    survey, sites = study.survey, _sites(study)
    return LdbnResult(
        options=study.options,
        species=survey.species,
        labels=problem.model.setting.labels,
        model=name,
        edges=_edges(problem, found),
        parameters=found.parameters,
        score=total(found.restored),
        round_scores=found.round_scores,
        skill=skill,
        convergence=found.convergence,
        programs=tuple(LdbnProgram(status=one.status, gap=one.gap) for one in found.restored),
        observed=_observed(study, problem, (found.draws.parents >= 0).all(-1).mean(0)),
        baselines=problem.model.setting.baselines,
        draws=found.draws,
        sites=sites,
        columns=survey.columns,
        sceptical=problem.model.own_rates and not problem.prior.parameters,
        protection=study.protection,
        transitions=len(study.steps),
        gaps=len(survey.values) - len(sites.names) - len(study.steps),
        notes=survey.notes,
    )


def _edges(problem: Problem, found: Found) -> LdbnEdges:
    """List every edge that has any probability, or else the likeliest ones, and the selected network."""
    species = len(problem.species)
    probabilities = found.probabilities.reshape(species, -1, species).transpose(0, 2, 1)
    selected = np.zeros(probabilities.shape, bool)
    for target, restored in enumerate(found.restored):
        for parent in restored.parents:
            selected[target, *parent] = True
    least = np.partition(found.probabilities.ravel(), -MOST_EDGES)[-MOST_EDGES] if selected.size > MOST_EDGES else 0
    listed = selected | (probabilities > least)
    targets, sources, labels = np.nonzero(listed)
    return LdbnEdges(
        sources=sources, targets=targets, labels=labels, probabilities=probabilities[listed], selected=selected[listed]
    )


def _observed(study: Study, problem: Problem, at_cap: Floats) -> tuple[LdbnSpecies, ...]:
    states, used = problem.model.states, (study.steps.after != MISSING).sum(0)
    return tuple(
        LdbnSpecies(
            transitions=used[species],
            threshold=study.limits[species],
            shares=shares.tolist(),
            estimable=bool(estimable),
            better_threshold=None if estimable or states > 2 or not used[species] else better_threshold(values),
            at_cap=at_cap[species],
        )
        for species, (shares, estimable, values) in enumerate(
            zip(state_shares(study.states, states), study.estimable, study.survey.values.T, strict=True)
        )
    )


def _sites(study: Study) -> LdbnSites:
    """A species that a site's last survey missed is taken from the last one that did not."""
    at = Circumstances.of(study.survey)
    order = np.lexsort((at.times, at.sites))
    at, states = at[order], study.states[order]
    starts = np.unique(at.sites, return_index=True)[1]
    ends = np.r_[starts[1:], len(order)] - 1
    latest = np.maximum.reduceat(np.where(states == MISSING, -1, np.arange(len(order))[:, None]), starts)
    measured = ~np.isnan(at.covariates)
    overall = np.nansum(at.covariates, axis=0) / measured.sum(0).clip(1)
    counts = np.add.reduceat(measured.astype(int), starts)
    means = np.add.reduceat(np.nan_to_num(at.covariates), starts) / counts.clip(1)
    return LdbnSites(
        names=tuple(np.unique(study.survey.sites or [""]).tolist()),
        states=np.where(latest < 0, MISSING, np.take_along_axis(states, latest, 0)),
        times=at.times[ends],
        protected=at.protected[ends],
        covariates=np.where(counts > 0, means, overall),
    )
