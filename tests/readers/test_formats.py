import gzip

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from lacis.errors import InputError
from tests.readers.reading import edges, graph_of

WRITERS = {
    "g.gml": nx.write_gml,
    "g.graphml": nx.write_graphml,
    "g.net": nx.write_pajek,
    "matrix.csv": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path),
    "matrix.tsv": lambda graph, path: nx.to_pandas_adjacency(graph).iloc[:, ::-1].to_csv(path, sep="\t"),
    "r.txt": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path, sep=" ", index_label=False),
    "matrix.xlsx": lambda graph, path: nx.to_pandas_adjacency(graph).to_excel(path),
}


def same(graph, truth):
    pair = tuple if truth.is_directed() else frozenset
    assert (graph.directed, sorted(graph.nodes.names)) == (truth.is_directed(), sorted(truth))
    assert set(map(pair, edges(graph))) == set(map(pair, truth.edges()))


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("zipped", [False, True])
def test_every_format_gives_the_graph_that_was_written(tmp_path, file, name, directed, zipped):
    truth = nx.gnp_random_graph(7, 0.4, seed=1, directed=directed)
    truth = nx.relabel_nodes(truth, dict(enumerate(["007", "NA", "1e3", "red fox", "Zoë", "a,b", "x"])))
    truth.add_node("alone")
    WRITERS[name](truth, path := tmp_path / name)
    same(graph_of(file(gzip.compress(path.read_bytes()), f"{name}.gz") if zipped else path), truth)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("form", [np.array, sparse.coo_array, None])
def test_a_matrix_without_names_counts_from_one(tmp_path, directed, form):
    truth = nx.relabel_nodes(nx.gnp_random_graph(8, 0.3, seed=2, directed=directed), lambda node: str(node + 1))
    matrix, path = nx.to_numpy_array(truth), tmp_path / "g.txt"
    with path.open("wb") as stream:
        io.mmwrite(stream, form(matrix)) if form else np.savetxt(stream, matrix)
    same(graph_of(path), truth)


@pytest.mark.parametrize(
    "content",
    [
        "name,a,b,c\na,0,1,0\nb,1,0,2\nc,0,2,0\n",
        "a,b,c\n0,1,0\n1,0,1\n0,1,0\n",
        "a,0,1,0\nb,1,0,1\nc,0,1,0\n",
        "A web\n\n;a;b;c\na;-;;\nb;0,5;-;\nc;0;1;-\n",
        ",a,b,c\na,,1,\nb,1,,1\nc,,1,\n",
        ",a,b,c\na,FALSE,TRUE,FALSE\nb,TRUE,FALSE,TRUE\nc,FALSE,TRUE,FALSE\n",
        '*Vertices 3\n1 "a"\n2 b\n3 "c" 0.1 0.2\n*Arcs\n*Edgeslist\n2 1 3\n',
        "% a project\n*partition p\n*vertices 3\n1\n1\n2\n*network n\n*vertices 3\n1 a\n2 b\n3 c\n*matrix\n0 1 0\n"
        "1 0 1\n0 1 0\n*vector v\n*vertices 3\n1\n2\n3\n",
        'graph [ node [ id 5 label "a" ] node [ id 6 label "b" ] node [ id 7 label "c" ]\n'
        "edge [ source 5 target 6 ] edge [ source 6 target 5 ] edge [ source 6 target 7 ] ]",
    ],
)
def test_a_path_of_three_nodes_in_many_hands(file, content):
    same(graph_of(file(content)), nx.path_graph("abc"))


def test_numbers_may_name_the_rows_of_a_matrix(file):
    same(graph_of(file('"","X1","X2","X3"\n"1",0,1,0\n"2",1,0,1\n"3",0,1,0\n')), nx.path_graph("123"))
    same(graph_of(file("id,4,7,9\n4,0,1,0\n7,1,0,1\n9,0,1,0\n")), nx.path_graph("479"))


def test_listed_nodes_reorder_a_named_matrix(file):
    graph = graph_of(file(",a,b,c\na,0,1,0\nb,0,0,1\nc,0,0,0\n"), nodes=list("cbad"))
    assert (graph.nodes.names, edges(graph)) == (tuple("cbad"), {("a", "b"), ("b", "c")})


def test_edges_sorted_by_a_numbered_target_are_no_matrix(file):
    rows = [(f"u{user}", str(item)) for item in range(3) for user in range(70)]
    assert edges(graph_of(file("".join(f"{u},{i},1\n" for u, i in rows)), directed=True)) == set(rows)


