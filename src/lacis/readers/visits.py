"""One survey table of any shape, from a file or a DataFrame, as a row per visit."""

from collections import Counter
from dataclasses import replace
from os import PathLike
from typing import Any

import pandas as pd

from lacis.errors import InputError
from lacis.readers import cells, shapes
from lacis.readers.delimited import TextFile
from lacis.readers.layout import SurveyLayout
from lacis.readers.roles import ADVICE, Roles, refuse_by_name, refuse_by_values
from lacis.readers.shapes import Visits
from lacis.readers.tables import Header, Table


def read_visits(source: Any, layout: SurveyLayout, field: str = "series") -> Visits:
    table, notes = open_table(source, layout, field)
    visits = as_visits(table, layout)
    return replace(visits, notes=notes + visits.notes)


def open_table(source: Any, layout: SurveyLayout, field: str) -> tuple[Table, list[str]]:
    """Return a table with its names as text, and notes on how it was read."""
    names = (layout.site, layout.species_column, *(layout.time or ()), "year", "date", *cells.SPECIES)
    keys = {cells.key(name) for name in names if name}
    if isinstance(source, pd.DataFrame):
        if source.empty:
            raise InputError(field, "the table is empty")
        index = {cells.key(name) for name in source.index.names if name is not None}
        has_role = bool(index & keys) and not index & set(map(cells.key, source.columns))
        turned = layout.shape == "species-rows" or shapes.has_dated_titles(list(map(str, source.columns)))
        return Table.of(
            source.reset_index() if has_role or (turned and source.index.dtype.kind == "O") else source, field
        ), []
    if not isinstance(source, str | PathLike):
        raise InputError(field, f"must be a DataFrame, a path or a list of paths, not {type(source).__name__}")

    def is_header(row: list[str]) -> bool:
        return sum(map(bool, row)) > 2 and any(cells.key(cell) in keys for cell in row)

    file = TextFile(source, field, is_header, layout.sheet)
    first = file.first
    turned = layout.shape == "species-rows" or (shapes.has_dated_titles(first[1:]) and not first[0].isdecimal())
    if not turned and all(cells.is_number(cell) for cell in first[1:] or first if cell) and not is_header(first):
        raise file.fault(file.first_line, "the first row must name the columns")
    named = {cells.key(name) for name in (layout.site, layout.species_column, *cells.SPECIES) if name}
    text = [column for column, name in enumerate(Header(first).keys) if name in named or (turned and not column)]
    # A row may stop short of its last cells only where a blank there could not be a species' value.
    is_long = layout.shape in ("long", "sightings")
    filled = (
        0 if is_long else max((c + 1 for c, name in enumerate(first) if name and name not in layout.ignore), default=0)
    )
    return file.table(header=True, text=text, filled=filled, pack=len(text) > 1), file.notes


def as_visits(table: Table, layout: SurveyLayout) -> Visits:
    if _is_turned(table, layout):
        table, layout = shapes.transposed(table), layout.model_copy(update={"shape": "wide"})
    elif layout.shape is None and shapes.has_dated_titles(table.header.names[1:]):
        if table.frame[0].dtype.kind != "O" or table.header.keys[0] == cells.key(layout.site):
            cause = "the titles look like times, and no column names the species: add one"
            raise InputError("shape", f"{cause}, or pass --shape wide if the titles are species")
        layout = layout.model_copy(update={"shape": "species-rows"})
    roles = Roles.of(table, layout)
    if roles.shape == "species-rows":
        return shapes.from_species_rows(table, roles, layout)
    visits = _from_wide(table, roles, layout) if roles.shape == "wide" else shapes.from_long(table, roles, layout)
    return replace(visits, notes=[roles.in_words(table.header), *visits.notes])


def _is_turned(table: Table, layout: SurveyLayout) -> bool:
    """Say whether the first column holds the titles of a wide table, the time's among them."""
    if layout.shape not in (None, "species-rows") or table.frame.shape[1] < 3:
        return False
    time = {cells.key(name) for name in (*(layout.time or ()), "year", "date")}
    tops = [cells.key(cell) for cell in table.frame[0].iloc[:3]]
    if not time.isdisjoint(tops):
        return True
    titles = table.header.names
    dated = shapes.has_dated_titles(titles[1:]) or layout.shape == "species-rows"
    return cells.key(titles[0]) in time and dated and not any(top[:1].isdigit() for top in tops)


def _from_wide(table: Table, roles: Roles, layout: SurveyLayout) -> Visits:
    species = [table.header.names[column] for column in roles.species]
    if len(set(species)) < len(species):
        raise InputError(table.field, f"two columns are called {Counter(species).most_common(1)[0][0]!r}")
    if layout.species is None:
        refuse_by_name(species)
        _refuse_unnamed(table)
    try:
        values = table.amounts(roles.species)
    except InputError as error:
        raise InputError(table.field, f"{error.problems[0][1]}; if the column is no species, {ADVICE}") from None
    if layout.species is None:
        refuse_by_values(species, values)
    return Visits(table, roles, species, values, [])


def _refuse_unnamed(table: Table) -> None:
    """A column with no name may be empty, or come first and hold row numbers."""
    for column in sorted(set(range(table.frame.shape[1])) - set(table.header.named())):
        series = table.frame[column]
        if column or series.dtype.kind not in "iuf" or not series.is_unique or series.min() > 999:
            table.refuse(series.notna().to_numpy(), column, "the column has no name")
