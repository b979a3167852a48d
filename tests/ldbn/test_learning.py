"""The paper's model and algorithm from end to end, against the formulas in plain Python."""

import json
from itertools import combinations, pairwise, product
from math import exp, log, prod

import numpy as np
import pandas as pd
import pytest

from lacis import InputError, LdbnNetwork, learn_ldbn, simulate_ldbn, wire
from lacis.jobs import local
from lacis.ldbn.job import LdbnJob
from lacis.ldbn.program import Effort

PAPER = {"model": "shared", "method": "restoration"}
LEVELS = {
    "whole": {"s1": 1, "s2": 1, "s3": 2, "s4": 3, "s5": 4},
    "partial": {"s1": 1, "s3": 2.4, "s4": 2.4, "s5": 3.1},
    "none": {},
}


def edge_chances(source, target, levels, p):
    if source in levels and target in levels:
        climb = levels[target] - levels[source]
        plus = 1 / (1 + exp(p["alpha"] * climb)) if climb > 0 else 0
        minus = p["beta_down"] if climb < 0 else p["beta_other"]
    else:
        plus, minus = p["plus_rate"], p["minus_rate"]
    return {"+": plus, "-": (1 - plus) * minus, None: (1 - plus) * (1 - minus)}


def species_scores(series, target, levels, p, cap):
    """Return the joint log-likelihood of one species' steps and of each possible set of its parents."""
    others = [name for name in series.columns[3:] if name != target]
    chances = {source: edge_chances(source, target, levels, p) for source in others}
    sets = [
        dict(zip(sources, labels, strict=True))
        for size in range(cap + 1)
        for sources, labels in product(combinations(others, size), product("+-", repeat=size))
    ]
    priors = [prod(chances[source][parents.get(source)] for source in others) for parents in sets]
    steps = [
        (a, b) for a, b in pairwise(series.to_dict("records")) if (b["site"], b["time"]) == (a["site"], a["time"] + 1)
    ]
    scores = {}
    for parents, prior in zip(sets, priors, strict=True):
        basal = levels[target] == min(levels.values()) if target in levels else "+" not in parents.values()
        if prior == 0 or (basal and "+" in parents.values()):
            continue
        score = log(prior / sum(priors))
        for now, then in steps:
            prey, enemies = (sum(now[source] for source in parents if parents[source] == label) for label in "+-")
            survival = (1 if basal else 1 - (1 - p["rho"]) ** prey) * (1 - p["tau"]) ** enemies
            present = (1 if now["protected"] else p["mu"]) * (survival if now[target] else p["epsilon"])
            score += log(1e-6 + (1 - 2e-6) * (present if then[target] else 1 - present))
        scores[frozenset(parents.items())] = score
    return scores


def parents_of(network, target):
    edges = network.edges[network.edges.target == target]
    return frozenset(zip(edges.source, edges.label, strict=True))


def test_the_rehearsal_is_a_job_that_runs():
    assert [len(local.run(job, 1).programs) for job in LdbnJob.rehearsals()] == [3]


@pytest.mark.parametrize("presolve", [True, False])
@pytest.mark.parametrize("levels", LEVELS.values(), ids=LEVELS)
def test_the_score_is_that_of_the_formulas_and_no_network_beats_it(levels, presolve):
    series = simulate_ldbn(5, sites=3, times=25, seed=1).series.drop(index=[7, 40])
    network = learn_ldbn(series, levels=levels or None, max_parents=2, starts=2, presolve=presolve, **PAPER)
    scores = {target: species_scores(series, target, levels, network.parameters, 2) for target in series.columns[3:]}
    assert len(network.edges)
    assert network.score == pytest.approx(sum(scores[target][parents_of(network, target)] for target in scores))
    assert network.score == pytest.approx(sum(max(options.values()) for options in scores.values()))
    assert set(network.programs.status) == {"optimal"}
    assert "Transitions: 68 used, 2 dropped at gaps." in network.summary()


@pytest.mark.parametrize("levels", LEVELS.values(), ids=LEVELS)
def test_no_nearby_parameters_score_more(levels):
    series = simulate_ldbn(5, sites=2, times=40, seed=4, beta_down=0.3, beta_other=0.2).series
    network = learn_ldbn(series, levels=levels or None, max_parents=2, starts=1, **PAPER)
    assert network.converged
    for (name, value), factor in product(network.parameters.items(), (0.98, 1.02)):
        if value * factor < (1 / 3 if name.startswith("beta") or name.endswith("rate") else 1):
            moved = network.parameters | {name: value * factor}
            scores = [species_scores(series, j, levels, moved, 2)[parents_of(network, j)] for j in series.columns[3:]]
            assert sum(scores) <= network.score + 0.1  # the weak prior on parameters is no part of the score


