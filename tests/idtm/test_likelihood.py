import numpy as np
import pytest

from lacis.idtm.likelihood import EXACT, FAST, log_likelihood
from lacis.idtm.observed import observe
from lacis.idtm.pairs import FLOOR
from lacis.idtm.request import idtm_job
from lacis.idtm.roots import objective, to_roots
from tests.idtm import reference

both_ways = pytest.mark.parametrize("directed", [True, False])


def observed(x, directed, unobserved=None):
    job = idtm_job(x, types=1, directed=directed, unobserved=unobserved)
    return observe(job.graph, job.unobserved)


def evaluate(data, z, a, precision=EXACT):
    dz, da = np.empty(z.T.shape), np.empty(a.shape)
    return log_likelihood(data, z.T.copy(), a, dz, da, precision), dz.T, da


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
def test_the_gradient_in_the_free_variables_is_that_of_finite_differences(directed):
    x, z, a = reference.planted(20, 3, 0, directed=directed)
    point = to_roots(z.T * np.linspace(0.5, 2, 20), a)

    def plain(point):
        squares, a = point[:60].reshape(3, 20).T ** 2, np.sin(point[60:].reshape(3, 3)) ** 2
        return reference.log_likelihood(x, squares / squares.sum(axis=1, keepdims=True), a, directed=directed)

    gradient, scale = np.empty(69), np.empty(69)
    value = objective(observed(x, directed), point, np.empty((3, 20)), np.empty((3, 3)), gradient, scale)
    assert value == pytest.approx(plain(point), rel=1e-6)
    differences = [(plain(point + step) - plain(point - step)) / 2e-6 for step in 1e-6 * np.eye(69)]
    np.testing.assert_allclose(gradient, differences, atol=1e-3)
    assert (scale > 0).all()
