"""From wide tables, with a row per site and time and a column per species, to a `Survey`."""

from collections import Counter
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lacis.arrays import Floats, Ints
from lacis.data.survey import Clock, Survey, SurveyColumns
from lacis.errors import InputError
from lacis.readers import cells, covariates, times
from lacis.readers.delimited import TextFile
from lacis.readers.layout import SurveyLayout
from lacis.readers.roles import ADVICE, Roles, refuse_by_name, refuse_by_values
from lacis.readers.tables import Header, Table


@dataclass(frozen=True)
class _Sheet:
    """What one table holds, row for row."""

    table: Table
    roles: Roles
    species: list[str]
    values: Floats
    sites: Any | None
    instants: Any | None
    protected: Floats | None
    notes: list[str]


def read_survey(source: Any, layout: SurveyLayout) -> Survey:
    """Read a path, a DataFrame, a `Survey`, or a list of paths as the sites of one survey. Rows keep their order."""
    if isinstance(source, Survey):
        return source
    if isinstance(source, pd.DataFrame):
        if source.empty:
            raise InputError("series", "the table is empty")
        table = Table.of(source.reset_index() if _index_has_a_role(source, layout) else source, "series")
        return _survey([_sheet(table, Roles.of(table.header, layout), layout, [])], layout)
    paths = list(source) if isinstance(source, list | tuple) else [source]
    if not paths or not all(isinstance(path, str | PathLike) for path in paths):
        raise InputError("series", f"must be a DataFrame, a path or a list of paths, not {type(source).__name__}")
    stems = [Path(path).stem for path in paths]
    sites = stems if len(set(stems)) == len(stems) else [str(path) for path in paths]
    return _survey(
        [_read_file(p, layout, site if paths[1:] else None) for p, site in zip(paths, sites, strict=True)], layout
    )


def read_rows(source: Any, columns: SurveyColumns, species: Any) -> Survey:
    """Read new rows as a survey was read, in the order given. They need not make transitions, and may repeat."""
    if isinstance(source, pd.DataFrame):
        table = Table.of(source, "rows")
    else:
        file = TextFile(source, "rows", lambda row: species[0] in row)
        table = file.table(header=True, text=[n for n, name in enumerate(file.first) if name == columns.site], filled=0)
    find, require = table.header.find, table.header.require
    site = find(columns.site or "site", field="rows")
    time = [column for name in columns.time if (column := find(name, field="rows")) is not None]
    measured = [covariates.values(c, table, require(c.column, "rows")) for c in columns.covariates]
    return Survey.model_construct(
        species=tuple(species),
        values=np.ascontiguousarray(_values(table, [require(name, "rows") for name in species])),
        sites=() if site is None else tuple(table.names(site)),
        times=times.steps(times.instants(table, time), columns.clock) if time else None,
        protected=None
        if columns.protected is None
        else table.numbers(require(columns.protected, "rows"), answers=True).astype(np.int32),
        covariate_names=tuple(n for c in columns.covariates for n in c.names()),
        covariates=np.hstack(measured) if measured else None,
        steps_per_year=times.steps_per_year(columns.clock) if time else 0,
        columns=columns,
    )


def _role_keys(layout: SurveyLayout) -> set[str]:
    return {cells.key(name) for name in (layout.site, *(layout.time or ()), "year", "date") if name}


def _index_has_a_role(frame: pd.DataFrame, layout: SurveyLayout) -> bool:
    names = {cells.key(name) for name in frame.index.names if name is not None}
    return bool(names & _role_keys(layout)) and not names & set(map(cells.key, frame.columns))


def _read_file(path: str | PathLike[str], layout: SurveyLayout, site: str | None) -> _Sheet:
    keys = _role_keys(layout)

    def is_header(row: list[str]) -> bool:
        return sum(map(bool, row)) > 2 and not keys.isdisjoint(map(cells.key, row))

    file = TextFile(path, "series", is_header)
    if all(cells.is_number(cell) for cell in file.first[1:] or file.first if cell) and not is_header(file.first):
        raise file.fault(file.first_line, "the first row must name the columns")
    roles = Roles.of(Header(file.first), layout)
    table = file.table(header=True, text=[] if roles.site is None else [roles.site], filled=max(roles.species) + 1)
    return _sheet(table, roles, layout, file.notes, site)


