import numpy as np
import pytest

from lacis.idtm.likelihood import EXACT, FAST, exact_terms, log_likelihood, series_terms
from lacis.idtm.neighbours import diffuse, neighbour_sums
from lacis.idtm.observed import observe
from lacis.idtm.pairs import FLOOR
from lacis.idtm.products import add_product
from lacis.idtm.roots import Objective, from_roots, objective, to_roots
from lacis.idtm.series import error_bound, heavy_nodes
from tests.idtm import reference

both_ways = pytest.mark.parametrize("directed", [True, False])


def observed(x, directed, unobserved=None, first_side=0):
    return observe(reference.graph(x, directed=directed, first_side=first_side), unobserved)


def evaluate(data, z, a, precision=EXACT, heavy=None):
    terms = exact_terms(data) if heavy is None else series_terms(data, np.array(heavy, np.int32))
    dz, da = np.empty(z.T.shape), np.empty(a.shape)
    return log_likelihood(terms, z.T.copy(), a, dz, da, np.empty((2, *dz.shape)), precision), dz.T, da


@both_ways
@pytest.mark.parametrize(("nodes", "types"), [(2, 1), (5, 2), (31, 3), (32, 4), (33, 7), (130, 17)])
def test_the_likelihood_is_that_of_plain_numpy(nodes, types, directed):
    x, z, a = reference.planted(nodes, types, nodes, directed=directed)
    hidden = np.random.default_rng(0).integers(nodes, size=(3 * nodes - 6, 2))  # with edges, loops and repeats
    expected = reference.log_likelihood(x, z, a, directed=directed, unobserved=hidden)
    exact, fast = (evaluate(observed(x, directed, hidden), z, a, precision) for precision in (EXACT, FAST))
    assert exact[0] == pytest.approx(expected, rel=1e-12)
    assert fast[0] == pytest.approx(expected, rel=1e-6)
    for rough, right in zip(fast[1:], exact[1:], strict=True):
        np.testing.assert_allclose(rough, right, atol=1e-5 * np.abs(right).max())


