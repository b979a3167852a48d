import networkx as nx
import numpy as np
import pytest

import lacis
from lacis import wire
from lacis.idtm import folds, ladder
from lacis.idtm.climb import Climb
from lacis.idtm.observed import observe
from lacis.idtm.request import idtm_job
from lacis.jobs import local
from lacis.jobs.job import Standing
from lacis.jobs.plan import Cursor
from tests.idtm import reference
from tests.replay import run_through_bytes

both_ways = pytest.mark.parametrize("directed", [True, False])


@pytest.mark.parametrize(("types", "directed"), [(1, True), (2, False), (4, True)])
def test_the_default_search_finds_the_planted_number_of_types(types, directed):
    fit = lacis.fit_idtm(reference.planted(120, types, 0, directed=directed)[0], directed=directed)
    assert fit.types == types == fit.selection.heldout.idxmax() == fit.selection.chosen.idxmax()
    assert fit.selection.index.tolist() == list(range(1, types + 4))
    assert not fit.record.capped
    assert f"chosen by held-out likelihood ({fit.record.folds} folds) among 1 to {types + 3}." in fit.summary()


def test_thinned_folds_find_the_types_of_a_sparse_graph():
    assert lacis.fit_idtm(lacis.simulate_idtm(1500, 3, degree=25, directed=True, mixing=0.1).graph).types == 3


@both_ways
@pytest.mark.parametrize("criterion", ["aic", "bic"])
def test_information_criteria_follow_their_formulas(criterion, directed):
    x = reference.planted(60, 2, 0, directed=directed)[0]
    fit = lacis.fit_idtm(x, range(1, 5), criterion=criterion, starts=3)
    table, q = fit.selection, np.arange(1, 5)
    free, pairs = 60 * (q - 1) + (q * q if directed else q * (q + 1) / 2), 60 * 59 / (2 - directed)
    np.testing.assert_allclose(table.aic, 2 * free - 2 * table.log_likelihood)
    np.testing.assert_allclose(table.bic, np.log(pairs) * free - 2 * table.log_likelihood)
    assert fit.types == table[criterion].idxmin()
    assert table.heldout.isna().all()
    assert table.log_likelihood[3] == pytest.approx(lacis.fit_idtm(x, 3, starts=3).log_likelihood, abs=0.01)


def test_a_search_says_when_it_stopped_at_its_cap(monkeypatch):
    cliques = nx.caveman_graph(6, 8)
    monkeypatch.setattr(ladder, "_RUNGS", (1, 2, 3))
    for fit in (lacis.fit_idtm(cliques), lacis.fit_idtm(cliques, "2..3")):
        assert "stopped at its cap of 3 types" in fit.summary()
        assert fit.figures()["capped"]


@pytest.mark.parametrize("peak", [1, 7, 9, 14, 22, 37])
def test_the_ladder_finds_a_peak_between_its_rungs(peak):
    scores = {}
    steps = ladder.Ladder(1000, (), scores, 0.0)
    while wave := steps.next_wave():
        scores |= {types: -abs(types - peak) for types in wave}
    assert (steps.best, steps.capped) == (peak, False)


@pytest.mark.parametrize(("noise", "best"), [(0, 4), (10, 3), (1000, 3)])
def test_the_fewest_types_within_noise_of_the_highest_score_are_chosen(noise, best):
    assert ladder.Ladder(100, (), {1: -1000, 2: -50, 3: -5, 4: 0, 5: -9}, noise).best == best


@both_ways
@pytest.mark.parametrize("thinned", [False, True])
def test_folds_share_out_the_data_and_score_only_what_they_did_not_see(monkeypatch, thinned, directed):
    monkeypatch.setattr(folds, "_MASKED_NODES", 0 if thinned else 100)
    x, z, a = reference.planted(40, 2, 0, directed=directed)
    whole = observe(reference.graph(x, directed=directed), np.array([[0, 1], [5, 2]]))
    hills, p = folds.make_folds(whole, 0)[:5], (z @ a @ z.T).ravel()
    held = [np.setdiff1d(whole.edge_keys(), hill.observed.edge_keys()) for hill in hills]
    np.testing.assert_array_equal(np.sort(np.concatenate(held)), whole.edge_keys())
    scores = [folds.heldout(whole, hill, Climb(z.T, a)) for hill in hills]
    counted = np.setdiff1d(np.flatnonzero(whole.possible(*np.ogrid[:40, :40])), whole.hidden_keys())
    if thinned:  # each pair that shows no edge may hide one
        blank, chance = np.setdiff1d(counted, hills[0].observed.edge_keys()), 0.2 * p / (1 - 0.8 * p)
        assert scores[0] == pytest.approx(np.log(np.where(x.ravel(), chance, 1 - chance)[blank]).sum())
    else:
        assert sum(scores) == pytest.approx(np.log(np.where(x.ravel(), p, 1 - p)[counted]).sum())


@pytest.mark.parametrize("options", [{}, {"types": "1..3", "criterion": "aic"}, {"types": 2, "standard_errors": True}])
def test_a_search_is_the_same_on_any_workers_and_always_has_a_best(options):
    x = reference.planted(30, 2, 0, directed=True)[0]
    job, standing, fractions = idtm_job(x, **options), Standing(), []
    cursor = Cursor(job.plan(standing))
    while cursor.units:
        fractions.append(standing.fraction)
        cursor.advance([unit.run() for unit in cursor.units])
        best = lacis.IdtmFit(standing.best().model_copy(update={"cut_short": True}))
        value = reference.log_likelihood(x, best.memberships, best.connectivity, directed=True)
        assert best.log_likelihood == pytest.approx(value)
        assert "cut the job short" in best.summary()
    assert fractions == sorted(fractions)
    assert 0 < fractions[0] < fractions[-1] <= 1
    assert wire.to_bytes(cursor.result) == wire.to_bytes(local.run(job, 3)) == run_through_bytes(job)


def test_init_alone_sets_the_number_of_types():
    x, z, a = reference.planted(30, 3, 0, directed=True)
    assert lacis.fit_idtm(x, init=(z, a), starts=1).selection.index.tolist() == [3]


@pytest.mark.parametrize(
    ("graph", "types"),
    [
        (nx.empty_graph(9), 1),
        (nx.complete_graph(9), 1),
        (nx.empty_graph(2), 1),
        (nx.DiGraph([(0, 1)]), None),
        (nx.path_graph(3), None),
        (nx.disjoint_union(nx.path_graph(2), nx.empty_graph(30)), None),
        (nx.star_graph(20), 2),
        (nx.caveman_graph(3, 12), 3),
        (nx.disjoint_union(nx.caveman_graph(2, 12), nx.empty_graph(12)), 3),
        (nx.complement(nx.caveman_graph(3, 12)), 3),
    ],
)
def test_odd_graphs_get_a_whole_answer(graph, types):
    fit = lacis.fit_idtm(graph, standard_errors=True)
    assert fit.types == (types or fit.selection.chosen.idxmax())
    assert fit.log_likelihood == pytest.approx(0, abs=0.01) or types is None
    assert np.isfinite(fit.connectivity_error.to_numpy()).all()
    assert len(fit.tables()["nodes"]) == len(graph)
    assert f"{fit.types} ideal type" in fit.methods()
