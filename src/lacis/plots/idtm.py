"""The pictures of an ideal-type fit."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator

from lacis.plots import marks, mixtures
from lacis.plots.gallery import Gallery, NothingToDrawError, Picture
from lacis.plots.graph import graph
from lacis.plots.marks import BLUE, INK, MUTED, VERMILION

if TYPE_CHECKING:
    from lacis.idtm.fit import IdtmFit

_CRITERIA = {"heldout": "held-out log-likelihood", "aic": "AIC", "bic": "BIC"}


def connectivity(panel: SubFigure, fit: "IdtmFit") -> str:
    a, types, directed = fit.record.connectivity, fit.types, fit.record.directed
    axes = marks.styled(panel.subplots(), x="target type" if directed else "type", y="source " * directed + "type")
    norm = PowerNorm(0.5, 0, max(a.max(), 1e-12))
    image = axes.imshow(a, "Blues", norm, extent=(0.5, types + 0.5, types + 0.5, 0.5), interpolation="none")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(16, integer=True, min_n_ticks=1))
    if (size := min(10, 17 * (min(marks.inches(panel)) - 0.7) / types)) >= 4.5:
        for (row, column), value in np.ndenumerate(a):
            text = "0" if value <= 1e-4 * a.max() else f"{value:.2g}" if value >= 0.001 else f"{value:.0e}"
            colour = "white" if norm(value) > 0.6 else MUTED if text == "0" else INK
            axes.text(column + 1, row + 1, text, ha="center", va="center", color=colour, fontsize=size * 0.9)
    scale = panel.colorbar(image, axes.inset_axes((1.04, 0, 0.04, 1)), format="%.2g")
    scale.set_label("edge probability", fontsize=9)
    scale.ax.tick_params(labelsize=8)
    scale.ax.spines[:].set_visible(False)
    return (
        "The connectivity A: the probability of an edge from a pure node of the row's type to one of the column's. "
        "Shades follow its square root."
    )


def selection(panel: SubFigure, fit: "IdtmFit") -> str:
    table = fit.selection
    if len(table) == 1:
        raise NothingToDrawError("Only one number of types was tried.")
    criteria = [name for name in _CRITERIA if table[name].notna().any()]
    for axes, name in zip(panel.subplots(1, len(criteria)), criteria, strict=True):
        values, decides = table[name].dropna(), name == fit.record.options.criterion
        better = "higher" if name == "heldout" else "lower"
        marks.styled(axes, f"{_CRITERIA[name]}\n({better} is better)", "number of types")
        axes.plot(values.index, values, "o-", color=BLUE if decides else MUTED, markersize=4, linewidth=1.2)
        axes.axvline(fit.types, color=VERMILION, linestyle="--", linewidth=1, zorder=1)
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    return (
        f"The choice of the number of types, by {_CRITERIA[fit.record.options.criterion]}. "
        f"The dashed line marks the choice, {fit.types}."
    )


def starts(panel: SubFigure, fit: "IdtmFit") -> str:
    values, best = np.sort(fit.start_log_likelihoods)[::-1], fit.starts_at_best
    title = f"{best:,} of {len(values):,} starts reached the best value"
    axes = marks.styled(panel.subplots(), title, "start, from best to worst", "log-likelihood")
    ranks = np.arange(1, len(values) + 1)
    axes.plot(ranks[:best], values[:best], "o", color=BLUE, markersize=4.5, zorder=3)
    axes.plot(ranks[best:], values[best:], "o", color=MUTED, markersize=4, fillstyle="none", markeredgewidth=0.7)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.ticklabel_format(axis="y", useOffset=False, style="plain")
    return (
        "Where each start ended, or was stopped for lagging. Filled dots reached the best value: if only one did, "
        "more starts may find a better fit."
    )


def _overview(figure: Figure, fit: "IdtmFit") -> dict[str, SubFigure]:
    figure.set_size_inches(11.5, 8)
    grid = figure.add_gridspec(2, 2, width_ratios=(3, 2), height_ratios=(5, 3))
    names = ("graph", "adjacency", "memberships", "connectivity")
    return {name: figure.add_subfigure(grid[cell]) for cell, name in enumerate(names)}


def _tables(fit: "IdtmFit") -> dict[str, pd.DataFrame]:
    def by_type(table: pd.DataFrame) -> pd.DataFrame:
        return table.add_prefix("type ").reset_index()

    return {
        "Connectivity": by_type(fit.connectivity),
        "Most typical nodes": fit.typical_nodes(3),
        "Memberships": by_type(fit.memberships),
        "Numbers of types tried": fit.selection.reset_index(),
    }


GALLERY: "Gallery[IdtmFit]" = Gallery(
    "Ideal-type model",
    {
        "graph": Picture("The graph", graph, (8, 6.4)),
        "memberships": Picture("Memberships", mixtures.bars, (8, 3.4)),
        "simplex": Picture("The simplex", mixtures.simplex, (5.6, 5)),
        "adjacency": Picture("The adjacency matrix", mixtures.adjacency, (7, 6.6)),
        "connectivity": Picture("Connectivity", connectivity, lambda fit: (4.6, 3.6) if fit.types < 7 else (6.6, 5.6)),
        "selection": Picture("The number of types", selection, (8, 3)),
        "starts": Picture("The spread of starts", starts, (6, 3.2)),
    },
    _overview,
    _tables,
)
