import numpy as np
import pytest
from scipy.optimize import linprog

import lacis
from lacis.idtm import identify
from lacis.idtm.identify import identifiable, in_order
from tests.idtm import reference

both_ways = pytest.mark.parametrize("directed", [True, False])


def disguised(z, a, rng):
    """Return the same P from impurer nodes, with the types shuffled."""
    h = (0.85 * np.eye(len(a)) + 0.15 * rng.dirichlet([1] * len(a), len(a)))[:, rng.permutation(len(a))]
    return h.T @ z, np.linalg.inv(h) @ a @ np.linalg.inv(h).T


def parameters(nodes, types, rng, directed):
    a = rng.uniform(0.2, 0.3, (types, types)) + 0.3 * np.eye(types)
    return rng.dirichlet([0.3] * types, nodes).T.copy(), a if directed else (a + a.T) / 2


@both_ways
@pytest.mark.parametrize(("nodes", "types"), [(50, 2), (200, 3), (300, 6), (3000, 4)])
def test_two_versions_of_one_p_agree(nodes, types, directed):
    rng = np.random.default_rng(nodes)
    z, a = parameters(nodes, types, rng, directed)
    one, other = (in_order(*identifiable(*disguised(z, a, rng), directed=directed)) for _ in range(2))
    for mine, theirs in zip(one, other, strict=True):
        np.testing.assert_allclose(mine, theirs, atol=3e-4)
    np.testing.assert_allclose(one[0].T @ one[1] @ one[0][:, :50], z.T @ a @ z[:, :50], atol=1e-6)
    assert (one[0] ** 2).sum() >= (z**2).sum()


def test_purity_stops_where_a_probability_reaches_one():
    activity = np.r_[0, np.full(50, 0.05), 1]
    z, a = identifiable(np.array([activity, 1 - activity]), np.array([[0.25, 1e-9], [1e-9, 1e-9]]), directed=False)
    np.testing.assert_allclose(z[0], activity / 2, atol=1e-4)
    np.testing.assert_allclose(a, [[1, 0], [0, 0]], atol=3e-4)


def test_with_very_many_types_each_is_absent_from_some_node(monkeypatch):
    monkeypatch.setattr(identify, "MOST_PURIFIED", 2)
    rng = np.random.default_rng(0)
    z, a = disguised(*parameters(40, 3, rng, True), rng)
    new_z, new_a = identifiable(z, a, directed=True)
    np.testing.assert_allclose(new_z.min(axis=1), 0, atol=1e-12)
    np.testing.assert_allclose(new_z.T @ new_a @ new_z, z.T @ a @ z)


@pytest.mark.parametrize("seed", range(5))
def test_a_step_solves_its_linear_program(seed):
    rng = np.random.default_rng(seed)
    z, a, slope = rng.dirichlet([1] * 4, 30).T.copy(), rng.random((4, 4)) ** 2, rng.normal(size=(4, 4))
    units = np.eye(16).reshape(16, 4, 4)
    z_rows = np.array([(d.T @ z).ravel() for d in units]).T
    a_rows = np.array([(d @ a + a @ d.T).ravel() for d in units]).T
    solved = linprog(
        -slope.ravel(),
        A_ub=np.r_[-z_rows, a_rows, -a_rows],
        b_ub=np.r_[z.ravel(), a.ravel(), 1 - a.ravel()],
        A_eq=units.sum(axis=2).T,
        b_eq=np.zeros(4),
        bounds=[(None, None) if diagonal else (-0.1, 0.1) for diagonal in np.eye(4).ravel()],
    )
    done, step = identify._best_step(z, a, slope, 0.1)
    assert done
    np.testing.assert_allclose(step.ravel(), solved.x, atol=1e-6)


def test_fits_from_different_seeds_agree():
    x = reference.planted(150, 3, 0, directed=True)[0]
    one, other = (lacis.fit_idtm(x, 3, starts=4, seed=seed) for seed in (0, 1))
    np.testing.assert_allclose(one.memberships, other.memberships, atol=0.01)
    np.testing.assert_allclose(one.connectivity, other.connectivity, atol=0.01)


@pytest.mark.slow
@both_ways
def test_intervals_cover_the_truth(directed):
    covered, widths = {"memberships": [], "connectivity": []}, []
    for seed in range(8):
        drawn = lacis.simulate_idtm(200, 3, directed=directed, seed=seed)
        z, a = identifiable(
            drawn.memberships.to_numpy().T.copy(), drawn.connectivity.to_numpy().copy(), directed=directed
        )
        fit = lacis.fit_idtm(drawn.graph, 3, directed=directed, starts=2, standard_errors=True)
        order = np.corrcoef(fit.memberships.T, z)[:3, 3:].argmax(axis=1)
        for name, truth in (("memberships", z[order].T), ("connectivity", a[np.ix_(order, order)])):
            table = fit.intervals()[name]
            covered[name].append(((table.low <= truth.ravel() + 1e-6) & (truth.ravel() <= table.high + 1e-6)).mean())
            widths.append(np.linalg.norm(table.error) / np.linalg.norm(table.estimate - truth.ravel()))
    assert min(np.mean(covered["memberships"]), np.mean(covered["connectivity"])) > 0.93
    assert 0.8 < np.mean(widths) < 2.5


def test_errors_must_be_asked_for():
    fit = lacis.fit_idtm(reference.planted(20, 2, 0, directed=True)[0], 2, starts=1)
    with pytest.raises(lacis.errors.LacisError, match="fit with standard_errors=True"):
        fit.intervals()


@pytest.mark.parametrize("seed", range(4))
def test_the_two_sides_of_a_community_get_one_type(seed):
    groups = np.tile(np.repeat([0, 1], [12, 8]), 2)
    fit = lacis.fit_idtm(reference.graph(groups[:, None] == groups, directed=False, first_side=20), 2, seed=seed)
    np.testing.assert_allclose(fit.connectivity, np.eye(2), atol=1e-4)
    assert fit.assignment.tolist() == (groups + 1).tolist()
