import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

import lacis
from lacis import wire
from lacis.idtm import effort, lbfgs, likelihood, multistart, race, search
from lacis.idtm.climb import Climb, Hill
from lacis.idtm.job import IdtmJob
from lacis.idtm.observed import observe
from lacis.idtm.request import idtm_job
from lacis.idtm.slp import solve_linear_program
from lacis.jobs import local
from lacis.jobs.job import Standing
from lacis.jobs.plan import Cursor
from tests.idtm import reference
from tests.replay import run_through_bytes

both_ways = pytest.mark.parametrize("directed", [True, False])
both_methods = pytest.mark.parametrize("method", ["lbfgs", "slp"])


@pytest.mark.parametrize("seed", range(3))
def test_the_karate_club_reaches_its_best_known_likelihood(seed):
    fit = lacis.fit_idtm(nx.karate_club_graph(), 2, seed=seed)
    assert fit.log_likelihood == pytest.approx(-161.45, abs=0.005)
    assert fit.converged
    assert fit.starts_at_best == (fit.start_log_likelihoods > fit.log_likelihood - 0.0516).sum() > 1


@both_ways
@both_methods
def test_a_fit_is_feasible_ordered_exact_and_near_the_truth(directed, method):
    x, z, a = reference.planted(120, 3, 0, directed=directed)
    fit = lacis.fit_idtm(x, 3, directed=directed, starts=2, method=method)
    found_z, found_a = fit.memberships.to_numpy(), fit.connectivity.to_numpy()
    assert min(found_z.min(), found_a.min(), 1 - found_a.max()) >= 0
    np.testing.assert_allclose(found_z.sum(axis=1), 1)
    assert (np.diff(found_z.sum(axis=0)) <= 0).all()
    assert directed or np.array_equal(found_a, found_a.T)
    assert fit.log_likelihood == pytest.approx(reference.log_likelihood(x, found_z, found_a, directed=directed), 1e-11)
    assert fit.log_likelihood == fit.start_log_likelihoods.max() > reference.log_likelihood(x, z, a, directed=directed)
    assert np.abs(found_z @ found_a @ found_z.T - z @ a @ z.T).mean() < 0.06


def test_both_methods_climb_the_same_hill():
    x, z, a = reference.planted(80, 2, 1, directed=True)
    fast, slow = (lacis.fit_idtm(x, 2, init=(z, a), starts=1, method=method) for method in ("lbfgs", "slp"))
    assert fast.converged
    assert slow.converged
    assert slow.log_likelihood == pytest.approx(fast.log_likelihood, abs=0.5)


@pytest.mark.parametrize("radius", [0.01, 0.2, 2])
def test_the_closed_form_step_solves_the_linear_program(radius):
    rng = np.random.default_rng(0)
    z, a = rng.dirichlet([0.3] * 4, 9).T, rng.random((4, 4))
    dz, da = rng.normal(size=z.shape), rng.normal(size=a.shape)
    point = np.r_[z.ravel(), a.ravel()]
    solved = linprog(
        -np.r_[dz.ravel(), da.ravel()],
        A_eq=np.c_[np.tile(np.eye(9), 4), np.zeros((9, 16))],
        b_eq=np.ones(9),
        bounds=np.clip(np.c_[point - radius, point + radius], 0, 1),
    )
    top_z, top_a = solve_linear_program(z, a, dz, da, radius)
    np.testing.assert_allclose(np.r_[top_z.ravel(), top_a.ravel()], solved.x, atol=1e-8)


@both_methods
@pytest.mark.parametrize("sliced", [False, True])
def test_the_result_depends_on_the_seed_alone(monkeypatch, method, sliced):
    monkeypatch.setattr(multistart, "_UNIT_SECONDS", 0.003)
    if sliced:
        monkeypatch.setattr(effort, "_SLICE_SECONDS", 0)
        monkeypatch.setattr(multistart, "_WIDEST_WAVE", 2)
    x = reference.planted(30, 2, 0, directed=True)[0]
    job = idtm_job(x, types=2, starts=5, method=method, unobserved=[(0, 1)])
    result = local.run(job, 1)
    assert len(result.start_log_likelihoods) == result.options.starts == 5
    assert wire.to_bytes(result) == wire.to_bytes(local.run(job, 3)) == run_through_bytes(job)
    other = job.model_copy(update={"options": job.options.model_copy(update={"seed": 1})})
    assert not np.array_equal(local.run(other, 1).start_log_likelihoods, result.start_log_likelihoods)


def test_a_sliced_start_ends_as_high_and_has_a_best_on_the_way(monkeypatch):
    job = idtm_job(reference.planted(100, 4, 0, directed=True)[0], types=4, starts=1)
    whole = local.run(job, 1)
    monkeypatch.setattr(effort, "_SLICE_SECONDS", 0)
    monkeypatch.setattr(effort, "_LEAST_SLICE", 20)
    standing, bests = Standing(), []
    cursor = Cursor(job.plan(standing))
    while cursor.units:
        cursor.advance([unit.run() for unit in cursor.units])
        bests.append(standing.best())
    assert [best.converged for best in bests] == [False] * max(1, len(bests) - 2) + [True, True]
    assert cursor.result.log_likelihood == pytest.approx(whole.log_likelihood, abs=0.02)


