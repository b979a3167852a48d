"""What both kinds of result offer."""

from abc import ABC, abstractmethod
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from lacis.records import Record
from lacis.version import installed_release

if TYPE_CHECKING:
    import pandas as pd

    from lacis.plots.gallery import Plot

R = TypeVar("R", bound=Record)


class Result(ABC, Generic[R]):
    """A view of a result record. The record is all that is stored or sent; tables are built from it on demand."""

    kind: ClassVar[str]

    def __init__(self, record: R, release: str | None = None) -> None:
        self.record = record
        self.release = release or installed_release()  # of the lacis that computed it

    @abstractmethod
    def summary(self) -> str:
        """Return what was read and what was found, in plain words."""

    @abstractmethod
    def methods(self) -> str:
        """Return a paragraph that a paper could quote: what was run, and what it assumes."""

    @abstractmethod
    def figures(self) -> dict[str, Any]:
        """Return the options and the headline figures, as JSON values."""

    @abstractmethod
    def tables(self) -> "dict[str, pd.DataFrame]":
        """Return the result as tidy tables, by name. Their indexes carry no data."""

    def plot(self, picture: str = "overview") -> "Plot":
        """Return a matplotlib figure with a `caption`. A notebook shows it, and its `savefig` writes PDF, SVG or PNG.

        A fit has "graph", "memberships", "simplex", "adjacency", "connectivity", "selection" and "starts".
        A network has "web", "matrix", "parameters", "skill" and "convergence".
        """
        from lacis.plots.gallery import plot

        return plot(self, picture)

    def report(self, path: str | PathLike[str]) -> Path:
        """Write a new, self-contained HTML file: the summary, every picture, the main tables and the methods."""
        from lacis.plots.report import page
        from lacis.saving import write_file

        return write_file(path, page(self))

    def save(self, folder: str | PathLike[str], *, report: bool = True) -> Path:
        """Write the result into a folder, for people and for `lacis.load`. Without `report`, nothing is drawn."""
        from lacis.saving import save

        return save(self, Path(folder), report)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        from lacis.plots.report import fragment

        return fragment(self)
