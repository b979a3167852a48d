"""The default, on surveys as they come."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp

from lacis import InputError, LdbnNetwork, learn_ldbn, simulate_ldbn
from lacis.data.survey import Survey
from lacis.jobs.job import Standing
from lacis.jobs.plan import Cursor
from lacis.ldbn import heldout
from lacis.ldbn.problem import Study
from lacis.ldbn.request import ldbn_job
from lacis.ldbn.transitions import MISSING, Transitions, as_states
from tests.ldbn.worlds import LEVELS, NAMES, WEB, independent, selected, world

SEASON = np.sin(2 * np.pi * np.arange(150) / 12)[:, None]
CONFOUNDED = {
    "nothing": (1, 40, lambda random: 0, "Edges: 0 selected"),
    "habitat": (40, 12, lambda random: random.normal(size=(40, 1, 1)) * random.normal(size=12), "site classes"),
    "weather": (20, 30, lambda random: random.normal(size=(30, 1)) * random.normal(size=12), "time classes"),
    "season": (1, 150, lambda random: 2 * SEASON * random.normal(size=12), "a cycle of 12 steps"),
}


@pytest.mark.parametrize("case", CONFOUNDED)
def test_independent_species_get_no_network(case):
    *design, words = CONFOUNDED[case]
    network = learn_ldbn(independent(0, *design), jobs=1)
    assert not (network.edges.selected | (network.edges.probability > 0.5)).any()
    for expected in (words, "The data support no network", "Strongest candidates: "):
        assert expected in network.summary()
    assert "do not support a network" in network.methods()


def test_edges_that_only_make_up_for_a_misfit_earn_no_support():
    series = independent(48, 1, 30, lambda random: 0)
    network = learn_ldbn(series, jobs=1)
    edgeless = {name: learn_ldbn(series, model=name).record.skill.without_edges for name in ("contact", "logistic")}
    assert (network.model, min(edgeless, key=edgeless.get)) == ("contact", "logistic")
    assert network.record.skill.without_edges == edgeless["logistic"]
    assert (network.supported, selected(network)) == (False, set())


def test_a_named_covariate_is_not_taken_for_interaction():
    rain = np.convolve(np.random.default_rng(0).normal(size=403), np.ones(4) / 2, "valid")
    series = independent(1, 1, 400, lambda random: rain[:, None] * random.normal(0, 1.5, 12))
    assert len(selected(learn_ldbn(series, jobs=1))) > 5
    network = learn_ldbn(series.assign(rain=rain), covariates=["rain"], jobs=1)
    assert not selected(network)
    wet, dry = (network.predict(series[:1].assign(rain=value)).to_numpy() for value in (2, -2))
    assert np.abs(wet - dry).mean() > 0.4


def test_one_overwhelming_edge_shows_without_skill(monkeypatch):
    series = independent(2, 1, 100, lambda random: 0)
    series["s1"] = series.s0.shift(fill_value=0)
    monkeypatch.setattr("lacis.ldbn.heldout.stdtrit", lambda *_: np.inf)
    network = learn_ldbn(series, jobs=1)
    assert network.record.sceptical
    assert selected(network) == {("s0", "s1", "+")}


@pytest.mark.parametrize("model", ["contact", "logistic"])
def test_auto_chooses_the_model_that_made_the_data(model):
    network = learn_ldbn(world(model, 60, 40)[0], levels=LEVELS, jobs=1)
    assert (network.model, selected(network)) == (model, set(WEB))


def test_chains_that_disagree_run_longer_and_say_so(monkeypatch):
    series = world("contact", 2, 30)[0]
    assert learn_ldbn(series, jobs=1).convergence.sweeps < 1600
    monkeypatch.setattr("lacis.ldbn.posterior.AGREEMENT", 1e-9)
    network = learn_ldbn(series, jobs=1)
    assert (network.converged, network.convergence.sweeps) == (False, 1600)
    assert "chains still disagree on the parents of" in network.summary()
    assert "Convergence: not checked" in learn_ldbn(series, starts=1).summary()


def test_a_missing_cell_drops_its_own_steps_and_is_bridged_from_its_neighbours():
    a = [1] * 6 + [np.nan] + [1] * 3 + [0] * 6 + [np.nan] + [0] * 3
    survey = Survey(species=("a", "b"), values=np.c_[a, np.arange(20) % 2])
    steps = Transitions.of(survey, as_states(survey.values, np.zeros(2), 2))
    assert np.argwhere(steps.after == MISSING).tolist() == [[5, 0], [6, 0], [15, 0], [16, 0]]
    moves = np.array([[7.5, 0.5], [1.5, 7.5]]) / [[8], [9]]  # counted, plus one step at the overall shares
    bridged = [moves[side, 1] * moves[1, side] / (moves @ moves)[side, side] for side in (1, 0)]
    assert steps.chance[[6, 16], 0] == pytest.approx(bridged)


def test_a_species_that_hardly_varies_gets_no_edges_but_a_threshold():
    series = world("logistic", 10, 30)[0]
    series["b"] = np.where(series.b, 9.0, 2.0) * (np.arange(len(series)) % 50 > 0)
    network = learn_ldbn(series, jobs=1)
    assert "b" not in {*network.edges.source, *network.edges.target}
    assert "Not estimable, since they hardly vary: b (present in 98%; try a threshold of 2)." in network.summary()
    assert ("b", "d", "+") in selected(learn_ldbn(series, threshold={"b": 2}, jobs=1))


@pytest.mark.parametrize(
    "table",
    [
        {"always": [1] * 9, "never": [0] * 9, "unseen": [np.nan] * 8 + [0]},
        {"a": [0, 1], "b": [1, 1]},
        {"a": [0, 1, 1], "b": [1, 0, 1], "c": [np.nan] * 3},
        {"a": [0, 1, 1, 0, 1], "b": [1, 0, 1, 1, 0], "site": list("xxyyz")},
    ],
)
def test_surveys_that_say_next_to_nothing_give_no_edges(table):
    network = learn_ldbn(pd.DataFrame(table))
    assert "Edges: 0 selected (0 +, 0 -)." in network.summary()
    assert list(network.edges) == ["source", "target", "label", "probability", "selected"]
    assert network.predict(pd.DataFrame(table)).stack().between(0, 1).all()
    assert network.simulate(2).occupancy.between(0, 1).all()


def test_knowledge_is_obeyed():
    series = world("logistic", 10, 30)[0]
    known = {"required": [("f", "a", "+")], "forbidden": [("b", "d", None), ("a", "c", "+")]}
    network = learn_ldbn(series, levels=LEVELS, jobs=1, **known)
    probability = network.edges.set_index(["source", "target", "label"]).probability
    assert probability["f", "a", "+"] == 1
    assert ("f", "a", "+") in selected(network)
    assert not {("b", "d", "+"), ("b", "d", "-"), ("a", "c", "+"), ("f", "a", "-")} & set(probability.index)


def test_an_edges_prior_is_its_probability_when_the_data_are_silent():
    series = world("logistic", 4, 20)[0].assign(b=0)
    edges = learn_ldbn(series, model="logistic", priors=[("b", "c", "+", 0.7), ("b", "d", "-", 0.2)], jobs=1).edges
    assert edges[edges.source == "b"].probability.tolist() == pytest.approx([0.7, 0.2], abs=0.07)


def test_the_rates_between_blocks_are_learned():
    truth = simulate_ldbn(16, sites=10, trophic_levels=2, alpha=0.5, beta_down=0, beta_other=0)
    rates = learn_ldbn(truth.series, blocks=truth.levels.map({1: "plant", 2: "grazer"}), jobs=1).parameters
    feeding = rates.pop("rate + from 'plant' to 'grazer'")
    assert feeding > 0.2 > 0.1 > max(rate for name, rate in rates.items() if name.startswith("rate"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"required": [("a", "b", "+")], "forbidden": [("c", "d"), ("a", "b")]},
            "forbidden: row 2 ('a' -> 'b') contradicts required row 1 ('a' -> 'b', +)",
        ),
        (
            {"required": [("a", "b", "+")], "priors": [("a", "b", "-", 0.1)]},
            "priors: a pair has one label at most, so required row 1 ('a' -> 'b', +) and priors row 1 ('a' -> 'b', -) "
            "cannot all hold",
        ),
        (
            {"required": [("a", "b", "+"), ("c", "b", "-")], "max_parents": 1},
            "required: 'b' needs 2 parents, more than max_parents=1: required row 1 ('a' -> 'b', +), "
            "required row 2 ('c' -> 'b', -)",
        ),
        ({"required": [("a", "b")]}, "required: row 1 ('a' -> 'b'): a required edge needs a label: + or -"),
        ({"forbidden": [("a", "orca")]}, "forbidden: row 1 ('a' -> 'orca'): the survey has no species 'orca'"),
        ({"priors": [("a", "b", "+")]}, "priors: row 1 ('a' -> 'b', +): it needs a probability"),
        ({"required": [("a", "b", "-")], "model": "sis"}, "required: row 1 ('a' -> 'b', -): the model's labels are +"),
        ({"levels": LEVELS, "blocks": {"a": "x"}}, "blocks: give levels or blocks, but not both"),
        ({"labels": 2}, "labels: the model 'auto' makes no use of this"),
        (
            {"model": "contact", "covariates": ["f"]},
            "survey.covariates: only the model 'logistic' can allow for covariates, not 'contact'",
        ),
        (
            {"model": "sir"},
            "survey.values: the states are 0 (susceptible), 1 (infected) and 2 (recovered), but 'd' has 3",
        ),
    ],
)
def test_bad_knowledge_is_refused_by_row(options, message):
    with pytest.raises(InputError) as error:
        ldbn_job(pd.DataFrame([range(6), range(1, 7)], columns=NAMES), **options)
    assert str(error.value) == message


@pytest.mark.parametrize("method", ["posterior", "restoration"])
def test_the_standing_rises_and_soon_offers_a_result(method):
    standing, fractions, offers = Standing(), [], []
    cursor = Cursor(ldbn_job(simulate_ldbn(20, sites=20).series, method=method, starts=1, max_rounds=1).plan(standing))
    while cursor.units:
        fractions.append(standing.fraction)
        offers.append(standing.best)
        cursor.advance([unit.run() for unit in cursor.units])
    assert [0, *fractions, 1] == sorted([0, *fractions, 1])
    assert all(offers[15:])
    sketch = LdbnNetwork(offers[15]().model_copy(update={"cut_short": True}))
    assert "Cut short" in sketch.summary()
    assert sketch.figures()["cut_short"]


def test_a_very_short_survey_selects_no_unlikely_edge():
    world = simulate_ldbn(80, times=5, seed=1)
    edges = learn_ldbn(world.series, levels=world.levels, model="contact").edges
    assert (edges.probability[edges.selected] >= 0.15).all()


@pytest.mark.parametrize(
    ("gains", "significant", "supported"),
    [
        ([0.5, 0.1, 0.4, -0.1], False, False),
        ([0.5, 0.1, 0.4, 0.2], True, True),
        ([0.005, 0.001, 0.004, 0.002], True, False),
        ([0.005, 0.004, 0.004, 0.005], True, True),
    ],
)
def test_support_takes_a_t_test_and_a_slight_skill_takes_more(gains, significant, supported):
    job = ldbn_job(world("contact", 1, 5)[0])
    study, without = Study.of(job.survey, job.filled_options()), np.ones(4)
    folds = [heldout.Fold(study.steps, study.steps, None)]
    skill, truth = (
        heldout.skill(study, folds, {}, without - gains, without),
        ttest_1samp(gains, 0, alternative="greater"),
    )
    assert skill.skill / skill.error == pytest.approx(truth.statistic)
    assert (truth.statistic > 1.6, skill.supported, truth.pvalue < 0.05) == (True, supported, significant)


def test_restoration_chooses_its_model_as_sampling_does():
    drawn = simulate_ldbn(12, sites=4, rho=0.6, tau=0.3, seed=1)
    sampled = learn_ldbn(drawn.series, levels=drawn.levels, starts=1)
    restored = learn_ldbn(drawn.series, levels=drawn.levels, starts=1, method="restoration")
    assert restored.record.skill.losses == sampled.record.skill.losses
    assert restored.model == sampled.model == "contact"
    assert restored.skill != sampled.skill
