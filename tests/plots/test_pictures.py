import subprocess
import sys

import matplotlib as mpl
import networkx as nx
import numpy as np
import pytest
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_hex

import lacis
from lacis.jobs.job import Standing
from lacis.jobs.plan import Cursor
from lacis.kinds import IDTM, LDBN
from lacis.plots.gallery import gallery_of
from lacis.plots.marks import BLUE, VERMILION
from lacis.plots.mixtures import COLOURS
from tests.plots.examples import AWKWARD, changed, random_fit, texts

pytestmark = pytest.mark.filterwarnings("error")


def blank_pictures(result):
    """Draw everything, and return the pictures that had nothing to show."""
    figures = {name: result.plot(name) for name in ["overview", *gallery_of(result).pictures]}
    assert all(figure.png(40).startswith(b"\x89PNG") and figure.caption for figure in figures.values())
    return {name for name, figure in figures.items() if figure.blank}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("graph", "types", "blank"),
    [
        (nx.path_graph(2), 1, {"simplex", "selection"}),
        (nx.empty_graph(5), 1, {"simplex", "selection"}),
        (nx.empty_graph(5), 2, {"selection"}),
        (nx.complete_graph(6), 3, {"selection"}),
        (nx.davis_southern_women_graph(), (1, 2, 3), set()),
        (nx.gnp_random_graph(25, 0.1, seed=0, directed=True), 4, {"selection"}),
    ],
)
def test_odd_graphs_are_drawn(graph, types, blank):
    assert blank_pictures(lacis.fit_idtm(graph, types, starts=2, jobs=1)) == blank


@pytest.mark.slow
def test_types_beyond_the_colours_share_one(club):
    fit = random_fit(club, 100, 300, 40)
    assert not blank_pictures(fit)
    assert "17 to 40" in [text.get_text() for text in texts(fit.plot("memberships"))]


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"model": "logistic"},
        {"model": "tabular", "max_parents": 2},
        {"model": "sis", "labels": 4, "max_parents": 2, "starts": 1},
        {"model": "shared", "method": "restoration", "blocks": {"s1": "a", "s2": "b"}},
    ],
)
def test_every_model_is_drawn_without_levels(options):
    network = lacis.learn_ldbn(lacis.simulate_ldbn(5, sites=6, times=15).series, jobs=1, **options)
    assert blank_pictures(network) == (set() if network.parameters else {"parameters"})


@pytest.mark.slow
@pytest.mark.parametrize("kind", [IDTM, LDBN], ids=lambda kind: kind.name)
def test_the_first_result_that_a_deadline_could_return_is_drawn(kind):
    source = nx.karate_club_graph() if kind is IDTM else lacis.simulate_ldbn(40, sites=40).series
    standing = Standing()
    cursor = Cursor(kind.request(source).plan(standing))
    while cursor.units and standing.best is None:
        cursor.advance([unit.run() for unit in cursor.units])
    assert blank_pictures(changed(kind.view(standing.best()), cut_short=True)) <= {"skill", "selection", "simplex"}


def test_no_edge_and_no_skill_are_said_on_the_picture(web):
    none = web.record.edges.model_copy(update={name: column[:0] for name, column in web.record.edges})
    empty = changed(web, edges=none, skill=None)
    assert blank_pictures(empty) == {"skill"}
    assert "No edge" in empty.plot("web").axes[0].get_title("left")
    doubted = changed(web, skill=web.record.skill.model_copy(update={"supported": False}))
    assert "support no network" in doubted.plot("web").axes[0].get_title("left")
    assert not web.plot("web").axes[0].get_title("left")


def test_a_pie_has_its_nodes_shares(club):
    pies = club.plot("graph").axes[0].findobj(lambda one: isinstance(one, PolyCollection) and one.zorder == 3)[0]
    areas = {}
    for path, colour in zip(pies.get_paths(), pies.get_facecolor(), strict=True):
        x, y = path.vertices.T
        areas.setdefault((x[0], y[0]), np.zeros(club.types))[COLOURS.index(to_hex(colour))] = abs(
            x[:-1] @ y[1:] - x[1:] @ y[:-1]
        )
    drawn = np.array(list(areas.values()))
    np.testing.assert_allclose(drawn / drawn.sum(axis=1, keepdims=True), club.memberships, atol=0.01)


