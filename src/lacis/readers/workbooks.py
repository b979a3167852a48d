"""A sheet of an xlsx workbook, as the text that saving it as CSV would give."""

import csv
import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from openpyxl import load_workbook  # type: ignore[import-untyped]

from lacis.errors import InputError


def sheet_as_csv(
    data: bytes, path: Path, field: str, sheet: str | None, is_header: Callable[[list[str]], bool]
) -> bytes:
    """Return a sheet, row for row. Unless it is named, it is the only one with cells, or with a known header."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and other parts that hold no data
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            sheets = {own.title: _rows(own) for own in book.worksheets}
    except Exception as error:  # the zip, XML and workbook layers each have errors of their own
        raise InputError(field, f"{path} cannot be read as an xlsx workbook: {error}") from None
    filled = [name for name, rows in sheets.items() if any(rows)] or list(sheets)[:1]
    if sheet is not None:
        chosen = [name for name in sheets if name.casefold() == sheet.casefold()]
    else:
        chosen = [name for name in filled if any(map(is_header, filter(None, sheets[name][:12])))] or filled
    if len(chosen) != 1:
        fix = "name one with --sheet" if field in ("graph", "series") else "save the one to read as a file of its own"
        raise InputError(field, f"{path} has the sheets {', '.join(map(repr, filled))}: {fix}")
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(sheets[chosen[0]])
    return text.getvalue().encode()


def _rows(sheet: Any) -> list[list[str]]:
    """Return rows of one length. pandas would make a failed formula a blank, which means not surveyed."""
    sheet.reset_dimensions()  # some programs state them wrongly
    rows = [list(map(_text, row)) for row in sheet.values]
    width = max((column for row in rows for column, cell in enumerate(row, 1) if cell), default=0)
    return [row[:width] + [""] * (width - len(row)) for row in rows]


def _text(cell: Any) -> str:
    return "" if cell in (None, "#N/A") else str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
