"""The pictures of a learned network."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from lacis.plots import marks, web
from lacis.plots.gallery import Gallery, Inches, NothingToDrawError, Picture
from lacis.plots.marks import AS_TEXT, BLUE, FAINT, INK, MUTED

if TYPE_CHECKING:
    from lacis.ldbn.network import LdbnNetwork

_MOST_PARAMETERS = 24
_LEAST_MARKED = 0.02


def matrix(panel: SubFigure, network: "LdbnNetwork") -> str:
    species = web.ordered(network)
    edges, names, count = web.between(network, species), marks.shown(species.index), len(species)
    notes = [note for note in (web.warning(network), web.fewer_species(network)) if note]
    axes = marks.styled(panel.subplots(), "\n".join(notes), "target", "source")
    axes.set(xlim=(-0.5, count - 0.5), ylim=(count - 0.5, -0.5), aspect="equal")
    axes.spines[:].set_visible(True)
    axes.tick_params(length=0)
    cell = min(28, 72 * (marks.inches(panel)[0] - 0.8 - 0.05 * max(map(len, names))) / count)  # in points
    axes.set_xticks(range(count), names, fontsize=min(8, 0.9 * cell), rotation=90, **AS_TEXT)
    axes.set_yticks(range(count), names, fontsize=min(8, 0.9 * cell), **AS_TEXT)
    groups = pd.factorize(species.get("block", species.row))[0]
    grid = np.arange(0, count, 1 if count <= 60 else 5) - 0.5
    for borders, colour in ((grid, "#eeeeee"), (np.flatnonzero(np.diff(groups)) + 0.5, MUTED)):
        axes.hlines(borders, -0.5, count - 0.5, colour, linewidth=0.5, zorder=1)
        axes.vlines(borders, -0.5, count - 0.5, colour, linewidth=0.5, zorder=1)
    selected = (edges.target + 1j * edges.source)[edges.selected].to_numpy()
    squares = marks.xy(selected[:, None] + np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j]) / 2)
    axes.add_collection(PolyCollection(squares, facecolors=FAINT, linewidths=0, zorder=0), autolim=False)
    handles: list[Artist] = []
    for label in network.record.labels:
        colour, _, marker = web.STYLES[label]
        some = edges[(edges.label == label) & (edges.probability >= _LEAST_MARKED)]
        axes.scatter(some.target, some.source, (0.85 * cell) ** 2 * some.probability, colour, marker=marker, lw=0)
        meaning = web.meaning(network, label)
        handles.append(Line2D([], [], color=colour, marker=marker, markersize=8, lw=0, mew=0, label=meaning))
    marks.legend(panel, [*handles, Patch(color=FAINT, label="selected")], 5)
    return (
        "The probability that the row's species acts on the column's, under the likeliest label. "
        "A mark's area is that probability, and it fills "
        f"its cell at 1. Dark lines part the levels or blocks, if any. {''.join(f'{note}. ' for note in notes)}"
    ).strip()


def _matrix_size(network: "LdbnNetwork") -> Inches:
    side = float(np.clip(4.5 + len(network.species) / 20, 5.5, 13))
    return side, side + 0.4


def parameters(panel: SubFigure, network: "LdbnNetwork") -> str:
    table = network.intervals
    if table.empty:
        raise NothingToDrawError("This model has no shared parameters.")
    some = f"The first {_MOST_PARAMETERS} of {len(table)} parameters" * (len(table) > _MOST_PARAMETERS)
    table = table.head(_MOST_PARAMETERS)
    # Rates between 0 and 1 would be lost on the scale of the others.
    parts = [part for _, part in table.groupby(table.min(axis=1).lt(0) | table.max(axis=1).gt(1))]
    column = panel.subplots(len(parts), squeeze=False, height_ratios=[len(part) for part in parts])[:, 0]
    for axes, part in zip(column, parts, strict=True):
        rows, known = np.arange(len(part)), part.low.notna().to_numpy()
        marks.styled(axes).set_ylim(len(part) - 0.5, -0.5)
        axes.set_yticks(rows, marks.shown(part.index), **AS_TEXT)
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="y", color="#eeeeee")
        axes.spines["left"].set_visible(False)
        axes.hlines(rows[known], part.low[known], part.high[known], BLUE, linewidth=1.8, zorder=3)
        axes.scatter(part.value, rows, 26, np.where(known, BLUE, "white").tolist(), edgecolors=BLUE, zorder=4)
        axes.update_datalim([(0, 0), (1, 0)])
        axes.autoscale_view(scaley=False)
        for row, (value, low, high) in enumerate(part.itertuples(index=False)):
            text = f"{value:.3g} " + ("(not estimated)" if np.isnan(low) else f"({low:.2g} to {high:.2g})")
            axes.text(1.02, row, text, transform=axes.get_yaxis_transform(), va="center", fontsize=8, color=MUTED)
    column[0].set_title(some, loc="left", fontsize=10)
    column[-1].set_xlabel("estimate and 95% interval")
    return (
        f"The shared parameters of the {network.model} model and of the prior on edges, with 95% intervals. "
        f"A hollow dot was not estimated. {some}{'.' * bool(some)}"
    ).strip()


def skill(panel: SubFigure, network: "LdbnNetwork") -> str:
    found = network.record.skill
    if found is None:
        raise NothingToDrawError("Skill was not measured, since no surveys were held out.")
    losses = {**found.losses, "no edges": found.without_edges}
    verdict = "support a network" if network.supported else "support no network"
    title = f"Skill {found.skill:.3f} ± {found.error:.3f}:\nthe data {verdict}"
    axes = marks.styled(panel.subplots(), title, "held-out log-loss (lower is better)")
    colours = [BLUE if name == network.model else "#b8b8b8" for name in losses]
    bars = axes.barh(list(losses), list(losses.values()), 0.6, color=colours)
    axes.bar_label(bars, fmt="%.4f", padding=3, fontsize=8, color=INK)
    axes.tick_params(axis="y", length=0)
    axes.margins(x=0.15)
    axes.invert_yaxis()
    return (
        f"How well each model forecasts held-out {found.held_out}, in {found.folds} folds. Skill, with its standard "
        f"error, is the share of the log-loss that the edges of the {network.model} model save."
    )


def convergence(panel: SubFigure, network: "LdbnNetwork") -> str:
    state = network.convergence
    if network.record.options.method == "restoration":
        values = np.array(network.round_scores)
        title = "Converged" if state.converged else "Stopped before the network repeated"
        axes = marks.styled(panel.subplots(), title, "round", "score")
        caption = "The score of the best start after each round of restoration."
    else:
        values = (network.record.draws.parents >= 0).sum(axis=(1, 2))
        verdict = "agree" if state.converged else f"disagree on the parents of {len(state.unsettled)} species"
        title = "Not checked" if state.error is None else f"{state.chains} chains {verdict}"
        axes = marks.styled(panel.subplots(), title, "sampled network", "edges")
        axes.axhline(values.mean(), color=MUTED, linestyle="--", linewidth=0.8)
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        caption = "The number of edges in each sampled network, which should scatter about its mean with no trend."
        if state.error is not None:
            caption += f" Between chains, the largest standard error of an edge's probability is {state.error:.3f}."
    axes.plot(range(1, len(values) + 1), values, "o-", color=BLUE, markersize=3.5, linewidth=0.8)
    axes.ticklabel_format(axis="y", useOffset=False, style="plain")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return caption


def _overview(figure: Figure, network: "LdbnNetwork") -> dict[str, SubFigure]:
    width, height = web.size(network)
    figure.set_size_inches(width + 4.2, height)
    grid = figure.add_gridspec(3, 2, width_ratios=(width, 4.2), height_ratios=(2.9, 2, max(height - 7, 0.01)))
    cells = {"web": grid[:, 0], "parameters": grid[0, 1], "skill": grid[1, 1]}
    return {name: figure.add_subfigure(cell) for name, cell in cells.items()}


def _tables(network: "LdbnNetwork") -> dict[str, pd.DataFrame]:
    tables = network.tables()
    likeliest = tables["edges"].sort_values("probability", ascending=False, kind="stable")
    return {"Edges": likeliest, "Parameters": tables["parameters"], "Species": tables["species"]}


GALLERY: "Gallery[LdbnNetwork]" = Gallery(
    "Labelled dynamic Bayesian network",
    {
        "web": Picture("The network", web.web, web.size),
        "matrix": Picture("Edge probabilities", matrix, _matrix_size),
        "parameters": Picture(
            "Parameters", parameters, lambda network: (6.5, 1.2 + 0.26 * min(len(network.parameters), _MOST_PARAMETERS))
        ),
        "skill": Picture("Skill", skill, (6, 2.4)),
        "convergence": Picture("Convergence", convergence, (6.5, 2.8)),
    },
    _overview,
    _tables,
)
