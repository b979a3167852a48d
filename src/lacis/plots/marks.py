"""Marks and styles that the pictures share. A point of the plane is a complex number."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import SubFigure
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from lacis.arrays import Floats

Points = NDArray[np.complex128]

INK, MUTED, FAINT = "#222222", "#666666", "#e4e4e4"
BLUE, VERMILION = "#0072b2", "#d55e00"  # of Okabe and Ito's colours for colour-blind readers
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}  # a user's `$` and `\` are not TeX
HALO: dict[str, Any] = {"path_effects": [withStroke(linewidth=2.2, foreground="white")]}


def shown(names: Iterable[Any], longest: int = 32) -> list[str]:
    """Return names on one line each. A long one loses a closing remark in brackets, or else its middle."""
    lines = ["".join(letter if letter.isprintable() else " " for letter in str(name)) for name in names]
    lines = [re.sub(r"(?<=\S) \(.*\)$", "", line) if len(line) > longest else line for line in lines]
    tail = longest // 4
    return [line if len(line) <= longest else f"{line[: longest - tail - 1]}…{line[-tail:]}" for line in lines]


def inches(panel: SubFigure) -> tuple[float, float]:
    return panel.bbox.width / panel.dpi, panel.bbox.height / panel.dpi


def styled(axes: Axes, title: str = "", x: str = "", y: str = "") -> Axes:
    axes.set_title(title, loc="left", fontsize=10, color=INK)
    axes.set_xlabel(x, fontsize=9, color=INK)
    axes.set_ylabel(y, fontsize=9, color=INK)
    axes.tick_params(labelsize=8, color=MUTED, labelcolor=INK, length=3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set(color=MUTED, linewidth=0.6)
    return axes


def stage(axes: Axes, low: complex, high: complex) -> Axes:
    """Make axes a bare plane between two corners, on which circles are round."""
    axes.set(xlim=(low.real, high.real), ylim=(low.imag, high.imag), aspect="equal")
    axes.set_axis_off()
    return axes


def legend(panel: SubFigure, handles: list[Artist], columns: int) -> None:
    spacing: dict[str, Any] = {"columnspacing": 1.3, "handletextpad": 0.5}
    panel.legend(handles=handles, loc="outside lower center", ncols=columns, frameon=False, fontsize=8, **spacing)


def xy(points: Points) -> Any:
    return np.stack([points.real, points.imag], axis=-1)


def discs(axes: Axes, centres: Points, radii: Floats | float, **style: Any) -> None:
    rim = np.exp(2j * np.pi * np.arange(48) / 48)
    axes.add_collection(PolyCollection(xy(centres[:, None] + np.multiply.outer(radii, rim)), **style), autolim=False)


def curve(start: Points, end: Points, bend: Floats | float) -> Points:
    """Return points, along a last axis, of parabolas that bow to the left by `bend` times half their chord."""
    t = np.linspace(0, 1, 24)
    return np.asarray(start[..., None] + (end - start)[..., None] * (t + 2j * np.multiply.outer(bend, t * (1 - t))))


def arrows(
    axes: Axes,
    ends: Points,
    clear: Floats | float,
    head: Floats | float,
    *,
    bend: Floats | float,
    bar: bool = False,
    dashes: Any = "solid",
    **style: Any,
) -> None:
    """Draw a curve for each pair of `ends`. It stops `clear` short of the second, at an arrowhead or else a bar."""
    start, end = ends.T
    heading = np.exp(1j * np.angle((end - start) * (1 - 2j * bend)))
    tip = end - clear * heading
    stop = tip if bar else tip - 0.8 * head * heading
    axes.add_collection(
        LineCollection(xy(curve(start, stop, bend)), linestyles=dashes, clip_on=False, **style), autolim=False
    )
    outline = [0.5j, -0.5j, -0.22 - 0.5j, -0.22 + 0.5j] if bar else [0, -1 + 0.38j, -1 - 0.38j]
    heads = xy(tip[:, None] + np.multiply.outer(head * heading, outline))
    axes.add_collection(PolyCollection(heads, **{**style, "linewidths": 0}), autolim=False)
