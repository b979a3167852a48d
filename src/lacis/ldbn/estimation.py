"""Estimation: the likeliest parameters of the model and of the prior, given a network."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize

from lacis.arrays import Floats
from lacis.ldbn.models.base import Parents
from lacis.ldbn.parameters import Parameter, Values
from lacis.ldbn.prior import log_normaliser
from lacis.ldbn.problem import Problem

Objective = Callable[[Values], float]


def estimate(problem: Problem, network: Sequence[Parents], values: Values) -> dict[str, float]:
    """Return parameters that score at least as well as `values`, less those that the score does not depend on."""
    return {
        **_maximise(_log_likelihood(problem, network, values), problem.model.parameters, values),
        **_maximise(_log_prior(problem, network), problem.prior.parameters, values),
    }


def _log_likelihood(problem: Problem, network: Sequence[Parents], values: Values) -> Objective:
    """The data enter only through the number of transitions in each cell of each table."""
    model, steps, cap = problem.model, problem.transitions, problem.max_parents
    active = np.array(model.active).take(steps.before)
    tallies: dict[int, Floats] = {}
    for target, parents in enumerate(network):
        table = model.case(target, parents).table
        if table not in tallies:
            tallies[table] = np.zeros_like(model.log_table(values, table, cap))
        rows, kinds = steps.kinds(target, len(model.active))
        counts = np.zeros((len(model.labels), len(rows)), int)
        for source, label in parents:
            counts[label] += active[source, rows]
        np.add.at(tallies[table], (*np.unravel_index(kinds, tallies[table].shape[:3]), *counts), 1)
    return lambda trial: sum(float(np.vdot(n, model.log_table(trial, table, cap))) for table, n in tallies.items())


def _log_prior(problem: Problem, network: Sequence[Parents]) -> Objective:
    """The species of a block are alike, so one member stands for them all as a target."""
    prior = problem.prior
    edges = np.array([(target, *parent) for target, parents in enumerate(network) for parent in parents], int)
    targets, sources, labels = edges.reshape(-1, 3).T
    blocks, sizes = prior.blocks[targets], np.bincount(prior.blocks)
    sources = np.where(sources == prior.members[blocks], targets, sources)

    def objective(trial: Values) -> float:
        costs = prior.costs(trial, prior.members.astype(np.int32))
        return -float(costs[blocks, sources, labels].sum() + sizes @ log_normaliser(costs, problem.max_parents))

    return objective


def _maximise(objective: Objective, parameters: Sequence[Parameter], values: Values) -> dict[str, float]:
    """Search on the log-odds scale of each range, slightly widened, where rare and common rates are alike."""
    names = [parameter.name for parameter in parameters]
    low, high = np.array([parameter.bounds for parameter in parameters]).T
    below, above = low - 1e-6, high + 1e-6

    def free(point: Floats) -> Floats:
        return np.asarray(np.log((point - below) / (above - point)))

    def named(point: Floats) -> dict[str, float]:
        return dict(
            zip(names, np.clip(below + (above - below) / (1 + np.exp(-point)), low, high).tolist(), strict=True)
        )

    def loss(point: Floats) -> float:
        return -objective(named(point))

    start = {name: values[name] for name in names}
    found = minimize(
        loss,
        free(np.array(list(start.values()))).clip(-4, 4),  # near a bound, this scale is too flat to leave it
        method="L-BFGS-B",
        bounds=list(zip(free(low), free(high), strict=True)),
    )
    best = max(start, named(found.x), key=objective)
    return {
        one.name: best[one.name]
        for one in parameters
        if len({objective({**best, one.name: end}) for end in one.bounds}) > 1
    }
