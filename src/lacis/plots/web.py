"""The learned network, by trophic level or else on a circle."""

from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D

from lacis.arrays import Floats
from lacis.plots import marks
from lacis.plots.gallery import Inches
from lacis.plots.marks import AS_TEXT, BLUE, HALO, INK, MUTED, VERMILION, Points

if TYPE_CHECKING:
    from lacis.ldbn.network import LdbnNetwork

# A label's colour, dashes and marker, so that colour alone never tells two apart.
STYLES: dict[str, tuple[str, Any, Any]] = {
    "+": (BLUE, "solid", "P"),
    "-": (VERMILION, (0, (3, 1.6)), [(-1, -0.36), (1, -0.36), (1, 0.36), (-1, 0.36), (-1, -0.36)]),
    "++": ("#009e73", (0, (5, 1.2, 1, 1.2)), "^"),
    "+++": ("#cc79a7", (0, (1, 1)), "s"),
    "++++": (INK, (0, (8, 2)), "o"),
}
MOST_SPECIES = 200
_MOST_EDGES, _LEAST_PROBABILITY = 800, 0.25
_MOST_LEVELS, _LINE, _NAMED_LINE = 7, 24, 6  # rows; species on one line; and on one with room for their names
_KEY_COLUMNS, _KEY_LINE = 4, 0.125


def meaning(network: "LdbnNetwork", label: str) -> str:
    if "-" in network.record.labels:
        return "helps (+)" if label == "+" else "harms (−)"
    return f"infects ({label})"


def warning(network: "LdbnNetwork") -> str:
    if network.record.skill is None:
        return "Candidates only: skill was not measured"
    return "" if network.supported else "Candidates only: the data support no network"


def ordered(network: "LdbnNetwork") -> pd.DataFrame:
    """Return the species by block and level: all of them, or those with the most edges. `row` is a rounded level."""
    edges, table = network.record.edges, network.species
    ends = np.concatenate([edges.sources, edges.targets])
    strength = np.bincount(ends, np.tile(edges.probabilities, 2), len(table))
    table = table.iloc[np.sort(np.argsort(-strength, kind="stable")[:MOST_SPECIES])]
    rows, step = table.level, 0.5
    while rows.nunique() > _MOST_LEVELS:
        rows, step = (table.level / step).round() * step, 2 * step
    keys = [key for key in ("block", "level") if key in table]
    return table.assign(row=rows).sort_values(keys, na_position="first", kind="stable")


def between(network: "LdbnNetwork", species: pd.DataFrame) -> pd.DataFrame:
    """Return an edge for each pair of `species`, under its likeliest label, with its ends as row numbers.

    The likeliest come last. Ties are shuffled, so that leaving some out favours no species.
    """
    ends = {end: species.index.get_indexer(pd.Index(network.edges[end])) for end in ("source", "target")}
    edges = network.edges.assign(**ends)
    edges = edges[(edges.source >= 0) & (edges.target >= 0)].sort_values("probability", kind="stable")
    # The labels of a contagion are strengths of one and the same contact.
    total = "last" if "-" in network.record.labels else "sum"
    pairs = edges.groupby(list(ends), as_index=False).agg({"label": "last", "probability": total, "selected": "any"})
    return pairs.sample(frac=1, random_state=0).sort_values("probability", kind="stable")


def fewer_species(network: "LdbnNetwork") -> str:
    count = len(network.species)
    return f"Showing the {MOST_SPECIES} best connected of {count:,} species" * (count > MOST_SPECIES)


