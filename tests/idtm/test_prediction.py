import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import lacis
from lacis import wire
from lacis.idtm import prediction
from lacis.idtm.query import IdtmPrediction, IdtmQuery, answer
from lacis.idtm.result import to_gaps
from tests.idtm import reference

both_ways = pytest.mark.parametrize("directed", [True, False])
both_shapes = pytest.mark.parametrize("first_side", [0, 25])


@pytest.fixture(scope="module")
def club():
    return lacis.fit_idtm(nx.relabel_nodes(nx.karate_club_graph(), "m{}".format), 4)


@pytest.mark.parametrize("types", [None, 3])
def test_predictions_of_unobserved_pairs_are_calibrated_and_near_the_truth(types):
    x, z, a = reference.planted(200, 3, 0, directed=True)
    hidden = np.argwhere((np.random.default_rng(0).random(x.shape) < 0.2) & reference.possible(200))
    p, seen = lacis.fit_idtm(x, types, unobserved=hidden).predict(hidden), x[*hidden.T]
    assert np.abs(np.bincount((5 * p).astype(int), seen - p)).sum() / len(p) < 0.02
    assert np.abs(p - (z @ a @ z.T)[*hidden.T]).mean() < 0.05


def test_no_possible_pair_is_ruled_out(club):
    pairs = [(i, j) for i in club.memberships.index for j in club.memberships.index if i != j]
    assert reference.probabilities(club).min() < 1e-6 < 1e-4 < club.predict(pairs).min()
    assert club.predict([("m3", "m3")]) == 0


@both_ways
@both_shapes
@pytest.mark.parametrize("count", [1, 30, 10_000])
def test_missing_links_are_those_of_brute_force(monkeypatch, count, first_side, directed):
    monkeypatch.setattr(prediction, "_ROWS", 4)
    monkeypatch.setattr(prediction, "_COLUMNS", 7)
    x = reference.planted(60, 3, 0, directed=directed)[0]
    fit = lacis.fit_idtm(reference.graph(x, directed=directed, first_side=first_side), [2, 3], starts=1)
    blank = ~x & reference.possible(60, first_side)
    p = np.mean([each.memberships @ each.connectivity @ each.memberships.T for each in fit.record.smoothed], axis=0)
    links = fit.missing_links(count)
    np.testing.assert_allclose(links.probability, np.sort(p[blank if directed else np.triu(blank)])[::-1][:count])
    np.testing.assert_allclose(links.probability, fit.predict(links))
    assert blank[links.source, links.target].all()
    assert (fit.predict([(0, 1)]) == 0) == bool(first_side)


@both_ways
@both_shapes
def test_a_node_left_out_is_placed_where_it_would_have_been_fitted(first_side, directed):
    x = reference.planted(150, 2, 0, directed=directed)[0] & reference.possible(150, first_side)
    whole, rest = (
        lacis.fit_idtm(reference.graph(part, directed=directed, first_side=first_side), 2, init=start, starts=1)
        for z, a in [reference.planted(150, 2, 0, directed=directed)[1:]]
        for part, start in ((x, (z, a)), (x[:-1, :-1], (z[:-1], a)))
    )
    placed = rest.place({"new": np.flatnonzero(x[-1])}, {"new": np.flatnonzero(x[:, -1])})
    np.testing.assert_allclose(placed.loc["new"], whole.memberships.iloc[-1], atol=0.03)