@pytest.mark.parametrize(
    "graph", [nx.gnp_random_graph(20, 0.2, seed=1, directed=True), nx.path_graph(9), nx.davis_southern_women_graph()]
)
def test_the_adjacency_matrix_is_the_graph_in_the_order_of_its_labels(graph):
    graph = nx.convert_node_labels_to_integers(graph)
    axes = lacis.fit_idtm(graph, 2, starts=1, jobs=1).plot("adjacency").axes[0]
    rows, columns = ([int(label.get_text()) for label in axis.get_ticklabels()] for axis in (axes.yaxis, axes.xaxis))
    assert {*rows, *columns} == set(graph)
    np.testing.assert_array_equal(axes.images[0].get_array(), nx.to_numpy_array(graph)[np.ix_(rows, columns)])


@pytest.mark.slow
def test_a_large_graph_is_binned_or_sampled_and_says_so(club):
    fit = random_fit(club, 120_000, 1_500_000, 3, directed=True)
    assert "8,000 of the 120,000 nodes" in fit.plot("graph").caption
    assert "8,000 of the 120,000 nodes" in fit.plot("simplex").caption
    assert "averages" in fit.plot("memberships").caption
    blocks = fit.plot("adjacency").axes[0].images[0].get_array()
    assert blocks.sum() * 1000**2 == pytest.approx(fit.record.edges)


def test_the_web_joins_the_right_species_and_tells_signs_apart_without_colour(web):
    axes = web.plot("web").axes[0]
    places = {text.get_text().replace("\n", "").replace(" ", ""): text.get_position() for text in axes.texts}
    spots = np.array([places[name.replace(" ", "")] for name in web.species.index]) - [0.16, 0]
    assert (np.diff(spots[np.argsort(web.species.level.to_numpy()), 1]) >= 0).all()
    drawn = set()
    for lines in axes.findobj(LineCollection):
        solid = lines.get_linestyle()[0][1] is None
        assert to_hex(lines.get_color()[0]) == (BLUE if solid else VERMILION)
        for curve in lines.get_segments():
            ends = [np.linalg.norm(spots - point, axis=1).argmin() for point in curve[[0, -1]]]
            drawn.add((*web.species.index[ends], "+" if solid else "-"))
    edges = web.edges.set_index(["source", "target", "label"]).probability
    assert set() < set(edges.index[edges > 0.5]) <= drawn <= set(edges.index[edges >= 0.25])


def test_the_matrix_marks_an_edge_in_its_sources_row(web):
    axes = web.plot("matrix").axes[0]
    names, edges = [label.get_text() for label in axes.get_yticklabels()], web.edges
    for label, marks in zip("+-", axes.collections[-2:], strict=True):
        large = marks.get_offsets()[marks.get_sizes() > 0.5 * (0.85 * 28) ** 2].astype(int)
        likely = edges[(edges.label == label) & (edges.probability > 0.5)]
        assert {(names[y], names[x]) for x, y in large} == set(zip(likely.source, likely.target, strict=True))


@pytest.mark.parametrize(("result", "name"), [("club", "memberships"), ("club", "adjacency"), ("web", "matrix")])
def test_names_are_not_read_as_formulas(request, result, name):
    figure = request.getfixturevalue(result).plot(name)
    figure.png(40)
    named = [text for text in texts(figure) if "$" in text.get_text()]
    assert {text.get_text() for text in named} == set(AWKWARD[1:3])
    assert not any(text.get_parse_math() for text in named)


def test_an_unknown_picture_lists_the_names(web):
    with pytest.raises(lacis.InputError, match="overview, web, matrix, parameters, skill, convergence, not 'graph'"):
        web.plot("graph")


def test_drawing_repeats_and_changes_no_global_state(club):
    before = repr(mpl.rcParams.find_all("^(?!backend$)"))
    assert club.plot()._repr_png_() == club.plot()._repr_png_()
    assert repr(mpl.rcParams.find_all("^(?!backend$)")) == before


@pytest.mark.slow
def test_no_window_or_pyplot_is_needed(club, tmp_path):
    code = "import lacis, sys; lacis.load(sys.argv[1]).plot().savefig(sys.argv[2]); print(*sys.modules)"
    folder = club.save(tmp_path / "fit", report=False)
    modules = subprocess.check_output([sys.executable, "-c", code, folder, tmp_path / "fit.pdf"], text=True)
    assert not {"matplotlib.pyplot", "numba"} & set(modules.split())
    assert (tmp_path / "fit.pdf").read_bytes().startswith(b"%PDF")