@both_ways
def test_unobserved_pairs_have_no_say(directed):
    x = reference.planted(40, 2, 0, directed=directed)[0]
    hidden = np.argwhere(np.add.outer(range(40), range(40)) % 5 == 0)
    flipped = x.copy()
    flipped[*hidden.T] = ~x[*hidden.T]
    one, other = (lacis.fit_idtm(each, 2, directed=directed, unobserved=hidden, starts=2) for each in (x, flipped))
    assert one.memberships.equals(other.memberships)
    assert one.log_likelihood == pytest.approx(
        reference.log_likelihood(x, one.memberships, one.connectivity, directed=directed, unobserved=hidden)
    )


def test_nodes_go_by_name():
    x, z, a = reference.planted(30, 2, 0, directed=True)
    names = [f"n{number}" for number in range(30)]
    graph = nx.relabel_nodes(nx.DiGraph(x), dict(enumerate(names)))
    named = lacis.fit_idtm(graph, 2, starts=1, init=(pd.DataFrame(z, names)[::-1], a), unobserved=[("n3", "n17")])
    numbered = lacis.fit_idtm(x, 2, starts=1, init=(z, a), unobserved=[(3, 17)])
    np.testing.assert_allclose(named.memberships.loc[names], numbered.memberships, atol=1e-9)


def test_unobserved_pairs_can_be_a_networkx_view():
    grid = nx.grid_2d_graph(3, 3)
    fit = lacis.fit_idtm(grid, 1, unobserved=grid.subgraph([(0, 0), (0, 1), (1, 1)]).edges)
    assert fit.connectivity.loc[1, 1] == (12 - 2) / (36 - 2)


def test_an_arrays_rows_belong_to_the_nodes_of_those_names():
    x, z, a = reference.planted(30, 2, 0, directed=True)
    graph = nx.DiGraph()
    graph.add_nodes_from(range(29, -1, -1))
    graph.add_edges_from(np.argwhere(x).tolist())
    job = idtm_job(graph, types=2, init=(z, a))
    np.testing.assert_array_equal(job.init.memberships, z[[int(name) for name in job.graph.nodes.names]])


def test_a_membership_stuck_at_zero_is_not_taken_for_a_maximum():
    x, z, a = reference.planted(60, 2, 0, directed=True)
    observed = observe(idtm_job(x, types=2).graph, None)
    top = lbfgs.advance(Hill(observed), Climb(z.T.copy(), a), 1000)
    z = top.z.copy()
    z[:, np.abs(z[0] - 0.5).argmin()] = 1, 1e-60
    again = lbfgs.advance(Hill(observed), Climb(z, top.a), 1000)
    assert again.converged
    assert again.value == pytest.approx(top.value, abs=0.01)


@pytest.mark.parametrize("stuck", [1e-60, 1.0])
def test_a_probability_stuck_at_the_boundary_is_not_taken_for_a_maximum(stuck):
    x = reference.planted(60, 2, 0, directed=True)[0]
    observed = observe(idtm_job(x, types=1).graph, None)
    top = lbfgs.advance(Hill(observed), Climb(np.ones((1, 60)), np.array([[stuck]])), 1000)
    assert top.a[0, 0] == pytest.approx(x.sum() / (60 * 59), abs=1e-3)


def test_a_start_on_the_boundary_can_leave_it():
    x, z, a = reference.planted(60, 2, 0, directed=True)
    hard, soft = (lacis.fit_idtm(x, 2, starts=1, init=init) for init in ((z.round(), np.eye(2)), (z, a)))
    assert hard.log_likelihood == pytest.approx(soft.log_likelihood, abs=0.02)


@both_ways
@pytest.mark.parametrize("types", [1, 3])
@pytest.mark.parametrize("density", [0, 1])
def test_empty_and_complete_graphs_are_fitted_perfectly(density, types, directed):
    fit = lacis.fit_idtm(density * (1 - np.eye(6)), types, directed=directed)
    assert (fit.log_likelihood, fit.converged) == (0, True)
    assert (fit.connectivity.to_numpy() == density).all()
    np.testing.assert_allclose(fit.memberships.sum(axis=1), 1)


@both_ways
def test_one_type_gives_the_density(directed):
    x = reference.planted(30, 2, 0, directed=directed)[0]
    fit = lacis.fit_idtm(x, 1, directed=directed)
    assert fit.connectivity.loc[1, 1] == pytest.approx(x.sum() / (30 * 29))
    assert fit.log_likelihood == pytest.approx(
        reference.log_likelihood(x, fit.memberships, fit.connectivity, directed=directed)
    )