@both_ways
@pytest.mark.parametrize("within", [FLOOR, 1 - FLOOR])
@pytest.mark.parametrize("agrees", [True, False])
def test_probabilities_at_the_boundary_neither_underflow_nor_cancel(within, agrees, directed):
    z, a = np.eye(2)[np.arange(70) // 35], np.array([[within, 1 - within], [1 - within, within]])
    x = ((z @ a @ z.T > 0.5) == agrees) & ~np.eye(70, dtype=bool)
    expected = reference.log_likelihood(x, z, a, directed=directed)
    assert evaluate(observed(x, directed), z, a)[0] == pytest.approx(expected, rel=1e-6)
    value, dz, da = evaluate(observed(x, directed), z, a, FAST)
    assert np.isfinite([value, *dz.ravel(), *da.ravel()]).all()
    assert value == pytest.approx(expected, abs=1e-3 if agrees else -0.2 * expected)


@both_ways
def test_the_gradient_is_that_of_finite_differences(directed):
    x, z, a = reference.planted(37, 3, 0, directed=directed)
    rng = np.random.default_rng(1)
    hidden = rng.integers(37, size=(100, 2))
    _, dz, da = evaluate(observed(x, directed, hidden), z, a)
    for moves_z in (1, 0) * 5:
        step_z, step_a = 1e-6 * moves_z * rng.normal(size=z.shape), 1e-6 * (1 - moves_z) * rng.normal(size=a.shape)
        step_a = step_a if directed else step_a + step_a.T
        up, down = (
            reference.log_likelihood(x, z + sign * step_z, a + sign * step_a, directed=directed, unobserved=hidden)
            for sign in (1, -1)
        )
        assert np.vdot(dz, step_z) + np.vdot(da, step_a) == pytest.approx((up - down) / 2, rel=1e-5)


@both_ways
@pytest.mark.parametrize(("smoothing", "kept"), [(0.0, 1.0), (0.1, 0.8)])
def test_the_gradient_in_the_free_variables_is_that_of_finite_differences(smoothing, kept, directed):
    x, z, a = reference.planted(20, 3, 0, directed=directed)
    point = to_roots((z.T + 0.01) * np.linspace(0.5, 2, 20), a)

    def plain(point):
        squares, a = point[:60].reshape(3, 20).T ** 2, np.sin(point[60:].reshape(3, 3)) ** 2
        z = squares / squares.sum(axis=1, keepdims=True)
        prior = np.log(z).sum() + np.log(a * (1 - a)).sum()
        return reference.log_likelihood(x, z, kept * a, directed=directed) + smoothing * prior

    gradient, scale = np.empty(69), np.empty(69)
    scratch = np.empty((3, 20)), np.empty((3, 3)), np.empty((3, 3, 20))
    value = objective(
        Objective(exact_terms(observed(x, directed), kept), smoothing, 1.0, *scratch), point, gradient, scale
    )
    assert value == pytest.approx(plain(point), rel=1e-6)
    differences = [(plain(point + step) - plain(point - step)) / 2e-6 for step in 1e-6 * np.eye(69)]
    np.testing.assert_allclose(gradient, differences, atol=1e-3)
    assert (scale > 0).all()


@both_ways
@pytest.mark.parametrize(("nodes", "first_side"), [(2, 1), (70, 1), (70, 30), (70, 32), (70, 69), (130, 67)])
def test_pairs_within_a_side_do_not_count(nodes, first_side, directed):
    x, z, a = reference.planted(nodes, 3, 0, directed=directed)
    hidden = np.random.default_rng(0).integers(nodes, size=(nodes - 2, 2))
    expected = reference.log_likelihood(x, z, a, directed=directed, unobserved=hidden, first_side=first_side)
    assert evaluate(observed(x, directed, hidden, first_side), z, a)[0] == pytest.approx(expected, rel=1e-12)


@both_ways
@pytest.mark.parametrize("first_side", [0, 25])
@pytest.mark.parametrize("types", [3, 11])
@pytest.mark.parametrize("heavy", [[], [3, 4, 9], [40, 41], range(0, 70, 2), range(70)])
def test_the_series_and_its_gradients_are_those_of_plain_numpy(heavy, types, first_side, directed):
    x, z, a = reference.planted(70, types, 0, directed=directed)
    hidden = np.random.default_rng(0).integers(70, size=(200, 2))
    counted, is_heavy, p = reference.possible(70, first_side), np.isin(range(70), heavy), z @ a @ z.T
    counted[*hidden.T] = False
    weights, exact = (counted if directed else (counted & counted.T) / 2), np.outer(is_heavy, is_heavy)
    terms = np.select([x, exact], [np.log(p), np.log1p(-p)], -p - p * p / 2)
    r = weights * np.select([x, exact], [1 / p, -1 / (1 - p)], -1 - p)
    data = observed(x, directed, hidden, first_side)
    value, dz, da = evaluate(data, z, a, heavy=heavy)
    assert value == pytest.approx((weights * terms).sum(), rel=1e-6)
    np.testing.assert_allclose(dz, r @ z @ a.T + r.T @ z @ a, atol=1e-3)
    np.testing.assert_allclose(da, z.T @ r @ z, atol=1e-2)
    assert -1e-3 < value - evaluate(data, z, a)[0] <= error_bound(data, z.T, a, np.array(heavy, np.int32))


def test_a_few_heavy_nodes_carry_most_of_the_series_error():
    rng = np.random.default_rng(0)
    activity = np.minimum(0.01 * (1 + rng.pareto(1.2, 1500)), 1)
    z, a = np.c_[activity, 1 - activity], np.array([[0.99, 1e-6], [1e-6, 1e-6]])
    data = observed(rng.random((1500, 1500)) < z @ a @ z.T, True)
    heavy, exact = heavy_nodes(z.T, a, 100), evaluate(data, z, a)[0]
    np.testing.assert_array_equal(heavy, np.sort(np.argsort(-activity)[:100]))
    with_heavy, without = (evaluate(data, z, a, heavy=chosen)[0] - exact for chosen in (heavy, []))
    assert 0 < with_heavy < min(without / 10, 1e-4 * -exact)


@pytest.mark.parametrize("rows", [1, 8, 11])
def test_sums_along_edges_are_those_of_plain_numpy(rows):
    x, rng = reference.planted(30, 2, 0, directed=True)[0], np.random.default_rng(0)
    data, values, weights = observed(x, True), rng.random((rows, 30)), rng.uniform(5, 9, 30)
    np.testing.assert_allclose(neighbour_sums(data, values), np.r_[values @ x.T, values @ x], rtol=1e-5)
    expected = values @ np.linalg.matrix_power((1.0 * x + x.T) / weights, 3)
    diffuse(data, values, weights, 3)
    np.testing.assert_allclose(values, expected, rtol=1e-5)


@pytest.mark.parametrize("span", [(0, 5), (3, 35), (0, 64), (7, 50), (2, 100)])
def test_a_product_is_added_once_to_each_column_of_its_span(span):
    rng, inside = np.random.default_rng(0), slice(*span)
    out, matrix, x = rng.random((3, 100)), rng.random((3, 4)), rng.random((4, 100))
    expected = out.copy()
    expected[:, inside] += matrix @ x[:, inside]
    add_product(out, matrix, x, span)
    assert out == pytest.approx(expected)


def test_any_angle_gives_its_squared_sine():
    x, z, a = np.r_[np.ones(8), np.linspace(-20, 20, 62), 1e-4, np.pi], np.empty((8, 1)), np.empty((8, 8))
    from_roots(x, z, a)
    assert a.ravel() == pytest.approx(1e-9 + (1 - 2e-9) * np.sin(x[8:]) ** 2, rel=1e-12)
