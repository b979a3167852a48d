from collections import Counter
from itertools import product

import numpy as np
import pytest

from lacis import InputError, simulate_ldbn
from lacis.ldbn.simulate import draw_parents

COSTS = np.array([[0.5, 1.0], [np.inf, 0.2], [1.5, -0.3]])


def weights(cap, needs):
    sets = (tuple((i, label) for i, label in enumerate(row) if label >= 0) for row in product((-1, 0, 1), repeat=3))
    return {
        parents: np.exp(-sum(COSTS[parent] for parent in parents))
        for parents in sets
        if len(parents) <= cap and needs in (None, *dict(parents).values())
    }


@pytest.mark.parametrize("needs", [None, 0])
def test_parents_are_drawn_from_the_truncated_prior(needs):
    random, expected = np.random.default_rng(0), weights(2, needs)
    drawn = Counter(draw_parents(np.exp(-COSTS), 2, needs, random) for _ in range(3000))
    assert all(expected[parents] > 0 for parents in drawn)
    for parents, weight in expected.items():
        assert drawn[parents] / 3000 == pytest.approx(weight / sum(expected.values()), abs=0.025)


def test_the_web_obeys_the_levels_and_the_cap():
    truth = simulate_ldbn(40, sites=2, times=10, max_parents=3)
    feeding = truth.edges[truth.edges.label == "+"]
    assert (feeding.source.map(truth.levels) < feeding.target.map(truth.levels)).all()
    assert set(feeding.target) == set(truth.levels.index[truth.levels > 1])
    assert truth.edges.target.value_counts().max() == 3
    assert truth.series.shape == (20, 43)
    assert truth.series.protected[:10].tolist() == [0] * 4 + [1] * 6
    assert list(truth.tables()) == ["series", "levels", "edges"]


def test_a_seed_fixes_the_survey():
    assert simulate_ldbn(seed=1).series.equals(simulate_ldbn(seed=1).series)
    assert not simulate_ldbn(seed=1).series.equals(simulate_ldbn(seed=2).series)


def test_a_web_with_no_edges_colonises_at_its_rate():
    truth = simulate_ldbn(2, times=4000, trophic_levels=1, beta_other=0, protected_share=0, epsilon=0.4, mu=0.5)
    states = truth.series.s1.to_numpy()
    assert truth.edges.empty
    assert [states[1:][states[:-1] == now].mean() for now in (0, 1)] == pytest.approx([0.2, 0.5], abs=0.04)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"species": 1}, "species: input should be greater than or equal to 2"),
        ({"sites": 10**6}, "times: species x sites x times is 600,000,000, and may be at most 50,000,000"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError) as error:
        simulate_ldbn(**options)
    assert str(error.value) == message
