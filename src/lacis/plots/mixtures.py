"""Nodes as mixtures of types: as bars, on the simplex, and along the sides of the adjacency matrix."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import color_sequences
from matplotlib.collections import PolyCollection
from matplotlib.colors import PowerNorm, to_hex, to_rgba_array
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch
from matplotlib.ticker import StrMethodFormatter
from numpy.typing import NDArray
from scipy.cluster.hierarchy import leaves_list, linkage

from lacis.arrays import Floats
from lacis.plots import marks
from lacis.plots.gallery import NothingToDrawError
from lacis.plots.marks import AS_TEXT, INK, MUTED, Points

if TYPE_CHECKING:
    from lacis.idtm.fit import IdtmFit

Rows = NDArray[np.intp]

# Petroff's ten colours for colour-blind readers, six more, and a grey for all further types together.
COLOURS = [
    *map(to_hex, color_sequences["petroff10"]),
    *("#1b1b6b", "#f0e442", "#117733", "#f4a6d0", "#111111", "#2fb79a"),
    "#dddddd",
]
MOST_NODES = 8000  # that are drawn one by one
_MOST_NAMES, _MOST_BARS, _MOST_CELLS, _BLOCKS = 60, 400, 300, 120
_CHUNK = 1 << 20  # edges binned at a time


def by_colour(z: Floats) -> Floats:
    """Return memberships with a column for each colour."""
    return np.add.reduceat(z, np.arange(min(z.shape[1], len(COLOURS))), axis=1)


def type_legend(panel: SubFigure, types: int) -> None:
    if any(other.legends for other in panel.figure.subfigs):
        return  # one serves the whole figure
    labels = [f"type {number}" for number in range(1, min(types, len(COLOURS)) + 1)]
    if types > len(COLOURS):
        labels[-1] = f"{len(COLOURS)} to {types}"
    rows = -(-len(labels) // int(marks.inches(panel)[0] / 0.9))
    handles = [Patch(color=colour, label=label) for colour, label in zip(COLOURS, labels, strict=False)]
    marks.legend(panel, [*handles], -(-len(labels) // rows))


def corners(z: Floats) -> Points:
    """Place the types on the unit circle, with those that nodes often mix side by side."""
    types = z.shape[1]
    if types <= 2:
        return np.array([0j] if types == 1 else [-1 + 0j, 1])
    profiles = z / np.maximum(np.linalg.norm(z, axis=0), 1e-12)
    order = leaves_list(linkage(profiles.T, "average", optimal_ordering=True))
    return np.asarray(1j * np.exp(-2j * np.pi * (np.argsort(order) + (types % 2 == 0) / 2) / types))


def sample(count: int) -> Rows:
    return np.sort(np.random.default_rng(0).choice(count, min(count, MOST_NODES), replace=False))


def _sides(fit: "IdtmFit") -> list[Rows]:
    """Order the nodes by main type, then from pure to mixed. A bipartite graph has two such lists."""
    z, first_side = fit.record.memberships, fit.record.first_side
    order = np.argsort(z.argmax(axis=1) - z.max(axis=1) / 2, kind="stable")
    return [order[order < first_side], order[order >= first_side]] if first_side else [order]


def _cuts(count: int, most: int) -> Rows:
    """Return the bounds of at most `most` runs of nearly equal length."""
    runs = min(count, most)
    return np.arange(runs + 1) * count // runs


def _stack(fill: Callable[..., Any], z: Floats, order: Rows) -> None:
    """Draw stacked bars with `fill_between`, or on their side with `fill_betweenx`."""
    cuts = _cuts(len(order), _MOST_BARS)
    means = np.column_stack([np.add.reduceat(column[order], cuts[:-1]) for column in z.T]) / np.diff(cuts)[:, None]
    # Tallest first, each over the last, so that no seam shows between two colours.
    for tops, colour in reversed(list(zip(by_colour(means).cumsum(axis=1).T, COLOURS, strict=False))):
        fill(cuts, [*tops, 0], step="post", color=colour, linewidth=0)


def _name_ticks(axis: Any, fit: "IdtmFit", order: Rows, room: float, longest: int) -> None:
    """Name the nodes along an axis of `room` inches if they fit, or else count them."""
    size = min(8, 0.85 * 72 * room / len(order))
    if len(order) > _MOST_NAMES or size < 4.5:
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        return
    names = marks.shown(fit.memberships.index[order], longest)
    turned = axis.axis_name == "x" and max(map(len, names)) * 0.75 > 72 * room / len(order) / size
    axis.set_ticks(np.arange(len(order)) + 0.5, names, fontsize=size, rotation=90 * turned, **AS_TEXT)
    axis.set_tick_params(length=0)


def bars(panel: SubFigure, fit: "IdtmFit") -> str:
    sides, count = _sides(fit), fit.record.nodes.count
    shares = [max(len(order) / count, 0.2) for order in sides]
    row = panel.subplots(1, len(sides), squeeze=False, sharey=True, width_ratios=shares)[0]
    for side, (axes, order, share) in enumerate(zip(row, sides, shares, strict=True), 1):
        what = f"side {side}: {len(order):,} nodes" if len(sides) > 1 else f"{count:,} nodes, by main type"
        binned = f" (means of about {len(order) / _MOST_BARS:,.0f})" * (len(order) >= 1.5 * _MOST_BARS)
        marks.styled(axes, x=what + binned).set(xlim=(0, len(order)), ylim=(0, 1))
        _stack(axes.fill_between, fit.record.memberships, order)
        _name_ticks(axes.xaxis, fit, order, share * (marks.inches(panel)[0] - 0.8), 18)
        if count <= _MOST_NAMES:
            axes.vlines(range(len(order) + 1), 0, 1, color="white", linewidth=0.8)
    row[0].set_ylabel("membership")
    type_legend(panel, fit.types)
    each = "is one node" if max(map(len, sides)) <= _MOST_BARS else "averages a run of neighbouring nodes"
    return f"Memberships. Nodes are sorted by their main type, then from pure to mixed. Each bar {each}."


def simplex(panel: SubFigure, fit: "IdtmFit") -> str:
    if fit.types == 1:
        raise NothingToDrawError("With one type, the simplex is a single point.")
    count = fit.record.nodes.count
    rows = sample(count)
    z, degrees = fit.record.memberships[rows], fit.nodes.degree.to_numpy()[rows]
    some = f"A random {len(rows):,} of the {count:,} nodes" if len(rows) < count else ""
    axes, area = marks.styled(panel.subplots(), some), float(np.clip(6000 / len(rows), 4, 90))
    colours = by_colour(z) @ to_rgba_array(COLOURS[: fit.types])[:, :3]
    dots: dict[str, Any] = {"c": colours.clip(0, 1), "edgecolors": "white", "linewidths": area / 100, "zorder": 3}
    if fit.types == 2:
        marks.styled(axes, some, "membership of type 2 (the rest is type 1)", "degree").set_xlim(-0.03, 1.03)
        axes.scatter(z[:, 1], degrees, s=area, **dots)
        return f"The simplex of two types is a line, along which each node is drawn at its degree. {some}".strip()
    ends = corners(z)
    marks.stage(axes, complex(-1.15, ends.imag.min() - 0.2), complex(1.15, ends.imag.max() + 0.2))
    outline = [marks.xy(ends[np.argsort(np.angle(ends))])]
    axes.add_collection(PolyCollection(outline, facecolors="#fafafa", edgecolors=MUTED, linewidths=0.7))
    places = z @ ends
    axes.scatter(places.real, places.imag, s=area * (0.4 + 0.6 * (degrees + 1) / (degrees.mean() + 1)) ** 0.8, **dots)
    for number, end in enumerate(ends, 1):
        label, size = (f"type {number}", 9) if fit.types <= 12 else (str(number), min(9, 400 / fit.types))
        axes.text(1.13 * end.real, 1.11 * end.imag, label, ha="center", va="center", fontsize=size, color=INK)
    flat = " With more than three types this is a projection, in which different mixtures can meet." * (fit.types > 3)
    return (
        "The simplex. A pure node lies at its type's corner and a mixed one in between; larger dots have more edges."
        f"{flat} {some}{'.' * bool(some)}"
    ).strip()


def _density(fit: "IdtmFit", rows: Rows, columns: Rows) -> Floats:
    """Return the adjacency matrix in the given orders, averaged over blocks if it is large."""
    cells, sizes = np.full((2, fit.record.nodes.count), -1, np.int32), []
    for cell, order in zip(cells, (rows, columns), strict=True):
        sizes.append(np.diff(_cuts(len(order), _BLOCKS if len(order) > _MOST_CELLS else len(order))))
        cell[order] = np.repeat(np.arange(len(sizes[-1])), sizes[-1])
    pairs, edges = np.outer(*sizes), fit.edge_numbers
    counts = np.zeros(pairs.size)
    for start in range(0, len(edges), _CHUNK):
        chunk = edges[start : start + _CHUNK]
        for sources, targets in [chunk.T] if fit.record.directed else [chunk.T, chunk.T[::-1]]:
            row, column = cells[0, sources], cells[1, targets]
            counts += np.bincount((row * pairs.shape[1] + column)[row >= 0], minlength=pairs.size)
    return np.asarray(counts.reshape(pairs.shape) / pairs)


def adjacency(panel: SubFigure, fit: "IdtmFit") -> str:
    sides, z = _sides(fit), fit.record.memberships
    split = len(sides) == 2 and not fit.record.directed
    rows, columns = sides if split else [np.concatenate(sides)] * 2
    density, binned = _density(fit, rows, columns), max(len(rows), len(columns)) > _MOST_CELLS
    x, y = ("side 2", "side 1") if split else ("target", "source") if fit.record.directed else ("", "")
    axes = marks.styled(panel.subplots(), x=x, y=y)
    darkest = min(1, max(np.quantile(density[density > 0], 0.98), 3 * density.mean())) if density.any() else 1
    extent = (0, len(columns), len(rows), 0)
    image = axes.imshow(density, "Greys", PowerNorm(0.8, 0, darkest * 1.1), interpolation="none", extent=extent)
    axes.set(aspect="auto", box_aspect=1)
    axes.spines[:].set_visible(True)
    top, right = axes.inset_axes((0, 1.01, 1, 0.05)), axes.inset_axes((1.01, 0, 0.05, 1))
    _stack(top.fill_between, z, columns)
    _stack(right.fill_betweenx, z, rows)
    top.set(xlim=extent[:2], ylim=(0, 1))
    right.set(xlim=(0, 1), ylim=extent[2:])
    for strip, axis, order, rule in ((top, axes.xaxis, columns, axes.axvline), (right, axes.yaxis, rows, axes.axhline)):
        strip.set_axis_off()
        _name_ticks(axis, fit, order, min(marks.inches(panel)) - 1.3, 18)
        for border in np.flatnonzero(np.diff(z.argmax(axis=1)[order])):
            rule(int(border) + 1, color=MUTED, linewidth=0.4)
    if binned:
        scale = panel.colorbar(image, axes.inset_axes((1.1, 0.25, 0.025, 0.5)), format="%.2g", extend="max")
        scale.set_label("share of a block's pairs with an edge", fontsize=8)
        scale.ax.tick_params(labelsize=7)
    type_legend(panel, fit.types)
    cell = "Each cell averages a block of neighbouring nodes" if binned else "A dark cell is an edge"
    return f"The adjacency matrix, with nodes sorted by main type and their memberships along its sides. {cell}."