def _sheet(table: Table, roles: Roles, layout: SurveyLayout, notes: list[str], site: str | None = None) -> _Sheet:
    species = [table.header.names[column] for column in roles.species]
    if len(set(species)) < len(species):
        raise InputError("series", f"two columns are called {Counter(species).most_common(1)[0][0]!r}")
    if layout.species is None:
        refuse_by_name(species)
        _refuse_unnamed(table)
    values = _values(table, roles.species)
    if layout.species is None:
        refuse_by_values(species, values)
    protected = None
    if roles.protected is not None:
        protected = table.numbers(roles.protected, "protected", answers=True)
        table.refuse(~np.isin(protected, (0, 1)), roles.protected, "must be 0 or 1, or yes or no", "protected")
    sites = (
        _sites(table, roles.site)
        if roles.site is not None
        else None
        if site is None
        else np.full(len(values), site, object)
    )
    instants = times.instants(table, roles.time) if roles.time else None
    return _Sheet(table, roles, species, values, sites, instants, protected, notes + roles.notes(table.header))


def _refuse_unnamed(table: Table) -> None:
    """A column with no name may be empty, or come first and hold row numbers."""
    for column in sorted(set(range(table.frame.shape[1])) - set(table.header.named())):
        series = table.frame[column]
        if column or series.dtype.kind not in "iuf" or not series.is_unique or series.min() > 999:
            table.refuse(series.notna().to_numpy(), column, "the column has no name")


def _values(table: Table, columns: list[int]) -> Floats:
    block = table.frame[columns]
    if all(dtype.kind in "biuf" for dtype in block.dtypes):
        values = block.to_numpy(np.float64, na_value=np.nan)
    else:
        try:
            values = np.array([table.numbers(column, answers=True) for column in columns]).T
        except InputError as error:
            raise InputError("series", f"{error.problems[0][1]}; if the column is no species, {ADVICE}") from None
    if np.fmin.reduce(values, axis=None) < 0 or np.fmax.reduce(values, axis=None) == np.inf:
        row, column = np.argwhere((values < 0) | np.isinf(values))[0]
        cause = (
            f"{values[row, column]:g} is not a presence, count or density; leave a cell blank if it was not surveyed"
        )
        raise table.fault(row, columns[column], cause)
    return values


def _sites(table: Table, column: int) -> Any:
    codes, distinct = table.distinct(column)
    names = [cells.tidy(str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)) for cell in distinct]
    sites = np.array([*names, ""], object)[codes]
    table.refuse(sites == "", column, "the site is blank", "site")
    return sites


def _survey(sheets: list[_Sheet], layout: SurveyLayout) -> Survey:
    species, values = _side_by_side(sheets)
    sites, instants, protected = (_joined(sheets, part) for part in ("sites", "instants", "protected"))
    notes = list(dict.fromkeys(note for sheet in sheets for note in sheet.notes))
    steps, clock = None, Clock()
    described = [
        covariates.describe(sheets[0].table.header.names[column], [(s.table, s.roles.covariates[n]) for s in sheets])
        for n, column in enumerate(sheets[0].roles.covariates)
    ]
    measured = np.vstack(
        [
            np.hstack(
                [
                    np.empty((len(s.values), 0)),
                    *(covariates.values(c, s.table, column) for c, column in zip(described, s.roles.covariates)),
                ]
            )
            for s in sheets
        ]
    )
    if instants is not None:
        numbers = np.zeros(len(values), np.int32) if sites is None else pd.factorize(sites)[0].astype(np.int32)
        clock = times.clock_of(instants, numbers, layout.step)
        steps = times.steps(instants, clock)
        if clock != Clock():
            notes.append(f"A time step is {times.in_words(clock)}.")
        visits = pd.factorize(numbers.astype(np.int64) << 32 | steps - steps.min())[0]
        if sites is not None:
            _refuse_respelt_sites(sheets, sites, numbers, steps)
        if visits.max() + 1 < len(visits):
            kept = np.unique(visits, return_index=True)[1]
            values = _merged(sheets, values, protected, visits, kept, layout.replicates)
            measured = pd.DataFrame(measured).groupby(visits).mean().to_numpy()
            notes.append(f"Merged {len(visits):,} rows into {len(kept):,}, by the {layout.replicates} of replicates.")
            sites, steps, protected = (None if part is None else part[kept] for part in (sites, steps, protected))
    elif layout.step is not None:
        raise InputError("step", "needs a time column: name it with --time")
    if blanks := np.count_nonzero(np.isnan(values)):
        notes.append(f"{blanks:,} of {values.size:,} cells are blank, and count as not surveyed: an absence is a 0.")
    fields = {"species": species, "values": values, "times": steps, "protected": protected, "notes": notes}
    titles, roles = sheets[0].table.header.names, sheets[0].roles
    fields["columns"] = SurveyColumns(
        site=None if roles.site is None else titles[roles.site],
        time=[titles[c] for c in roles.time],
        protected=None if roles.protected is None else titles[roles.protected],
        covariates=described,
        clock=clock,
    )
    fields |= {
        "covariate_names": [n for c in described for n in c.names()],
        "covariates": measured if described else None,
        "steps_per_year": times.steps_per_year(clock),
    }
    return Survey.checked({**fields, "sites": () if sites is None else sites.tolist()})