@pytest.mark.parametrize(
    ("graph", "types"),
    [
        (nx.disjoint_union(nx.complete_graph(6), nx.empty_graph(4)), 2),
        (nx.star_graph(8), 5),
        (nx.path_graph(4), 4),
        (nx.DiGraph([(0, 1)]), 2),
    ],
)
def test_graphs_that_the_model_can_copy_have_likelihood_one(graph, types):
    fit = lacis.fit_idtm(graph, types, starts=12)
    assert np.isfinite(fit.start_log_likelihoods).all()
    assert fit.log_likelihood == pytest.approx(0, abs=1e-3)


def test_the_views_agree_with_the_fit():
    fit = lacis.fit_idtm(nx.karate_club_graph(), 2, starts=20)
    tables, figures = fit.tables(), json.loads(json.dumps(fit.figures()))
    assert tables["memberships"].columns.tolist() == ["node", "type_1", "type_2"]
    assert tables["memberships"].node.tolist() == list(range(34))
    np.testing.assert_array_equal(tables["connectivity"].set_index("source_type"), fit.connectivity)
    assert tables["starts"].log_likelihood.max() == figures["log_likelihood"] == fit.log_likelihood
    defaults = {"criterion": "heldout", "standard_errors": False}
    assert figures["options"] == {"types": [2], "starts": 20, "seed": 0, "method": "lbfgs"} | defaults
    assert "an undirected graph: 34 nodes, 78 edges" in fit.summary()
    assert f"2 types, log-likelihood -161.45, reached by {fit.starts_at_best} of 20 starts" in fit.summary()


def test_rehearsals_run():
    assert all(local.run(job, 1).converged for job in IdtmJob.rehearsals())


@pytest.mark.parametrize("seed", range(3))
def test_the_race_reaches_the_karate_clubs_best_known_likelihood_at_four_types(seed):
    assert lacis.fit_idtm(nx.karate_club_graph(), 4, seed=seed).log_likelihood == pytest.approx(-104.87, abs=0.02)


def test_the_race_ends_once_starts_agree_and_goes_on_while_they_do_not():
    clear = lacis.fit_idtm(reference.graph(np.kron(np.eye(3), np.ones((30, 30))) > 0, directed=False), 3)
    assert clear.log_likelihood > -0.1
    assert 6 <= clear.starts_at_best <= len(clear.start_log_likelihoods) < 20
    rugged = lacis.fit_idtm(nx.gnp_random_graph(60, 0.2, seed=1), 6)
    assert len(rugged.start_log_likelihoods) > 64


def test_moves_free_a_fit_that_joins_two_cliques_and_divides_a_third():
    x = np.kron(np.eye(4), np.ones((10, 10))) > 0
    observed = observe(reference.graph(x, directed=False), None)
    groups = np.repeat([0, 1, 2, 3], [20, 10, 5, 5])
    stuck = lbfgs.advance(Hill(observed), Climb(0.999 * np.eye(4)[groups].T + 0.00025, 0.01 + 0.9 * np.eye(4)), 1000)
    moved = race._moved(search.Search(observed, 4, 0, effort.LBFGS, print, print), stuck, 8, 0)
    assert stuck.converged
    assert stuck.value < -100
    assert moved.value > -1


@both_ways
def test_a_bipartite_graph_is_fitted_between_its_sides_alone(directed):
    x, z, a = reference.planted(100, 2, 0, directed=directed)
    fit = lacis.fit_idtm(reference.graph(x, directed=directed, first_side=40), 2)
    value = reference.log_likelihood(x, fit.memberships, fit.connectivity, directed=directed, first_side=40)
    assert fit.log_likelihood == pytest.approx(value)
    assert np.abs(reference.probabilities(fit) - z @ a @ z.T)[:40, 40:].mean() < 0.08
    assert fit.nodes.side.tolist() == [1] * 40 + [2] * 60
    assert "bipartite graph: 40 + 60 nodes" in fit.summary()


@both_ways
def test_the_series_leads_to_the_same_fit_and_bounds_its_error(monkeypatch, directed):
    graph = lacis.simulate_idtm(1500, 3, degree=40, directed=directed).graph
    exact = lacis.fit_idtm(graph, 3, starts=1)
    monkeypatch.setattr(likelihood, "_ALWAYS_EXACT", 0)
    monkeypatch.setattr(likelihood, "heavy_pairs", lambda _: 50_000)
    monkeypatch.setattr(likelihood, "_REPORTED_EXACTLY", 0)
    fit = lacis.fit_idtm(graph, 3, starts=1)
    x = np.zeros((1500, 1500), bool)
    x[graph.sources, graph.targets] = True
    value = reference.log_likelihood(x if directed else x | x.T, fit.memberships, fit.connectivity, directed=directed)
    assert exact.log_likelihood_error == 0 < fit.log_likelihood - value <= fit.log_likelihood_error
    assert value == pytest.approx(exact.log_likelihood, rel=2e-4)
    assert "two-term series" in fit.methods()
    assert "series" not in exact.methods()
