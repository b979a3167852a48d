"""What every model must do."""

from functools import cache

import numpy as np
import pytest

from lacis import LdbnNetwork, learn_ldbn, wire
from lacis.ldbn.estimation import first_fit
from lacis.ldbn.models import MODELS
from lacis.ldbn.request import ldbn_job
from lacis.ldbn.restoration import PLAIN, thorough
from tests.ldbn.worlds import NAMES, TRUTH, edges_of, every_set, options_of, problem_of, selected, world
from tests.replay import run_through_bytes

pytestmark = pytest.mark.parametrize("model", MODELS)


@cache
def fitted(model):
    series, chances = world(model, *((900, 6) if model == "sir" else (60, 50)))
    return series, chances, learn_ldbn(series, jobs=1, **options_of(model))


def test_probabilities_sum_to_one_and_none_is_below_the_floor(model):
    problem, random = problem_of(world(model, 4, 20)[0], **options_of(model)), np.random.default_rng(0)
    values = problem.scale.values(problem.scale.start + 3 * random.normal(size=len(problem.scale.start)))
    parents, own = random.integers(-1, 12, (8, 6, 5)), np.repeat(first_fit(problem, 1).own, 8, axis=0)
    now = np.broadcast_to(problem.steps.before, (8, *problem.steps.before.shape))
    chances = problem.model.forecast(values, parents, own, now, problem.steps.at)
    assert chances.shape == (*now.shape, problem.model.states)
    assert chances.sum(-1) == pytest.approx(1)
    assert chances.min() >= 0.999e-6


@pytest.mark.slow
def test_simulation_then_fitting_recovers_the_network_and_the_parameters(model):
    series, chances, network = fitted(model)
    assert selected(network) == set(edges_of(model))
    assert network.edges.selected.equals(network.edges.probability > 0.5)
    assert network.converged
    assert network.supported
    for name, truth in TRUTH[model].items():
        value, low, high = network.intervals.loc[name]
        assert abs(value - truth) < high - low < 0.45, name
    assert np.abs(network.predict(series)[NAMES] - chances).mean().max() < 0.06


@pytest.mark.parametrize("effort", [thorough(1), PLAIN], ids=["presolve", "plain"])
def test_the_program_equals_brute_force(model, effort):
    series = world(model, 40 if model in ("sir", "tabular") else 8, 6, seed=1)[0]
    options = options_of(model) | {"max_parents": 2, "required": [("a", "f", "+")], "forbidden": [("b", "d")]}
    problem = problem_of(series, **options)
    steps, values, own = problem.steps, problem.scale.values(problem.scale.start), first_fit(problem, 1).own
    for choice in problem.choices(values, problem.species):
        target, scores = choice.target, {}
        for parents in every_set(range(6), 2, 2):
            cost = sum(choice.costs[parent] for parent in parents)
            basal = model == "shared" and target < 2
            if cost == np.inf or not set(choice.required) <= set(parents) or (basal and 0 in dict(parents).values()):
                continue
            if model == "tabular":
                scores[parents] = choice.constant + bic(steps, target, [source for source, _ in parents])
                continue
            slots = np.full((1, 6, 2), -1)
            slots[0, target, : len(parents)] = [6 * label + source for source, label in parents]
            chances = problem.model.forecast(values, slots, own, steps.before[None], steps.at)[0, :, target]
            scores[parents] = choice.constant - cost + np.log(chances[range(len(steps)), steps.after[:, target]]).sum()
        found = problem.model.restore(steps, values, own[0, target], choice, choice.required, effort)
        assert found.status == "optimal"
        assert found.score == pytest.approx(max(scores.values()), abs=1e-5)
        assert found.score == pytest.approx(scores[found.parents], abs=1e-5)


def bic(steps, target, sources):
    rows = np.c_[steps.at.protected, steps.before[:, [target, *sources]]]
    group, outcome = np.unique(rows, axis=0, return_inverse=True)[1], steps.after[:, target]
    rates = (np.bincount(group, outcome) / np.bincount(group))[group]
    return np.log(np.where(outcome, rates, 1 - rates)).sum() - np.log(len(rows)) / 2 * 2 ** rows.shape[1]


@pytest.mark.parametrize("method", ["posterior", "restoration"])
def test_cores_row_order_and_replay_change_nothing(model, method):
    series = world(model, 12, 8)[0]
    series[NAMES] = series[NAMES].mask(np.random.default_rng(0).random((len(series), 6)) < 0.1)
    options = options_of(model) | {"method": method, "starts": 2, "seed": 7, "required": [("b", "c", "+")]}
    network = learn_ldbn(series, jobs=1, **options)
    expected = wire.to_bytes(network.record)
    assert wire.to_bytes(learn_ldbn(series.sample(frac=1, random_state=0), jobs=3, **options).record) == expected
    assert run_through_bytes(ldbn_job(series, **options)) == expected
    loaded = LdbnNetwork(wire.from_bytes(type(network.record), expected))
    assert loaded.predict(series).equals(network.predict(series))
    assert loaded.simulate(3).equals(network.simulate(3))
    assert (loaded.summary(), loaded.methods()) == (network.summary(), network.methods())
    assert ("b", "c", "+") in selected(loaded)