def _side_by_side(sheets: list[_Sheet]) -> tuple[list[str], Floats]:
    """Stack the sheets' values. A species that a sheet lacks was not surveyed there."""
    if len(sheets) == 1:
        return sheets[0].species, sheets[0].values
    frame = pd.concat([pd.DataFrame(sheet.values, columns=sheet.species) for sheet in sheets])
    spelling: dict[str, str] = {}
    for name in frame.columns:
        other = spelling.setdefault(cells.key(name), name)
        if other != name and not any(name in sheet.species and other in sheet.species for sheet in sheets):
            raise InputError("series", f"one file has {other!r} and another {name!r}: spell a species one way")
    return list(frame.columns), frame.to_numpy()


def _joined(sheets: list[_Sheet], part: str) -> Any:
    parts = [getattr(sheet, part) for sheet in sheets]
    if len({None if values is None else values.dtype.kind for values in parts}) > 1:
        field = "time" if part == "instants" else part
        raise InputError(field, "the files must all have this column, with the same kind of value, or none must")
    return None if parts[0] is None else np.concatenate(parts)


def _place(sheets: list[_Sheet], row: int) -> str:
    return sheets[0].table.place(row) if row < (size := len(sheets[0].values)) else _place(sheets[1:], row - size)


def _refuse_respelt_sites(sheets: list[_Sheet], sites: Any, numbers: Ints, steps: Ints) -> None:
    """Sites `A` and `a` are two if both were visited at one time. Otherwise one may be a slip for the other."""
    firsts: dict[str, int] = {}
    for row in np.unique(numbers, return_index=True)[1].tolist():
        first = firsts.setdefault(sites[row].casefold(), row)
        if first != row and not np.isin(steps[numbers == numbers[row]], steps[numbers == numbers[first]]).any():
            cause = f"{sites[row]!r} differs from {sites[first]!r} only in letter case: spell a site one way"
            raise InputError("site", f"{_place(sheets, row)}: {cause}")


def _merged(
    sheets: list[_Sheet], values: Floats, protected: Floats | None, visits: Any, kept: Any, how: str | None
) -> Floats:
    def refuse(faulty: Any, field: str, cause: str) -> None:
        if faulty.any():
            row = int(faulty.argmax())
            first = _place(sheets, int(kept[visits[row]]))
            raise InputError(field, f"{_place(sheets, row)} has the same site and time step as {first}{cause}")

    if how is None:
        refuse(kept[visits] != np.arange(len(visits)), "replicates", ": say how to merge them (max, mean or sum)")
    if protected is not None:
        refuse(protected != protected[kept][visits], "protected", ", but another protection")
    groups = pd.DataFrame(values).groupby(visits)
    return (groups.sum(min_count=1) if how == "sum" else groups.max() if how == "max" else groups.mean()).to_numpy()
