"""A table from a file or a DataFrame, whose errors say where the fault is."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lacis.arrays import Bools, Floats
from lacis.errors import InputError
from lacis.readers import cells
from lacis.words import some

_AMOUNT = "a presence, count or density; leave a cell blank if it was not surveyed"


@dataclass(frozen=True)
class Header:
    """The names of a table's columns. Columns go by position, since a name can be blank or repeated."""

    names: list[str]

    @cached_property
    def keys(self) -> list[str]:
        return list(map(cells.key, self.names))

    def find(self, *wanted: str, field: str) -> int | None:
        """Return the column with the first of these names that exists: as written, or else in any letter case."""
        for name in wanted:
            among, sought = (self.names, name) if name in self.names else (self.keys, cells.key(name))
            found = [column for column, own in enumerate(among) if own == sought] if sought and sought in among else []
            if len(found) > 1:
                raise InputError(field, f"{len(found)} columns are called {name!r}")
            if found:
                return found[0]
        return None

    def require(self, name: str, field: str) -> int:
        if (column := self.find(name, field=field)) is None:
            raise InputError(field, f"there is no column {name!r}; the columns are {listing(self.names)}")
        return column

    def ends(self, field: str) -> list[int]:
        """Return the columns with the usual titles of an edge's source and target, if there are such."""
        for titles in cells.ENDS:
            if len(pair := [column for title in titles if (column := self.find(title, field=field)) is not None]) == 2:
                return pair
        return []

    def in_words(self, roles: dict[str, list[int]]) -> str:
        """Return a note that lists the columns of each role."""
        parts = (f"{role} {listing(self.names[c] for c in columns)}" for role, columns in roles.items() if columns)
        return f"Columns: {'; '.join(parts)}."

    def named(self) -> list[int]:
        """Return the columns that have a name. pandas and R save row numbers under none."""
        return [column for column, name in enumerate(self.names) if name and not name.startswith("Unnamed: ")]


@dataclass(frozen=True)
class Table:
    field: str  # the option that the table was given as
    header: Header
    frame: pd.DataFrame  # its columns are labelled by position
    place: Callable[[int], str]  # from a position in the frame to words such as "edges.csv, line 7"
    decimal: str = "."
    across: str = "column"  # what the user calls a column of the frame

    @classmethod
    def of(cls, frame: pd.DataFrame, field: str) -> "Table":
        header = Header([str(name) for name in frame.columns])
        return cls(field, header, frame.set_axis(range(frame.shape[1]), axis=1), lambda row: f"row {frame.index[row]}")

    def fault(self, row: int, column: int, cause: str, field: str | None = None) -> InputError:
        name = self.header.names[column]
        return InputError(
            field or self.field, f"{self.place(row)}, {self.across} {repr(name) if name else column + 1}: {cause}"
        )

    def refuse(self, faulty: Bools, column: int, cause: str, field: str | None = None) -> None:
        """Raise an error about the first faulty row, if there is one."""
        if faulty.any():
            raise self.fault(int(faulty.argmax()), column, cause, field)

    def refuse_failures(self, column: int, codes: Any, names: Sequence[Any]) -> None:
        """Refuse a spreadsheet's error, such as #REF!, among the names that a column's `codes` stand for."""
        for name in names if cells.failure(names) else ():
            if failed := cells.failure([name]):
                self.refuse(codes == names.index(name), column, failed)

    def distinct(self, column: int) -> tuple[Any, list[Any]]:
        """Return each row's number among a column's distinct cells, or -1 for a blank, and those cells."""
        codes, values = pd.factorize(self.frame[column], size_hint=2**10)
        return codes, values.tolist()

    def name_codes(self, column: int, *, blanks: bool = False) -> tuple[Any, list[str]]:
        """Return each row's number among a column's names, and those names. With `blanks`, a blank is -1."""
        codes, distinct = self.distinct(column)
        number: dict[str, int] = {}
        numbers = [number.setdefault(name, len(number)) if name else -1 for name in map(cells.text, distinct)]
        codes = np.array([*numbers, -1])[codes]
        self.refuse_failures(column, codes, list(number))
        if not blanks:
            self.refuse(codes < 0, column, "the name is blank")
        return codes, list(number)

    def names(self, column: int, *, blanks: bool = False) -> Any:
        """Return a column as an array of names. With `blanks`, a blank is an empty name."""
        codes, names = self.name_codes(column, blanks=blanks)
        return np.array([*names, ""], object)[codes]

    def converted(self, column: int, convert: Callable[[Any], float], field: str | None = None) -> Floats:
        """Convert each distinct cell once. A blank is NaN, and a `ValueError` is reported at its first row."""
        codes, distinct = self.distinct(column)
        values = np.full(len(distinct) + 1, np.nan)
        for code, cell in enumerate(distinct):
            try:
                values[code] = convert(cell)
            except ValueError as error:
                raise self.fault(int((codes == code).argmax()), column, str(error), field) from None
        return np.asarray(values[codes])

    def numbers(self, column: int, field: str | None = None, *, answers: bool = False) -> Floats:
        """Return a column as numbers, with NaN where it is blank or NA."""
        series = self.frame[column]
        if series.dtype.kind in "biuf":
            values = series.to_numpy(np.float64, na_value=np.nan)
        else:
            values = self.converted(column, lambda cell: cells.number(cell, self.decimal, answers=answers), field)
        self.refuse(np.isinf(values), column, "the value is infinite", field)
        return values

    def amounts(self, columns: list[int], what: str = _AMOUNT) -> Floats:
        """Return several columns as numbers that are not negative, with yes as 1 and no as 0."""
        # A column at a time spares a copy of them all.
        if is_squat(len(self.frame), len(columns)) and all(map(_is_plain, set(self.frame.dtypes.to_numpy()[columns]))):
            run = columns == list(range(columns[0], columns[-1] + 1))
            values = self.frame.iloc[:, slice(columns[0], columns[-1] + 1) if run else columns].to_numpy(np.float64)
        else:
            values = np.empty((len(self.frame), len(columns)))
            for index, column in enumerate(columns):
                series = self.frame[column]
                values[:, index] = series.to_numpy() if _is_plain(series.dtype) else self.numbers(column, answers=True)
        if np.fmin.reduce(values, axis=None) < 0 or np.fmax.reduce(values, axis=None) == np.inf:
            row, column = np.argwhere((values < 0) | np.isinf(values))[0]
            raise self.fault(row, columns[column], f"{values[row, column]:g} is not {what}")
        return values


def is_squat(rows: int, columns: int) -> bool:
    """Say whether what pandas spends on each column outweighs what it spends on the rows."""
    return rows < 100 * columns


def _is_plain(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def listing(names: Iterable[str], most: int = 8) -> str:
    return some([repr(name) for name in names], most)