@dataclass(frozen=True)
class _Plan:
    """What to draw, whatever the size of the panel."""

    species: pd.DataFrame
    names: list[str]
    rows: list[np.ndarray[Any, Any]]  # the species of each level, from the lowest; none if the levels are unknown

    @classmethod
    def of(cls, network: "LdbnNetwork") -> "_Plan":
        species = ordered(network)
        codes, levels = pd.factorize(species.row.fillna(-np.inf), sort=True)
        rows = [np.flatnonzero(codes == code) for code in range(len(levels))]
        return cls(species, marks.shown(species.index), rows if len(rows) > 1 else [])

    @property
    def short(self) -> bool:
        return max(map(len, self.names)) <= 4

    @property
    def key_height(self) -> float:
        """Of the list of names, which crowded levels need."""
        keyed = not self.short and max(map(len, self.rows), default=0) > _NAMED_LINE
        return keyed * _KEY_LINE * -(-len(self.names) // _KEY_COLUMNS)

    @property
    def lines(self) -> list[int]:
        return [-(-len(row) // _LINE) for row in self.rows]


def size(network: "LdbnNetwork") -> Inches:
    plan = _Plan.of(network)
    if not plan.rows:
        side = float(np.clip(4 + len(plan.names) / 22, 6, 10)) + 0.08 * max(map(len, plan.names))
        return side, side + 0.4
    edges = (network.edges.probability >= _LEAST_PROBABILITY).sum()
    height = max(5, 1 + min(0.3 + edges / 80, 4.8 / len(plan.rows) + 0.2) * len(plan.rows) + 0.45 * sum(plan.lines))
    return 9.5 if max(map(len, plan.rows)) > 14 else 8, height + plan.key_height


def _by_level(axes: Axes, plan: _Plan, edges: pd.DataFrame, width: float, height: float) -> tuple[Points, float]:
    """Give each level a band, and move each species along it towards the species that it is linked to."""
    count = len(plan.names)
    links, x, y = np.eye(count) * 0.3, np.zeros(count), np.zeros(count)
    np.add.at(links, (edges.source, edges.target), edges.probability)
    links += links.T
    for sweep in range(8):
        for row in plan.rows:
            pull = links[row] @ x / links[row].sum(axis=1) if sweep else row
            x[row[np.argsort(pull, kind="stable")]] = (np.arange(len(row)) + 0.5) / len(row)
    span = width - 0.9
    radius = min(0.19 if plan.short or plan.key_height else 0.12, 0.4 * span / min(max(map(len, plan.rows)), _LINE))
    bands = radius * (2.6 * np.array(plan.lines) + 0.8)
    gap, bottom = max((height - bands.sum()) / (len(bands) - 0.6), 0.2), 0.0
    for row, lines, band in zip(plan.rows, plan.lines, bands, strict=True):
        y[row[np.argsort(x[row])]] = bottom + radius * (1.7 + 2.6 * (np.arange(len(row)) % lines))
        axes.axhspan(bottom, bottom + band, color="#f3f3f1", linewidth=0, zorder=0)
        level = plan.species.row.iloc[row[0]]
        label = "no\nlevel" if np.isnan(level) else f"level\n{level:.3g}"
        axes.text(-0.4, bottom + band / 2, label, ha="center", va="center", fontsize=8, color=MUTED)
        bottom += band + gap
    marks.stage(axes, complex(-0.65, -0.3), complex(span + 0.25, bottom - gap + 0.25))
    return x * span + 1j * y, radius


def _on_a_circle(axes: Axes, plan: _Plan, side: float) -> tuple[Points, float]:
    count = len(plan.names)
    ring = side / 2 - (0.25 if plan.short and count <= 50 else 0.15 + 0.055 * max(map(len, plan.names)))
    ring = max(ring, side / 5)
    marks.stage(axes, -side / 2 * (1 + 1j), side / 2 * (1 + 1j))
    radius = min(0.19 if plan.short and count <= 50 else 0.08, 2.4 * ring / count)
    return ring * 1j * np.exp(-2j * np.pi * (np.arange(count) + 0.5) / count), radius


def _name(axes: Axes, plan: _Plan, places: Points, radius: float) -> None:
    for number, (place, name) in enumerate(zip(places, plan.names, strict=True), 1):
        style: dict[str, Any] = {"ha": "center", "va": "center_baseline", "color": INK, "zorder": 5, **AS_TEXT}
        if plan.key_height or (plan.short and (plan.rows or len(places) <= 50)):
            name = str(number) if plan.key_height else name
            style["fontsize"] = min(8, radius * 190 / max(len(name), 3))
        elif plan.rows:
            name, place = fill(name, 14, break_long_words=False), place + radius + 0.04
            style |= {"ha": "left", "va": "center", "fontsize": 7.5, **HALO}
        else:
            left, turn = place.real < 0, np.angle(place, deg=True)
            style |= {"ha": "right" if left else "left", "rotation": turn + 180 * left, "rotation_mode": "anchor"}
            style["fontsize"] = min(8, 380 * abs(place) / len(places))
            place *= 1 + (radius + 0.05) / abs(place)
        axes.text(place.real, place.imag, name, **style)


def _key(axes: Axes, names: list[str]) -> None:
    lines = -(-len(names) // _KEY_COLUMNS)
    axes.set(xlim=(-0.2, _KEY_COLUMNS), ylim=(lines - 0.5, -0.5))
    axes.set_axis_off()
    for number, name in enumerate(names):
        column, line = divmod(number, lines)
        axes.text(column, line, f"{number + 1}  {name}", fontsize=7, va="center", color=INK, in_layout=False, **AS_TEXT)


def _bends(ends: Points, places: Points, radius: float, usual: float) -> Floats:
    """Bend each edge as little as lets it pass clear of other species, which it would seem to touch."""
    start, end = ends.T
    choices = np.minimum(usual + np.array([0, 0.05, 0.1, 0.16, 0.25, 0.4])[:, None], 0.95 / abs(end - start))
    choices = np.concatenate([choices, -choices])
    others = (places != start[:, None]) & (places != end[:, None])
    costs = []
    for bend in choices:
        nearest = abs(marks.curve(start, end, bend)[:, :, None] - places).min(axis=1)
        costs.append((np.maximum(1.5 - nearest / radius, 0) * others).sum(axis=1) + abs(bend) + 0.2 * (bend < 0))
    return np.asarray(choices[np.argmin(costs, axis=0), np.arange(len(ends))])


def _draw_edges(axes: Axes, network: "LdbnNetwork", edges: pd.DataFrame, places: Points, radius: float) -> list[Artist]:
    """Draw the edges, and return their legend."""
    thickest = float(np.clip(14 / np.sqrt(len(edges) + 1), 0.55, 2))
    handles: list[Artist] = []

    def look(colour: str, probabilities: Floats) -> dict[str, Any]:
        colours = [to_rgba(colour, 0.1 + 0.75 * probability) for probability in probabilities]
        return {"color": colours, "linewidths": thickest * (0.15 + 0.85 * probabilities)}

    for number, label in enumerate(network.record.labels):
        colour, dashes, _ = STYLES[label]
        handles.append(Line2D([], [], color=colour, linestyle=dashes, linewidth=1.6, label=meaning(network, label)))
        if len(some := edges[edges.label == label]):
            ends, probabilities = places[some[["source", "target"]].to_numpy()], some.probability.to_numpy()
            bend = _bends(ends, places, radius, 0.06 + 0.04 * number)
            head = (0.035 + 0.048 * thickest) * (0.6 + 0.4 * probabilities)
            style = look(colour, probabilities)
            marks.arrows(axes, ends, radius + 0.025, head, bend=bend, bar=label == "-", dashes=dashes, **style)
    if network.record.options.method == "posterior":
        scale, words = look(INK, np.array([1, 0.5, _LEAST_PROBABILITY])), ["probability 1", "0.5", "0.25"]
        for colour, thickness, word in zip(*scale.values(), words, strict=True):
            handles.append(Line2D([], [], color=colour, linewidth=thickness, label=word))
    return handles


def web(panel: SubFigure, network: "LdbnNetwork") -> str:
    plan, (width, height) = _Plan.of(network), marks.inches(panel)
    likely = between(network, plan.species)
    likely = likely[likely.probability >= _LEAST_PROBABILITY]
    edges = likely.tail(_MOST_EDGES)
    notes = [
        warning(network) if len(edges) else f"No edge has a probability of {_LEAST_PROBABILITY} or more",
        fewer_species(network),
        f"Showing the {len(edges)} likeliest of {len(likely):,} edges" * (len(edges) < len(likely)),
    ]
    notes = [note for note in notes if note]
    # The unit is about an inch.
    height -= plan.key_height + 0.9 + 0.2 * len(notes)
    if plan.key_height:
        axes, below = panel.subplots(2, height_ratios=(height + 0.45, plan.key_height))
        _key(below, plan.names)
    else:
        axes = panel.subplots()
    marks.styled(axes, "\n".join(notes))
    if plan.rows:
        places, radius = _by_level(axes, plan, edges, width - 0.1, height)
    else:
        places, radius = _on_a_circle(axes, plan, min(width, height + 0.4))
    handles = _draw_edges(axes, network, edges, places, radius)
    varies = plan.species.estimable.to_numpy()
    faces, rims = np.where(varies, "white", "#d9d9d9").tolist(), np.where(varies, INK, "#d9d9d9").tolist()
    marks.discs(axes, places, radius, facecolors=faces, edgecolors=rims, linewidths=0.8, zorder=4)
    if not varies.all():
        handles.append(Line2D([], [], color="#d9d9d9", marker="o", markersize=8, linewidth=0, label="hardly varies"))
    _name(axes, plan, places, radius)
    marks.legend(panel, handles, len(handles) if width > 6.4 else 3)
    rounded = not plan.species.row.equals(plan.species.level)
    ends = "A solid arrow helps the species that it points at, and a dashed line harms the one at its bar."
    return " ".join(
        [
            f"The network{', by trophic level' * bool(plan.rows)}{' (rounded)' * bool(plan.rows and rounded)}.",
            ends if "-" in network.record.labels else "An arrow points the way of infection.",
            f"Heavier edges are more probable, and those below {_LEAST_PROBABILITY} are left out."
            if network.record.options.method == "posterior"
            else "Restoration gives one network, with no probabilities.",
            *(f"{note}." for note in notes),
        ]
    )