@pytest.mark.parametrize("seed", range(6))
def test_the_score_never_falls(seed, monkeypatch):
    if seed % 3 == 0:  # even when the searches are cut short
        monkeypatch.setattr("lacis.ldbn.plan.QUICK", Effort(0, 0, 0.01))
    truth = simulate_ldbn(10, sites=2, seed=seed)
    network = learn_ldbn(truth.series, levels=truth.levels if seed % 2 else None, starts=2, seed=seed, **PAPER)
    assert len(network.round_scores) > 1
    assert np.diff(network.round_scores).min() >= -1e-9
    assert network.score == network.round_scores[-1]
    assert set(network.programs.status) == {"optimal"}


def test_simulation_then_learning_recovers_the_network_and_the_parameters():
    values = {"epsilon": 0.4, "rho": 0.7, "tau": 0.45, "mu": 0.75}
    truth = simulate_ldbn(12, sites=80, times=40, seed=3, **values)
    network = learn_ldbn(truth.series, levels=truth.levels, starts=2, **PAPER)
    pd.testing.assert_frame_equal(network.edges[["source", "target", "label"]], truth.edges)
    assert {name: network.parameters[name] for name in values} == pytest.approx(values, abs=0.02)


def test_more_starts_never_score_less():
    series = simulate_ldbn(8, seed=2).series
    scores = [learn_ldbn(series, starts=starts, **PAPER).score for starts in (1, 3, 6)]
    assert scores == sorted(scores)


@pytest.mark.parametrize("threshold", [2, "2", "median", {"a": 3, "median": 1}, pd.Series({"a": 3, "median": 1})])
def test_a_threshold_equals_presences_worked_out_by_hand(threshold):
    counts = pd.DataFrame(np.random.default_rng(0).poisson([3, 2, 1], (40, 3)), columns=["a", "median", "c"])
    limits = [3, 1, 0] if hasattr(threshold, "items") else counts.median() if threshold == "median" else 2
    found, expected = learn_ldbn(counts, threshold=threshold, **PAPER), learn_ldbn((counts > limits) * 1, **PAPER)
    assert found.score == expected.score
    assert LdbnNetwork(wire.from_bytes(type(found.record), wire.to_bytes(found.record))).figures() == found.figures()


def test_the_summary_owns_up_to_the_cap_and_to_parameters_that_are_no_estimates():
    truth = simulate_ldbn(8, sites=10, protected_share=0, trophic_levels=1, beta_other=0.3)
    network = learn_ldbn(truth.series, levels=truth.levels, max_parents=1, starts=1, **PAPER)
    assert f"The cap binds for {len(network.edges)} species" in network.summary()
    assert "Not estimated, since the data say nothing of them: rho 0.6." in network.summary()
    assert network.intervals.index[network.intervals.low.isna()].tolist() == ["rho"]
    assert json.loads(json.dumps(network.figures()))["options"]["max_rounds"] == 30


TWO = {"species": ("a", "b"), "values": [[0, 1], [1, 1]]}
NO_STEP = "survey.times: there is no transition: a site must be surveyed at two consecutive times"


@pytest.mark.parametrize(
    ("survey", "options", "message"),
    [
        ({"values": [[0, 1]]}, {}, NO_STEP),
        ({"times": [1, 3]}, {}, NO_STEP),
        ({"sites": ("x", "y")}, {}, NO_STEP),
        (
            {"values": [[np.nan, 1], [1, np.nan]]},
            {},
            "survey.values: there is no transition: no species has values at two consecutive times",
        ),
        ({"species": ("a",), "values": [[0], [1]]}, {}, "survey.species: a network needs 2 to 2000 species, not 1"),
        ({}, {"levels": {"a": 1, "orca": 2}}, "levels: the survey has no species 'orca'"),
        ({}, {"levels": {"x": 1, "y": 2}}, "levels: the survey has no species 'x' (nor 1 more of those named)"),
        ({}, {"levels": {"a": np.inf}}, "levels.a: input should be a finite number"),
        ({}, {"levels": {"a": 1e300}}, "levels.a: input should be less than or equal to 10000"),
        ({}, {"threshold": {"orca": 2}}, "threshold: the survey has no species 'orca'"),
        (
            {},
            {"threshold": "mean"},
            "threshold: must be a number of 0 or more, a number for each species, or \"median\", not 'mean'",
        ),
        ({}, {"max_parents": 0}, "max_parents: input should be greater than or equal to 1"),
        ({}, {"starts": 0}, "starts: input should be greater than or equal to 1"),
        ({}, {"rounds": 3}, "rounds: there is no such option"),
    ],
)
def test_bad_input_names_the_field_and_the_cause(survey, options, message):
    with pytest.raises(InputError) as error:
        LdbnJob.checked({"survey": TWO | survey, "options": options})
    assert str(error.value) == message
