"""The pictures of one kind of result, and the figures that hold them. Nothing here touches pyplot or rcParams."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from io import BytesIO
from textwrap import fill
from typing import Any, Generic, TypeVar, cast

import pandas as pd
from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from lacis.errors import InputError
from lacis.results import Result

V = TypeVar("V", bound=Result[Any])
Inches = tuple[float, float]


class NothingToDrawError(Exception):
    """Says, in a sentence, why this result has nothing for a picture to show."""


class Plot(Figure):
    """A matplotlib figure that has a caption, and that a notebook shows without pyplot."""

    caption = ""
    blank = False
    """Whether there was nothing to draw. The caption then says why."""

    def png(self, dpi: int) -> bytes:
        file = BytesIO()
        self.savefig(file, format="png", dpi=dpi, facecolor="white", pil_kwargs={"compress_level": 3})
        return file.getvalue()

    def _repr_png_(self) -> bytes:
        return self.png(110)


@dataclass(frozen=True)
class Picture(Generic[V]):
    title: str
    draw: Callable[[SubFigure, V], str]
    """Fills a panel, and returns its caption."""
    size: Inches | Callable[[V], Inches]

    def inches(self, result: V) -> Inches:
        return self.size(result) if callable(self.size) else self.size


@dataclass(frozen=True)
class Gallery(Generic[V]):
    title: str
    pictures: Mapping[str, Picture[V]]
    overview: Callable[[Figure, V], Mapping[str, SubFigure]]
    """Sizes a figure, and gives some of the pictures a panel each."""
    tables: Callable[[V], Mapping[str, pd.DataFrame]]
    """The tables of a report, by title, with the rows that matter most first."""


def gallery_of(result: V) -> Gallery[V]:
    return cast("Gallery[V]", import_module(f"lacis.plots.{result.kind}").GALLERY)


def plot(result: Result[Any], name: str) -> Plot:
    gallery, figure = (
        gallery_of(result),
        Plot(layout=ConstrainedLayoutEngine(h_pad=0.06, w_pad=0.06, rect=(0.01, 0.015, 0.98, 0.97)), facecolor="white"),
    )
    names = ["overview", *gallery.pictures]
    if name not in names:
        raise InputError("picture", f"must be one of {', '.join(names)}, not {name!r}")
    if name == "overview":
        panels = gallery.overview(figure, result)
    else:
        figure.set_size_inches(gallery.pictures[name].inches(result))
        panels = {name: figure.add_subfigure(figure.add_gridspec()[0])}
    captions = []
    for part, panel in panels.items():
        try:
            captions.append(gallery.pictures[part].draw(panel, result))
        except NothingToDrawError as reason:
            captions.append(str(reason))
            panel.text(0.5, 0.5, fill(str(reason), 50), ha="center", va="center", fontsize=9, color="0.35")
            figure.blank = len(panels) == 1
    figure.caption = " ".join(captions)
    return figure
