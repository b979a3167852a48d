"""The graph, with each node as a pie of its memberships."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import SubFigure
from scipy.spatial import KDTree

from lacis.arrays import Floats, Ints
from lacis.plots import marks, mixtures
from lacis.plots.marks import AS_TEXT, HALO, INK, Points

if TYPE_CHECKING:
    from lacis.idtm.fit import IdtmFit

_SMALL = 250  # nodes, up to which every pair repels
_MOST_EDGES, _MOST_ARROWS = 20_000, 600
_STEPS, _RIVALS = 150, 12


def _pulls(pairs: Ints, forces: Points, count: int) -> Points:
    """Add each force to the first node of its pair, and take it from the second."""
    nodes, both = pairs.T.ravel(), np.concatenate([forces, -forces])
    return np.bincount(nodes, both.real, count) + 1j * np.bincount(nodes, both.imag, count)


def _layout(edges: Ints, homes: Points) -> Points:
    """Let edges attract and nodes repel, from the nodes' places on the simplex, to which they stay loosely tied.

    networkx's layouts take a time that grows with the square of the nodes. Here a large graph's nodes meet only a
    few others at each step.
    """
    count, random = len(homes), np.random.default_rng(0)
    places = homes + 0.2 * random.normal(size=(count, 2)) @ [1, 1j]
    degrees, small = np.bincount(edges.ravel(), minlength=count), count <= _SMALL
    weights = 1 / np.sqrt(degrees[edges].prod(axis=1))
    tie = 0.15 if small else 0.6
    for rate in np.geomspace(0.4, 0.1 if small else 0.01, _STEPS * (1 + small)):
        others = places if small else places[random.integers(count, size=(count, _RIVALS))]
        apart = places[:, None] - others
        force = 0.25 * (apart / (apart.real**2 + apart.imag**2 + 1e-3)).mean(axis=1)
        force += _pulls(edges, weights * (places[edges[:, 1]] - places[edges[:, 0]]), count) / np.sqrt(1 + degrees / 20)
        force += tie * (homes * (0.3 if small else 1) - places)
        places = places + rate * force / np.maximum(1, abs(force))
    return np.asarray(places)


def _fitted(places: Points, radii: Floats, corner: complex) -> Points:
    """Turn and stretch a layout to fill the box between `-corner` and `corner`, and part the nodes that overlap."""
    places = places - places.mean()
    places = places * np.exp(-0.5j * np.angle((places**2).sum()))
    for step in range(60 if len(places) <= _SMALL else 12):
        if step % 10 == 0:
            plane = marks.xy(places)
            plane = (plane - (plane.min(0) + plane.max(0)) / 2) / np.maximum(np.ptp(plane, axis=0) / 2, 1e-9)
            places = plane @ [corner.real, 1j * corner.imag]
        near = KDTree(marks.xy(places)).query_pairs(2.6 * np.quantile(radii, 0.98), output_type="ndarray")
        pairs = near.astype(np.int32)
        apart = places[pairs[:, 0]] - places[pairs[:, 1]]
        overlap = np.maximum(1.3 * radii[pairs].sum(axis=1) - abs(apart), 0)
        push = _pulls(pairs, 0.5 * overlap * np.exp(1j * np.angle(apart)), len(places))
        places = places + push / np.maximum(1, abs(push) / radii)
    return np.asarray(places)


def _pies(axes: Axes, places: Points, radii: Floats, z: Floats) -> None:
    shares, small = mixtures.by_colour(z), len(z) <= _SMALL
    nodes, colours = np.nonzero(shares > 0.005)
    turns = shares.cumsum(axis=1)[nodes, colours, None] - shares[nodes, colours, None] * np.linspace(
        0, 1, 48 if small else 12
    )
    rims = places[nodes, None] + radii[nodes, None] * 1j * np.exp(-2j * np.pi * turns)
    if small:
        marks.discs(axes, places, radii * 1.1, color="white", linewidths=0, zorder=2)
    faces = np.array(mixtures.COLOURS)[colours].tolist()
    wedges = marks.xy(np.column_stack([places[nodes], rims]))
    axes.add_collection(PolyCollection(wedges, facecolors=faces, linewidths=0, zorder=3), autolim=False)


def _label(axes: Axes, places: Points, radii: Floats, names: list[str], most: int) -> None:
    """Name the largest nodes, and pass over any whose name would cover an earlier one."""
    taken: list[tuple[complex, float]] = []
    for node in np.argsort(-radii, kind="stable")[: 3 * most]:
        place, half = places[node] - 1j * (radii[node] + 0.06), 0.03 * len(names[node]) + 0.03
        if len(taken) < most and all(
            abs((place - other).real) > half + width or abs((place - other).imag) > 0.13 for other, width in taken
        ):
            taken.append((place, half))
            style = {"ha": "center", "va": "center", "fontsize": 7, "color": INK, "zorder": 5, **AS_TEXT, **HALO}
            axes.text(place.real, place.imag, names[node], **style)


def graph(panel: SubFigure, fit: "IdtmFit") -> str:
    count, random = fit.record.nodes.count, np.random.default_rng(0)
    rows, edges, notes = mixtures.sample(count), fit.edge_numbers, []
    if len(rows) < count:
        numbers = np.full(count, -1, np.int32)
        numbers[rows] = np.arange(len(rows))
        edges = numbers[edges[numbers[edges[:, 0]] >= 0]]
        edges = edges[edges[:, 1] >= 0]
        notes.append(f"a random {len(rows):,} of the {count:,} nodes")
    if len(edges) > _MOST_EDGES:
        notes.append(f"a random {_MOST_EDGES:,} of {'their' if notes else 'the'} {len(edges):,} edges")
        edges = edges[random.choice(len(edges), _MOST_EDGES, replace=False)]
    z, degrees = fit.record.memberships[rows], fit.nodes.degree.to_numpy()[rows]

    # The unit is about an inch.
    width, height = marks.inches(panel)
    corner = complex(width - 0.8, height - 1.1) / 2
    sizes = (0.5 + 0.5 * (degrees + 1) / (degrees.mean() + 1)) ** 0.4
    radii = sizes * min(
        0.17, (0.42 if count <= _SMALL else 0.55) * np.sqrt(corner.real * corner.imag / (sizes**2).sum())
    )
    places = _fitted(_layout(edges, z @ mixtures.corners(z)), radii, corner)
    reach = complex(*(abs(marks.xy(places)) + radii[:, None] + 0.12).max(axis=0))
    shown = f"Showing {' and '.join(notes)}" if notes else ""
    axes = marks.stage(marks.styled(panel.subplots(), shown), -reach, reach)

    faint = float(np.clip(9 / np.sqrt(len(edges) + 1), 0.07, 0.6))
    line: dict[str, Any] = {
        "color": "#777777" if len(edges) <= 5000 else "#b0b0b0",
        "alpha": faint,
        "linewidths": 0.3 + faint,
        "zorder": 1,
    }
    if fit.record.directed and len(edges) <= _MOST_ARROWS:
        marks.arrows(axes, places[edges], 1.1 * radii[edges[:, 1]], 0.08, bend=0.08, **line)
    else:
        axes.add_collection(LineCollection(marks.xy(places[edges]), rasterized=len(edges) > 5000, **line))
    _pies(axes, places, radii, z)
    rings = rows >= (fit.record.first_side or count)
    marks.discs(axes, places[rings], radii[rings], facecolors="none", edgecolors=INK, lw=12 * radii.min(), zorder=4)
    names = marks.shown(fit.memberships.index[rows], 22)
    if radii.min() > 0.09 and max(map(len, names)) <= 2:
        marks.discs(axes, places, 0.55 * radii, color="white", linewidths=0, zorder=4)
        for place, radius, name in zip(places, radii, names, strict=True):
            size = min(9, 48 * radius)
            axes.text(place.real, place.imag, name, ha="center", va="center_baseline", size=size, zorder=5, **AS_TEXT)
    elif len(rows) <= _SMALL:
        _label(axes, places, radii, names, 60 if len(rows) <= 60 else 12)
    mixtures.type_legend(panel, fit.types)
    return (
        "The graph. Each node is a pie of its memberships, and larger if it has more edges. Nodes lie near their "
        f"neighbours and near nodes of like mixture.{' Nodes of side 2 have a dark rim.' * int(rings.any())} "
        f"{shown}{'.' * bool(shown)}"
    ).strip()
