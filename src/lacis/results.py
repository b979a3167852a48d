"""What both kinds of result offer."""

from abc import ABC, abstractmethod
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from lacis.records import Record

if TYPE_CHECKING:
    import pandas as pd

R = TypeVar("R", bound=Record)


class Result(ABC, Generic[R]):
    """A view of a result record. The record is all that is stored or sent; tables are built from it on demand."""

    kind: ClassVar[str]

    def __init__(self, record: R) -> None:
        self.record = record

    @abstractmethod
    def summary(self) -> str:
        """Return what was read and what was found, in plain words."""

    @abstractmethod
    def figures(self) -> dict[str, Any]:
        """Return the options and the headline figures, as JSON values."""

    @abstractmethod
    def tables(self) -> "dict[str, pd.DataFrame]":
        """Return the result as tidy tables, by name. Their indexes carry no data."""

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write the result into a folder, for people and for `lacis.load`."""
        from lacis.saving import save

        return save(self, Path(folder))

    def __repr__(self) -> str:
        return self.summary()
