import numpy as np
import pytest

import lacis
from lacis.idtm import simulate

both_ways = pytest.mark.parametrize("directed", [True, False])


@both_ways
@pytest.mark.parametrize("top", [0.2, 0.9, 1.0])
def test_edges_are_as_frequent_as_their_probabilities(monkeypatch, top, directed):
    monkeypatch.setattr(simulate, "_BATCH", 20_000)
    kinds = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.5, 0.3, 0.2]])
    a = top * np.array([[1, 0.1, 0], [0.7, 0.5, 0.02], [0, 0.3, 0.9]])
    a = a if directed else (a + a.T) / 2
    kind = np.arange(400) % 4
    graph = lacis.simulate_idtm(memberships=kinds[kind], connectivity=a, directed=directed).graph
    counted = ~np.eye(400, dtype=bool) if directed else np.triu(np.ones((400, 400), bool), 1)
    pairs, edges = np.eye(4)[kind].T @ counted @ np.eye(4)[kind], np.zeros((4, 4))
    np.add.at(edges, (kind[graph.sources], kind[graph.targets]), 1)
    p = kinds @ a @ kinds.T
    assert (np.abs(edges - pairs * p) <= 4 * np.sqrt(pairs * p * (1 - p))).all()


@both_ways
def test_a_large_sparse_graph_has_the_degree_asked_for(directed):
    graph = lacis.simulate_idtm(100_000, 4, degree=3, directed=directed).graph
    assert len(graph.sources) * (1 if directed else 2) / 100_000 == pytest.approx(3, rel=0.01)


def test_a_fit_sees_the_direction_and_the_isolated_nodes():
    drawn = lacis.simulate_idtm(50, 2, degree=0.3, directed=True)
    tables, fit = drawn.tables(), lacis.fit_idtm(drawn.graph, 2, starts=1)
    assert list(tables) == ["edges", "memberships", "connectivity"]
    assert tables["edges"].columns.tolist() == ["source", "target"]
    assert (fit.record.directed, fit.record.edges) == (True, len(tables["edges"]))
    assert fit.memberships.index.equals(drawn.memberships.index)


def test_the_seed_decides_the_graph():
    first, again, other = (lacis.simulate_idtm(seed=seed).tables()["edges"] for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"nodes": 2, "types": 3}, "types: 3 types is more than the 2 nodes"),
        ({"nodes": 11, "connectivity": [[0.5]], "degree": 12}, "degree: must be at most 10 with these nodes and types"),
        ({"types": 3, "connectivity": np.eye(2)}, "connectivity: must be 3 x 3, not 2 x 2"),
        ({"connectivity": [[0, 1], [0, 0]]}, "connectivity: must be symmetric, since the graph is undirected"),
        ({"memberships": np.ones((4, 2))}, "memberships: each row must sum to 1, and one sums to 2"),
        (
            {"nodes": 100_000, "connectivity": [[1]]},
            "degree: must be lower: 4,999,950,000 edges are expected, and the limit is 200,000,000",
        ),
    ],
)
def test_bad_input_names_the_field_and_the_cause(options, message):
    with pytest.raises(lacis.InputError) as raised:
        lacis.simulate_idtm(**options)
    assert str(raised.value) == message
