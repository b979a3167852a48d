"""Questions to a learned network. They are answered from its record, and nothing is fitted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lacis.arrays import Floats
from lacis.data.survey import Survey
from lacis.errors import InputError
from lacis.jobs.plan import generator
from lacis.ldbn.baselines import time_places
from lacis.ldbn.forecast import Forecaster, typical_steps
from lacis.ldbn.options import LdbnScenario
from lacis.ldbn.problem import build_model
from lacis.ldbn.result import LdbnResult
from lacis.ldbn.transitions import ACTIVE, Circumstances, as_states, check_states
from lacis.records import Record

_USUAL_CELLS, _MOST_CELLS = 500_000, 20_000_000


class LdbnQuery(Record):
    rows: Survey
    """Surveys to step forward from. They need not make transitions."""


class LdbnPrediction(Record):
    species: tuple[str, ...]
    probabilities: Floats
    """The query's rows by species: the probability of presence, or of infection, one step later."""


def answer(result: LdbnResult, query: LdbnQuery) -> LdbnPrediction:
    rows, forecaster = query.rows, _forecaster(result)
    values = rows.values[:, _places("rows.species", "species", result.species, rows.species)]
    check_states(values, result.species, forecaster.model.states, "rows.values")
    if result.protection and rows.protected is None:
        raise InputError("rows.protected", "the network was learned with protection, so each row needs 0 or 1")
    at = Circumstances.of(rows)
    wanted = [name for covariate in result.columns.covariates for name in covariate.names()]
    number_of = {name: number for number, name in enumerate(result.sites.names)}
    # Rows that name no site are from the site of a survey that had only one.
    sites = [number_of.get(site, -1) for site in rows.sites] or [0 if len(number_of) == 1 else -1] * len(values)
    at = replace(
        at,
        sites=np.array(sites, np.int32),
        protected=at.protected * result.protection,
        covariates=at.covariates[:, _places("rows.covariate_names", "covariate", wanted, rows.covariate_names)],
    )
    now = as_states(values, np.array([species.threshold for species in result.observed]), forecaster.model.states)
    chances = forecaster.next_states(now, at, dated=rows.times is not None)
    return LdbnPrediction(species=result.species, probabilities=chances[..., ACTIVE])


def simulate(result: LdbnResult, scenario: LdbnScenario) -> Floats:
    """Run every site on from its last survey. Return the share of sites occupied, by step, draw and species."""
    forecaster, sites, baselines = _forecaster(result), result.sites, result.baselines
    removed = np.zeros(len(result.species), bool)
    removed[_places("remove", "species", scenario.remove, result.species)] = True
    if scenario.protected is not None and not result.protection:
        raise InputError("protected", "protection never varies in the survey, so its effect is not known")
    if isinstance(scenario.protected, tuple) and len(scenario.protected) != scenario.steps:
        raise InputError("protected", f"must be one value, or one for each of the {scenario.steps} steps")
    draws, seen = len(forecaster.parents), np.flatnonzero(baselines.sites.profiles >= 0)
    runs = scenario.runs or _USUAL_CELLS // len(removed)
    rows = np.tile(seen, -(-runs // (draws * len(seen)))).astype(np.int32)
    if max(len(rows), scenario.steps) * draws * len(removed) > _MOST_CELLS:
        raise InputError("runs", f"runs, or steps x sampled networks, times species may be at most {_MOST_CELLS:,}")
    random = generator(scenario.seed)

    def setting(step: int) -> Circumstances:
        protected = sites.protected[rows] * result.protection
        if scenario.protected is not None:
            protected = np.full_like(rows, np.broadcast_to(scenario.protected, scenario.steps)[step])
        times = sites.times[rows] + step
        if len(baselines.times.classes) > 1:  # the years to come are drawn from those that were seen
            drawn = typical_steps(baselines, random.random(len(rows)), times)
            times = np.where(time_places(baselines, times) < 0, drawn, times)
        return Circumstances(rows, times, protected, sites.covariates[rows])

    paths = forecaster.trajectories(
        sites.states[rows].astype(np.int8), map(setting, range(scenario.steps)), removed, random
    )
    return np.array([(states == ACTIVE).mean(1) for states in paths])


def _forecaster(result: LdbnResult) -> Forecaster:
    model = build_model(result.model, result.options, result.species, result.protection, result.baselines)
    values = {parameter.name: parameter.value for parameter in result.parameters}
    shares = np.array([species.shares for species in result.observed])
    return Forecaster(model, values, result.draws.parents, result.draws.own, shares)


def _places(field: str, noun: str, wanted: Sequence[str], given: Sequence[str]) -> list[int]:
    number_of = {name: number for number, name in enumerate(given)}
    if lacking := [name for name in wanted if name not in number_of]:
        raise InputError(field, f"there is no {noun} {lacking[0]!r}")
    return [number_of[name] for name in wanted]
