"""The samplers and the prior's arithmetic, against exact enumeration."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logsumexp

from lacis.ldbn.elementary import exp, log
from lacis.ldbn.estimation import first_fit, run
from lacis.ldbn.information import prior_scores
from lacis.ldbn.models import contact
from lacis.ldbn.prior import inclusion, size_weights
from tests.ldbn.worlds import LEVELS, NAMES, every_set, options_of, problem_of, world

KNOWLEDGE = {"required": [("a", "f", "+")], "forbidden": [("b", "e")], "priors": [("f", "c", "+", 0.6)]}


def allowed_sets(problem, values, target):
    """Yield each possible set of parents, and its log prior."""
    (choice,) = problem.choices(values, np.array([target]))
    for parents in every_set(range(6), 2, problem.model.setting.max_parents):
        cost = sum(choice.costs[parent] for parent in parents)
        if cost < np.inf and set(choice.required) <= set(parents):
            yield parents, choice.constant - cost


def marginals(logs):
    exact = np.zeros((2, 6))
    for parents, weight in zip(logs, np.exp(list(logs.values()) - logsumexp(list(logs.values()))), strict=True):
        for source, label in parents:
            exact[label, source] += weight
    return exact


def sampled(problem, target, sweeps):
    done = run(problem, first_fit(problem, 4), np.array([target]), sweeps, 50, (0,), frozen=False)
    codes = done.parents[done.parents >= 0]
    visits = np.bincount(codes, minlength=12).reshape(2, 6) / (4 * sweeps)
    return visits, done.probabilities.mean(0).reshape(2, 6)


def table_likelihood(problem, values, target, parents):
    """Sum over the variants of each own state, and over the states of parents that were not surveyed."""
    steps, states = problem.steps, problem.model.states
    rows = steps.after[:, target] >= 0
    table = problem.model.table(values).reshape(-1, 2, states, states, 3, 3)
    before, chance, likelihood = steps.before[rows, target], steps.chance[rows], 0
    for active in product((0, 1), repeat=len(parents)):
        weight = np.prod(
            [chance[:, i] if on else 1 - chance[:, i] for (i, _), on in zip(parents, active, strict=True)], 0
        )
        cell = [sum(on for (_, own), on in zip(parents, active, strict=True) if own == label) for label in (0, 1)]
        likelihood += weight * table[..., *cell][:, steps.at.protected[rows], before, steps.after[rows, target]]
    mixture = problem.model.mixture()[problem.model.groups()[target]]
    return sum(logsumexp(np.log(likelihood[:, before == own]).sum(1), b=mixture[own]) for own in range(states))


@pytest.mark.slow
@pytest.mark.parametrize(("missing", "sites"), [(0, 3), (0.25, 5)])
@pytest.mark.parametrize(("model", "jumps"), [("shared", 0), ("contact", 0), ("contact", 4), ("sis", 0), ("sir", 0)])
def test_the_gibbs_sampler_equals_enumeration(model, jumps, missing, sites, monkeypatch):
    monkeypatch.setattr("lacis.ldbn.gibbs._ROWS_PER_JUMP", 1)
    monkeypatch.setattr("lacis.ldbn.gibbs._MOST_JUMPS", jumps)
    series = world(model, sites * (1 + 2 * (model == "sir")), 9, seed=2)[0]
    series[NAMES] = series[NAMES].mask(np.random.default_rng(0).random((len(series), 6)) < missing)
    problem = problem_of(series, max_parents=2, **options_of(model), **KNOWLEDGE)
    values, doubtful = problem.scale.values(problem.scale.start), 0
    for target in (2, 4, 5):
        sets = allowed_sets(problem, values, target)
        exact = marginals(
            {parents: prior + table_likelihood(problem, values, target, parents) for parents, prior in sets}
        )
        visits, probabilities = sampled(problem, target, 3000 if jumps else 6000)
        assert visits == pytest.approx(exact, abs=0.025)
        counted = slice(model == "contact", None)  # there, a + parent is no edge while λ is 0
        if target != 5:
            assert probabilities[counted] == pytest.approx(exact[counted], abs=0.025)
        doubtful += ((exact > 0.1) & (exact < 0.9)).sum()
    assert doubtful


def test_a_parent_without_effect_is_no_edge():
    problem = problem_of(world("contact", 3, 9)[0], model="contact", levels=LEVELS, priors=[("c", "a", "+", 0.5)])
    visits, probabilities = sampled(problem, 0, 2000)
    assert not problem.model.mixture()[problem.model.groups()[0], 1] @ contact.DEPENDENCE
    assert (visits[0, 2], probabilities[0, 2]) == (pytest.approx(0.5, abs=0.05), 0)


def test_long_series_do_not_overflow():
    problem = problem_of(world("shared", 300, 30)[0], model="shared", levels=LEVELS, max_parents=2)
    assert sampled(problem, 2, 20)[1].ravel() == pytest.approx([1, 1] + [0] * 10)


def test_the_metropolis_sampler_equals_enumeration_and_quadrature():
    problem = problem_of(world("logistic", 2, 30, seed=3)[0], max_parents=2, **options_of("logistic"), **KNOWLEDGE)
    values, steps = problem.scale.values(problem.scale.start), problem.steps
    assert first_fit(problem, 1).own.shape[-1] == 3
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    colonise, survive, protect = (
        values[f"{n}_mean"] + values[f"{n}_sd"] * nodes for n in ("colonisation", "survival", "protection")
    )

    def likelihood(target, parents):
        total = np.log(weights)
        for own, (name, intercepts) in enumerate((("colonisation", colonise), ("survival", survive))):
            rows, strengths = steps.before[:, target] == own, (values[f"{name}_plus"], -values[f"{name}_minus"])
            odds = intercepts[:, None, None] + protect[:, None] * (steps.at.protected[rows] - 0.5)
            odds = odds + sum(strengths[label] * steps.chance[rows, source] for source, label in parents)
            logs = np.log(expit(odds * (2 * steps.after[rows, target] - 1))).sum(-1)
            total = total + logsumexp(logs, axis=0, b=weights[:, None])
        return logsumexp(total)

    for target in (0, 2, 3, 4):
        sets = allowed_sets(problem, values, target)
        exact = marginals({parents: prior + likelihood(target, parents) for parents, prior in sets})
        assert ((exact > 0.03) & (exact < 0.97)).any()
        for estimate in sampled(problem, target, 5000):
            assert estimate == pytest.approx(exact, abs=0.025)


def test_the_fast_exponential_and_logarithm_are_accurate():
    powers = np.linspace(-80, 80, 1001, dtype=np.float32)
    numbers = np.exp(powers.astype(float))
    assert np.array([exp(power) for power in powers]) == pytest.approx(numbers, rel=5e-6, abs=0)
    assert np.array([log(number) for number in numbers.astype(np.float32)]) == pytest.approx(powers, 2e-7, 2e-7)


@pytest.mark.parametrize("room", [0, 1, 2, 5])
def test_the_truncated_prior_equals_enumeration(room):
    odds = np.random.default_rng(0).exponential(size=(1, 2, 6))
    sets = {parents: sum(np.log(odds[0, label, i]) for i, label in parents) for parents in every_set(range(6), 2, room)}
    weights = size_weights(odds, np.array([room]))
    assert np.log(weights.sum()) == pytest.approx(logsumexp(list(sets.values())))
    assert inclusion(odds, np.array([room]), weights)[0] == pytest.approx(marginals(sets))


@pytest.mark.parametrize(
    "options",
    [
        {"model": "shared", "levels": LEVELS},
        {"model": "contact", "levels": {"a": 1, "c": 2.5, "d": 2.7, "f": 4}},
        {"model": "logistic", "blocks": {"a": "x", "b": "x", "c": "y"}},
    ],
)
def test_the_priors_score_is_the_derivative_of_its_logarithm(options):
    problem = problem_of(world("logistic", 3, 20)[0], max_parents=2, **options, **KNOWLEDGE)
    network, point = [(), ((4, 1),), ((0, 0), (5, 0)), ((0, 0),), (), ((0, 0), (3, 0))], problem.scale.start + 0.3

    def log_prior(at):
        choices = problem.choices(problem.scale.values(at), problem.species)
        return sum(one.constant - sum(one.costs[parent] for parent in network[one.target]) for one in choices)

    nudges = 1e-5 * np.eye(len(point))[len(problem.model.parameters) :]
    expected = [(log_prior(point + nudge) - log_prior(point - nudge)) / 2e-5 for nudge in nudges]
    scores, information = prior_scores(problem, point, problem.encode(network)[None])
    assert scores[0].sum(0) == pytest.approx(expected, abs=1e-4)
    assert np.linalg.eigvalsh(information).min() > -1e-9


@pytest.mark.parametrize("model", ["shared", "contact", "sir"])
def test_a_models_score_is_the_derivative_of_its_likelihood(model):
    problem = problem_of(world(model, 10, 9)[0], **options_of(model))
    fit, steps = first_fit(problem, 1), problem.steps
    done = run(problem, fit, problem.species, 1, 5, (0,), frozen=False)

    def likelihood(point):
        values = problem.scale.values(point)
        chances = problem.model.forecast(values, done.parents[0], done.own[0], steps.before[None], steps.at)[0]
        return np.log(np.take_along_axis(chances, steps.after[..., None], -1)).sum()

    nudges = 1e-5 * np.eye(len(fit.point))[: len(problem.model.parameters)]
    expected = [(likelihood(fit.point + nudge) - likelihood(fit.point - nudge)) / 2e-5 for nudge in nudges]
    assert done.scores.sum((0, 1, 2)) == pytest.approx(expected, abs=1e-2)


def test_one_slots_probabilities_are_exact_across_many_species_and_long_series():
    random, names = np.random.default_rng(0), [f"s{number}" for number in range(70)]
    series = pd.DataFrame(random.random((401, 70)) < 0.3, columns=names).astype(float)
    problem = problem_of(series.mask(random.random(series.shape) < 0.1), model="sis", max_parents=1)
    steps, values = problem.steps, problem.scale.values(problem.scale.start)
    kinds = steps.kinds(np.array([40]), 2)[0]
    off, on = problem.model.table(values)[0, kinds[kinds >= 0]].T[..., None]
    logs = np.log(1 + steps.chance[kinds >= 0] * (on / off - 1)).sum(0)
    logs -= problem.choices(values, np.array([40]))[0].costs[:, 0]
    done = run(problem, first_fit(problem, 1), np.array([40]), 1, 0, (0,), frozen=False)
    assert done.probabilities[0, 0] == pytest.approx(np.exp(logs - logsumexp(np.r_[0, logs])), rel=1e-3, abs=1e-30)
