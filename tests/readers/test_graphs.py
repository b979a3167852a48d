import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from lacis.errors import InputError
from tests.readers.reading import edges
from tests.readers.reading import graph_of as read


@pytest.mark.parametrize("form", [np.array, np.asfortranarray, np.ndarray.tolist, sparse.coo_array, lambda x: x > 0])
@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("directed", [None, False, True])
def test_a_matrix_gives_its_entries_above_zero(form, symmetric, directed):
    x = np.random.default_rng(0).poisson(0.4, (12, 12)).astype(float)
    x = x + x.T if symmetric else x
    graph = read(form(x), directed=directed)
    assert graph.directed == (not symmetric if directed is None else directed)
    expected = x * (1 - np.eye(12)) if graph.directed else np.triu(x + x.T, 1)
    assert edges(graph) == set(zip(*np.nonzero(expected), strict=True))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ([[0, 1], [1]], "ragged"),
        ([], "empty"),
        (np.ones((3, 4)), r"square.*\(3, 4\)"),
        ([[0, np.nan], [1, 0]], r"\[0, 1\] is NaN"),
        (sparse.csr_array([[0, 1], [-2, 0]]), r"\[1, 0\] is -2"),
        ([["a", "b"], ["c", "d"]], "real numbers"),
        (None, "must be a path"),
        (pd.DataFrame({"source": ["a", None], "target": ["b", "c"]}), "row 1.*blank"),
        (pd.DataFrame(np.eye(3)), "--matrix"),
    ],
)
def test_bad_objects_are_refused(source, cause):
    with pytest.raises(InputError, match=f"graph: .*({cause})"):
        read(source)


def test_a_matrix_needs_neither_pandas_nor_networkx():
    code = """
import sys
from lacis.readers.graphs import GraphLayout, read_graph
read_graph([[0, 1], [1, 0]], GraphLayout())
assert not {"pandas", "networkx"} & set(sys.modules)"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_networkx_keeps_integers_isolated_nodes_and_direction():
    source = nx.DiGraph([(5, 3)])
    source.add_node(9)
    graph = read(source)
    assert (graph.nodes.names, graph.nodes.integers, graph.directed) == (("5", "3", "9"), True, True)
    assert edges(read(nx.Graph([("a", "b")]), directed=True)) == {("a", "b"), ("b", "a")}
    assert read(graph) is graph


@pytest.mark.parametrize(
    "content",
    [
        "source,target\né,b\nb,c\n",
        "é,b\nb,c",
        "\ufeffSource;Target;Weight\r\né;b;0,5\r\nb;c;2\r\nc;é;0\r\n",
        "# a note\n% another\né\tb\n\n# more\nb\tc\n",
        "é   b 0,5\n b c 1,5 \n",
        "Edges, 2020\n\nsource , target\n e\u0301 , b\n,\nb,c\nsource,target\n",
        ',to,from\n0,"b","é"\n1,c,b\n',
        "node1,node2\ré,b\rb,c\r",
    ],
)
def test_files_as_people_save_them(file, content):
    assert edges(read(file(content), directed=True)) == {("é", "b"), ("b", "c")}


@pytest.mark.parametrize("name", ["007", "NA", "1e3", "+7", "7.0", "-0", "True", "9" * 25])
def test_names_stay_text_wherever_they_are(file, name):
    graph = read(file("source,target\n" + "7,0\n" * 100 + f"{name},7\n"))
    assert set(graph.nodes.names) == {"0", "7", name}
    assert not graph.nodes.integers


def test_a_file_and_its_frame_agree(file):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 40, (200, 2)) * 3, columns=["source", "target"])
    expected = {(str(a), str(b)) for a, b in frame.to_numpy() if a != b}
    graphs = [read(source, directed=True) for source in (frame, frame.astype(str), file(frame.to_csv()))]
    assert all(edges(graph) == expected and graph.nodes.names == graphs[0].nodes.names for graph in graphs)
    assert [graph.nodes.integers for graph in graphs] == [True, False, False]


@pytest.mark.parametrize(
    "content",
    ["b\nid\na\n", "node\nb\nid\na\n", "Our nodes\n\nnode;x\nb;1\nid;1\na;2\n", "group,name\n1,b\n1,id\n2,a\n"],
)
def test_nodes_are_a_list_or_a_column(file, content):
    assert read(file("source,target\na,b\n"), nodes=file(content, "n.csv")).nodes.names == ("b", "id", "a")


def test_a_nodes_file_keeps_a_line_break_in_a_name(file):
    graph = read(file('source,target\n"a\nb",c\n'), nodes=file('node,x\nc,1\n"a\nb",2\n', "n.csv"))
    assert graph.nodes.names == ("c", "a\nb")


def test_a_total_is_not_taken_for_a_node_with_no_edge(file):
    with pytest.raises(InputError, match="ends with 'Total'"):
        read(file("source,target\na,b\n"), nodes=file("node,size\na,1\nb,2\nTotal,3\n", "n.csv"))


def test_options_choose_the_columns_and_the_nodes(file):
    graph = read(file("1 2 1\n2 3 1\n"), source=2, target=1, directed=True, nodes=file("node\n3\n2\n1\n4\n", "n.txt"))
    assert (graph.nodes.names, edges(graph)) == (("3", "2", "1", "4"), {("2", "1"), ("3", "2")})
    assert edges(read(file("fungus,tree\na,b\n"), header=True)) == {("a", "b")}
    with pytest.raises(InputError, match=r"nodes: .*'2'"):
        read(file("1,2\n"), nodes=[1, 3])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("target\nBob\nDan\nAnn Lee\n", "line 1.*two names"),
        ("source,target\n", "no rows"),
        ("source,target\n\n# note\na,b\nc,\n", "line 5.*blank"),
        ("source,target\na,b\nc,d,e\n", "line 3.*3 cells"),
        ("fungus,tree\na,b\nb,c\n", "line 1.*--header"),
        ("source,target\na,b\n#c,d\n", "line 3.*comment"),
        ("source,target\na,b\nb,#REF!\n", "line 3, column 'target': a formula has failed"),
        ("target,weight\na,2\nb,3\n", "list of edges"),
        ("0,3,2\n3,0,5\n2,5,0\n", "line 1.*--matrix"),
        (",a,b\na,0,1\nc,1,0\n", "--bipartite.*--no-bipartite"),
        ("x,p,q,r\na,0,1,about 1\nb,1,0,1\nc,1,0,0\n", "line 2, column 'r'.*not a number"),
        (",a,b,c\n,-,-,-\na,0,1,0\nb,0,0,1\nc,1,1,0\n", "line 2"),
        (",a,b,c\na,x,1,0\nb,y,0,1\nc,1,1,0\n", "line 2, column 'a'.*not a number"),
        ("x,p,q\na,0,\nb,1,1\n", "line 2, column 'q'.*blank"),
        ("x,p,q\na,0,1\nb,1,1\nTotal,1,1\n", "'Total'"),
        ("x,p,q\na,0,1\na,1,1\n", "'a' twice"),
        ("source,target\né,b\n".encode("cp1252"), "line 2.*UTF-8"),
    ],
)
def test_bad_files_name_the_line_and_the_cause(file, content, cause):
    with pytest.raises(InputError, match=cause):
        read(file(content))