def test_pajek_edges_go_both_ways_among_arcs(file):
    graph = graph_of(file("*Vertices 3\n1 a\n2 a\n*Arcs\n1 2 0.5\n3 1 0\n*Edges\n2 3\n"))
    assert edges(graph) == {("a (1)", "a (2)"), ("a (2)", "3"), ("3", "a (2)")}


def test_every_way_to_two_sides_agrees(file):
    frame = pd.DataFrame([[1, 0, 2], [0, 1, 0]], ["y", "z"], ["a", "b", "c"])
    pairs = [("y", "a"), ("y", "c"), ("z", "b")]
    marked = nx.Graph(pairs)
    nx.set_node_attributes(marked, {node: int(node < "y") for node in marked}, "bipartite")
    graphs = [
        graph_of(frame),
        graph_of(marked),
        graph_of(file(frame.to_csv()), matrix=True),
        graph_of(file(frame.clip(upper=1).to_csv())),
        graph_of(frame.to_numpy(), bipartite=True, nodes=list("yzabc")),
        graph_of(sparse.csr_array(frame.to_numpy()), bipartite=True, nodes=list("yzabc")),
        graph_of(pd.DataFrame(pairs), bipartite=True),
        graph_of(file("*Vertices 5 2\n1 y\n2 z\n3 a\n4 b\n5 c\n*Edges\n1 3\n1 5\n2 4\n")),
    ]
    assert [(graph.first_side, graph.directed, edges(graph)) for graph in graphs] == [(2, False, set(pairs))] * 8
    plain = graph_of(pd.DataFrame(pairs))
    assert (plain.first_side, "--bipartite" in " ".join(plain.notes)) == (0, True)


def test_two_sides_may_share_a_name(file):
    graph = graph_of(file("user,item\n1,1\n2,1\n"), bipartite=True)
    assert edges(graph) == {("user 1", "item 1"), ("user 2", "item 1")}


def test_a_workbook_gives_its_one_table_or_asks(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "g.xlsx") as book:
        pd.DataFrame({"About": ["A web"]}).to_excel(book, sheet_name="notes")
        pd.DataFrame({"from": ["007", 8], "to": ["NA", "007"]}).to_excel(book, sheet_name="web", startrow=2, startcol=1)
    assert edges(graph_of(path, directed=True)) == {("007", "NA"), ("8", "007")}
    with pytest.raises(InputError, match=r"'notes', 'web'.*--sheet"):
        graph_of(path, sheet="other")


@pytest.mark.parametrize("last", ["7", "007", "x" * 8, "y" * 70, '"a, b and a long way more"', "9" * 12])
def test_a_file_of_many_parts_loses_no_name(file, monkeypatch, last):
    monkeypatch.setattr("lacis.readers.packed._LEAST_PART", 64)
    monkeypatch.setattr("lacis.readers.packed._BLOCK", 128)
    pairs = [(str(a), str(a + b)) for a, b in np.random.default_rng(0).integers(1, 99, (300, 2))]
    text = "".join(f"{a},{b}\r\n" for a, b in [*pairs, ("0", last)])
    assert edges(graph_of(file(text), directed=True)) == {*pairs, ("0", last.strip('"'))}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("g.gml", "graph [ node [ id 1 ", "as GML"),
        ("g.graphml", "<graphml><graph>", "as GraphML"),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n", "as MatrixMarket"),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n999999999 999999999 1\n1 2\n", "more than"),
        ("g.net", "*Vertices 2\n*Edges\n1 3\n", "line 3.*from 1 to 2"),
        ("g.net", "*Vertices 2\n*Edges\n1 2\n*Vertices 2\n", "line 4.*second network"),
        ("g.csv.gz", "a,b\n", "gzip"),
        ("g.xlsx", "a,b\n", "workbook"),
    ],
)
def test_a_damaged_file_is_refused(file, name, content, cause):
    with pytest.raises(InputError, match=cause):
        graph_of(file(content, name))


@pytest.mark.parametrize(("separator", "ending"), [(",", "\n"), ("\t", "\r\n"), (" ", "\n")])
@pytest.mark.parametrize("last", ["0", "99999999", "100000000", "01", "-1", "1.0"])
def test_bare_numbers_of_every_length_are_read_as_written(file, monkeypatch, separator, ending, last):
    monkeypatch.setattr("lacis.readers.packed._BLOCK", 64)
    numbers = np.random.default_rng(0).integers(1, 10 ** np.arange(1, 9).repeat(20))
    rows = [(str(a), str(b), str(b % 3)) for a, b in zip(numbers, numbers[::-1], strict=True)] + [(last, "5", "1")]
    graph = graph_of(file(ending.join(map(separator.join, rows))), directed=True)
    assert edges(graph) == {(a, b) for a, b, weight in rows if weight != "0" and a != b}