def test_queries_get_the_views_answers_through_the_wire(club):
    def ask(**fields):
        query = wire.from_bytes(IdtmQuery, wire.to_bytes(IdtmQuery.checked(fields)))
        return wire.from_bytes(IdtmPrediction, wire.to_bytes(answer(club.record, query)))

    assert ask(sources=["m0"], targets=["m9"]).probabilities == club.predict([("m0", "m9")])
    links, table = ask(missing_links=3), club.missing_links(3)
    assert (links.sources, links.targets) == (tuple(table.source), tuple(table.target))
    placed = ask(new_nodes=[{"targets": ["m0", "m1"]}, {}]).memberships
    np.testing.assert_array_equal(placed, club.place({"a": ["m0", "m1"], "b": []}))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "sources: give exactly one of"),
        ({"missing_links": 1, "new_nodes": [{}]}, "sources: give exactly one of"),
        ({"sources": ["m0"]}, "targets: there are 0 targets for 1 sources"),
        ({"sources": ["m0"], "targets": ["x"]}, "targets: the graph has no node called 'x'"),
        ({"new_nodes": [{"sources": ["x"]}]}, "new_nodes: the graph has no node called 'x'"),
        ({"missing_links": 100_001}, "missing_links: input should be less than or equal to 100000"),
    ],
)
def test_a_bad_query_names_the_field_and_the_cause(club, fields, message):
    with pytest.raises(lacis.InputError, match=message):
        answer(club.record, IdtmQuery.checked(fields))


def test_a_loaded_result_predicts_without_the_engine(club, tmp_path):
    code = "import lacis, sys; print(lacis.load(sys.argv[1]).predict([('m0', 'm9')])[0], 'numba' in sys.modules)"
    said = subprocess.check_output([sys.executable, "-c", code, club.save(tmp_path / "club")], text=True)
    assert said.split() == [str(club.predict([("m0", "m9")])[0]), "False"]


def test_pairs_can_come_from_a_file(club, tmp_path):
    (tmp_path / "pairs.csv").write_text("source,target\nm0,m1\nm2,m9\n")
    np.testing.assert_array_equal(club.predict(tmp_path / "pairs.csv"), club.predict([("m0", "m1"), ("m2", "m9")]))
    fit = lacis.fit_idtm(club.edges, 1, unobserved=tmp_path / "pairs.csv")
    assert (fit.record.edges, fit.record.unobserved) == (76, 2)


@pytest.mark.parametrize(("keys", "size"), [([], 0), ([1, 256], 2), ([1, 257], 4), ([5, 2**20], 8), ([5, 2**40], 16)])
def test_edges_are_packed_narrowly_and_exactly(club, keys, size):
    gaps = to_gaps(np.array(keys, np.int64))
    assert len(gaps) == size
    assert club.record.model_copy(update={"edges": len(keys), "edge_gaps": gaps}).edge_keys().tolist() == keys


def test_typical_and_mixed_nodes_are_the_extremes_of_each_type(club):
    z, mixing = club.memberships, 1 / (club.memberships**2).sum(axis=1)
    assert club.assignment.tolist() == z.idxmax(axis=1).tolist()
    np.testing.assert_allclose(club.typical_nodes(1).membership, z.max(), atol=1e-3)
    assert club.mixed_nodes(1).node.tolist() == mixing.groupby(club.assignment).idxmax().tolist()


def test_the_summary_says_when_types_track_degree():
    hubs, cliques = lacis.fit_idtm(nx.karate_club_graph(), 2), lacis.fit_idtm(nx.connected_caveman_graph(2, 9), 2)
    assert hubs.degree_share == pytest.approx(hubs.memberships[1].corr(hubs.nodes.degree) ** 2)
    assert "mainly track degree" in hubs.summary()
    assert "degree" not in cliques.summary()


def test_graphml_holds_the_graph_and_the_fit_and_overwrites_nothing(tmp_path):
    graph = nx.DiGraph([("<a>", "b & é"), ("b & é", "c"), ("c", "<a>")])
    graph.add_node("alone")
    fit = lacis.fit_idtm(graph, 2, starts=2)
    back = nx.read_graphml(fit.to_graphml(tmp_path / "fit.graphml"))
    assert (set(back), set(back.edges)) == (set(graph), set(graph.edges))
    assert dict(back.nodes(data="type_2")) == fit.memberships[2].to_dict()
    assert back.edges["c", "<a>"]["probability"] == pytest.approx(fit.predict([("c", "<a>")])[0], rel=1e-12)
    with pytest.raises(lacis.InputError, match="exists already"):
        fit.to_graphml(tmp_path / "fit.graphml")
