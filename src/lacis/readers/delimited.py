"""Delimited text. The first lines tell the separator and where the table starts; pandas parses the rest."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from lacis.errors import InputError
from lacis.readers import cells, files, packed
from lacis.readers.tables import Header, Table, is_squat

_SAMPLE = 60  # lines, or fewer if they are long
_SAMPLE_BYTES = 2**13
_COMMENT = re.compile(r"[#%]+(\s|$)|[#%]{2}")
_MARKED_LINE = re.compile(rb"^[ \t]*[#%].*", re.MULTILINE)


class TextFile:
    """A table in a file. `first` is its first row, below any title, and `sample` is the next few.

    `is_header` recognises a header by its names, which tells it from a title that has a separator in it.
    """

    def __init__(
        self,
        path: str | PathLike[str],
        field: str,
        is_header: Callable[[list[str]], bool],
        sheet: str | None = None,
        data: bytes | None = None,
    ) -> None:
        self.path, self.field = Path(path), field
        data = files.read_bytes(self.path, field) if data is None else data
        self._data = files.table_text(data, self.path, field, is_header, sheet)
        length = sum(map(len, islice(io.BytesIO(self._data), _SAMPLE))) // _SAMPLE + 1
        size = min(max(_SAMPLE_BYTES // length, 8), _SAMPLE)
        self._length = len(self._data) // length  # about so many lines
        lines = (line.strip(" \n") for line in self._lines())
        top = list(islice((line for line in lines if line.strip() and not _COMMENT.match(line)), size))
        if not top:
            raise InputError(field, f"{path}: the file is empty")
        self.separator = "," if files.is_workbook(self.path) else _separator(top, has_spaces=b" " in self._data)
        self._blank_comments(Counter(_width(line, self.separator) for line in top).most_common(1)[0][0])
        rows = list(islice((row for row in self._rows() if any(row[1])), size))
        if not rows:
            raise InputError(field, f"{path}: the file is empty")
        headers = (index for index, (_, row) in enumerate(rows[:12]) if is_header(row))
        wide = [index for index, (_, row) in enumerate(rows) if sum(map(bool, row)) > 1]
        one_column = self.separator == " " and 2 * len(wide) < len(rows)  # in which a few names have a space
        start = next(headers, wide[0] if wide and not one_column else 0)
        (self.first_line, self.first), self.sample = rows[start], [row for _, row in rows[start + 1 :]]
        self._title_end = rows[start - 1][0] if start else 0
        self.notes = [f"Skipped a title above line {self.first_line}."] if start else []
        commas = [cell for cell in set(self.first).union(*self.sample) if "," in cell and cells.is_number(cell)]
        self.decimal = "," if any(self.separator == ";" or not cells.could_be_thousands(c) for c in commas) else "."

    def fault(self, line: int, cause: str) -> InputError:
        return InputError(self.field, f"{self.path}, line {line}: {cause}")

    def close(self) -> None:
        """Free the text, once no fault is left to be found in it."""
        del self._data

    def table(self, *, header: bool, text: Collection[int], filled: int, pack: bool = False) -> Table:
        """Parse the file. The `text` columns stay as written, and no row may have fewer than `filled` cells.

        With `pack` they come back as integers if that loses nothing, or as categories: both are much faster.
        """
        width = max(map(len, (self.first, *self.sample)))
        names = self.first + [""] * (width - len(self.first)) if header else [""] * width
        if failed := cells.failure(names):
            raise self.fault(self.first_line, failed)
        above = self.first_line if header else self._title_end
        frame = self._parse_packed(above, width, text) if pack else None
        if frame is None:
            frame = self._parse(above, width, text, object)
        # A gap between spaces cannot be seen, so there a short row may have shifted.
        filled = len(self.first) if self.separator == " " else filled
        beyond = range(len(self.first), width) if header or self.separator == " " else ()
        overflow = any(frame[column].notna().any() for column in beyond)
        if overflow or (filled and frame[min(filled, width) - 1].isna().any()):
            self._check_widths(above, filled, len(self.first) if overflow else width)
        if (
            not any(dtype.kind in "biu" for dtype in frame.dtypes.tolist())
            and (filler := self._is_filler(frame, header)).any()
        ):
            frame = frame[~filler]
        if frame.empty:
            raise self.fault(self.first_line, "there are no rows below the header")

        def place(row: int) -> str:
            return f"{self.path}, line {next(islice(self._rows(above), frame.index[row], None))[0]}"

        return Table(self.field, Header(names), frame, place, self.decimal)

    def _parse_packed(self, above: int, width: int, text: Collection[int]) -> pd.DataFrame | None:
        digits = all(cell.isdigit() for row in self.sample for column, cell in enumerate(row) if column in text)
        if digits:
            if (frame := packed.bare_integers(self._data, self._start(above), self.separator, width)) is not None:
                return frame
            with _strictly(), suppress(pd.errors.ParserError, pd.errors.ParserWarning):
                parse = partial(self._read_csv, width=width, na_values=["", "NA"] if width > len(text) else [""])
                if (frame := packed.integers(self._data, self._start(above), text, parse)) is not None:
                    return frame
        if (size := packed.width_for(self._data, self.separator)) is None:
            return None
        frame = self._parse(above, width, text, f"S{size}")
        if frame.empty or (columns := packed.categories([frame[column].to_numpy() for column in text])) is None:
            return None
        for column, names in zip(text, columns, strict=True):
            frame[column] = names
        return frame

    def _parse(self, above: int, width: int, text: Collection[int], kind: Any) -> pd.DataFrame:
        # Rarer words for a missing value are read cell by cell: listing them here slows every file.
        blanks: Any = [""]
        if self._data.find(b"N", self._start(above)) >= 0:
            blanks = {column: [""] if column in text else ["", "NA"] for column in range(width)}
        options: dict[str, Any] = {"dtype": dict.fromkeys(text, kind)}
        if kind is object and is_squat(self._length, width):  # given any type, pandas spends time on every column
            options = {"converters": dict.fromkeys(text, lambda cell: cell or None)}
        stream = io.BytesIO(self._data)
        stream.seek(self._start(above))
        try:
            with _strictly():
                return cast("pd.DataFrame", self._read_csv(stream, width, na_values=blanks, **options))
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            self._check_widths(above, 0, width)
            if (widest := max(len(row) for _, row in self._rows(above))) > width:  # blank cells at the end of a row
                return self._parse(above, widest, text, kind).iloc[:, :width]
            raise InputError(self.field, f"{self.path}: cannot be read as a table: {error}") from None

    def _read_csv(self, stream: io.BytesIO, width: int, **options: Any) -> Any:
        return pd.read_csv(
            stream,
            sep=r"\s+" if self.separator == " " else self.separator,
            names=range(width),
            index_col=False,
            keep_default_na=False,
            skipinitialspace=self._data.find(b" ", stream.tell()) >= 0,  # it slows the parser
            decimal=self.decimal,
            low_memory=not is_squat(self._length, width),
            **options,
        )

    def _start(self, above: int) -> int:
        """Return where the text below a line starts."""
        return sum(map(len, islice(io.BytesIO(self._data), above)))

    def _is_filler(self, frame: pd.DataFrame, header: bool) -> Any:
        """Mark empty rows, and the repeated headers of files that were joined."""
        starts = frame[0].isna() | frame[0].isin([self.first[0]] if header else [])
        filler = np.zeros(len(frame), bool)
        rows = frame[starts].astype(object).fillna("").to_numpy().tolist() if starts.any() else []
        tidied = ([cells.tidy(str(cell)) for cell in row] for row in rows)
        filler[starts] = [not any(row) or (header and row[: len(self.first)] == self.first) for row in tidied]
        return filler

    def _check_widths(self, above: int, least: int, most: int) -> None:
        for line, row in self._rows(above):
            if any(row[most:]) or (any(row) and len(row) < least):
                raise self.fault(
                    line, f"the row has {len(row)} cells, and line {self.first_line} has {len(self.first)}"
                )

    def _blank_comments(self, width: int) -> None:
        """Empty the comment lines. One such as `#1,2020,0` has the shape of a row, and stays."""

        def blanked(match: re.Match[bytes]) -> bytes:
            line = match[0].decode().strip(" \t\r")
            return b"" if _COMMENT.match(line) or _width(line, self.separator) != width else match[0]

        if (last := max(self._data.rfind(b"#"), self._data.rfind(b"%"))) >= 0:
            end = self._data.find(b"\n", last) + 1 or len(self._data)
            self._data = b"".join((_MARKED_LINE.sub(blanked, self._data[:end]), memoryview(self._data)[end:]))

    def _lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self._data), "utf-8")

    def _rows(self, above: int = 0) -> Iterator[tuple[int, list[str]]]:
        """Yield, slowly, the rows that pandas sees below a line, each with its line number."""
        lines = islice(self._lines(), above, None)
        spaces = " \n" if self.separator == "\t" else " \t\n"
        reader = _reader((line if line.strip(spaces) else "" for line in lines), self.separator)
        line = above
        try:
            for row in reader:
                if reader.line_num + above > line + 1 and any(
                    "\n" in cell and cell.count(self.separator) >= max(len(row) - 1, 1) * 2 for cell in row
                ):
                    raise csv.Error
                line = above + reader.line_num
                if row:
                    yield line, list(map(str.strip if "".join(row).isascii() else cells.tidy, row))
        except csv.Error:
            raise self.fault(line + 1, "a quotation mark is never closed") from None


@contextmanager
def _strictly() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # a mixed column is read cell by cell later
        warnings.simplefilter("error", pd.errors.ParserWarning)
        yield


def _reader(lines: Iterator[str], separator: str) -> Any:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _width(line: str, separator: str) -> int:
    if separator != " " and '"' not in line:
        return line.count(separator) + 1
    try:
        return len(next(_reader(iter([line]), separator), []))
    except csv.Error:  # a cell past the module's limit: not this separator
        return 1


def _separator(lines: list[str], *, has_spaces: bool) -> str:
    """Choose the mark that splits the most lines. Spaces come last, since names have them too."""
    splits = {mark: sum(mark in line and _width(line, mark) > 1 for line in lines) for mark in "\t;,|"}
    best = max(splits, key=splits.__getitem__)
    words = [line.split() for line in lines]
    decimals = all(len(row) > 2 and all("," not in word or cells.is_number(word) for word in row) for row in words)
    # Lists of numbers are published with a tab on most lines and a space on a few.
    numeric = all(
        line.count("\t") < len(row) and all(map(str.isdigit, row)) for line, row in zip(lines, words, strict=True)
    )
    mixed = best == "\t" and has_spaces and (numeric or splits[best] < len(lines)) and len(set(map(len, words))) == 1
    return " " if 2 * splits[best] < len(lines) or (best == "," and decimals) or mixed else best
