import numpy as np
import pytest

from lacis.data.graph import Graph
from lacis.data.survey import Survey
from lacis.errors import InputError


@pytest.mark.parametrize(
    ("listed", "directed", "kept"),
    [
        ([(2, 1), (0, 1), (0, 1), (1, 1)], False, [(0, 1), (1, 2)]),
        ([(0, 1), (1, 0), (1, 2), (2, 1)], False, [(0, 1), (1, 2)]),
        ([(2, 1), (0, 1), (1, 0)], True, [(0, 1), (1, 0), (2, 1)]),
    ],
)
def test_a_bare_list_is_simplified_and_given_a_direction(listed, directed, kept):
    sources, targets = zip(*listed, strict=True)
    graph = Graph.checked({"nodes": {"count": 3}, "sources": sources, "targets": targets})
    assert (graph.directed, list(zip(graph.sources, graph.targets, strict=True))) == (directed, kept)


@pytest.mark.parametrize("directed", [False, True])
def test_a_long_list_keeps_each_edge_once(directed):
    ends = np.random.default_rng(0).integers(0, 300, (100_000, 2))
    graph = Graph.checked({"nodes": {"count": 300}, "sources": ends[:, 0], "targets": ends[:, 1], "directed": directed})
    expected = sorted({(a, b) if directed or a < b else (b, a) for a, b in ends.tolist() if a != b})
    assert list(zip(graph.sources.tolist(), graph.targets.tolist(), strict=True)) == expected


@pytest.mark.parametrize(("returned", "directed"), [(0, False), (1, True), (5000, True), (None, False)])
def test_a_long_list_is_directed_if_only_some_pairs_go_both_ways(returned, directed):
    pairs = np.transpose(np.triu_indices(400, 1))
    ends = np.concatenate([pairs[::-1], pairs[20:][:returned, ::-1], pairs[: 20 * (returned is None), ::-1]])
    graph = Graph.checked({"nodes": {"count": 400}, "sources": ends[:, 0], "targets": ends[:, 1]})
    assert graph.directed == directed
    assert np.array_equal(np.c_[graph.sources, graph.targets], np.unique(ends, axis=0) if directed else pairs)


def test_an_edge_within_a_side_is_refused():
    with pytest.raises(InputError, match=r"first_side: .*0 and 1"):
        Graph.checked({"nodes": {"count": 3}, "sources": [0, 0], "targets": [2, 1], "first_side": 2})


def test_covariates_must_match_their_names_and_get_columns():
    fields = {"species": ["a"], "values": [[0], [1]], "covariates": [[1.0], [np.nan]]}
    with pytest.raises(InputError, match="covariates: must have 2 rows"):
        Survey.checked(fields)
    assert Survey.checked({**fields, "covariate_names": ["heat"]}).columns.covariates[0].column == "heat"


def test_an_edge_to_no_node_is_refused():
    with pytest.raises(InputError, match="targets: node numbers must lie between 0 and 1"):
        Graph.checked({"nodes": {"count": 2}, "sources": [0], "targets": [2]})


def test_transitions_cross_neither_sites_nor_gaps():
    survey = Survey.checked({"species": ["a"], "values": [[0]] * 5, "sites": list("xxxyy"), "times": [2, 1, 4, 5, 6]})
    assert [rows.tolist() for rows in survey.transitions()] == [[1, 3], [0, 4]]


@pytest.mark.parametrize("count", [2**15, 2**15 + 1, 2**31 - 1])
def test_the_highest_node_numbers_survive(count):
    graph = Graph.checked({"nodes": {"count": count}, "sources": [count - 1, 1], "targets": [count - 2, 0]})
    assert (graph.sources.tolist(), graph.targets.tolist()) == ([0, count - 2], [1, count - 1])
