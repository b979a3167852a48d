"""From survey tables to a `Survey`: sites, time steps, protection, covariates and replicates."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from lacis.arrays import Floats, Ints
from lacis.data.survey import Clock, Covariate, Survey, SurveyColumns
from lacis.errors import InputError
from lacis.readers import cells, covariates, files, times
from lacis.readers.layout import SurveyLayout
from lacis.readers.shapes import Visits
from lacis.readers.visits import as_visits, open_table, read_visits


def read_survey(source: Any, layout: SurveyLayout) -> Survey:
    """Read a path, a DataFrame, a `Survey`, or a list of paths as the sites of one survey. Rows keep their order."""
    if isinstance(source, Survey):
        return source
    sources = list(source) if isinstance(source, list | tuple) and source else [source]
    if sources[1:] and not all(isinstance(path, str | PathLike) for path in sources):
        raise InputError("series", "a list must hold paths alone, one for each site")
    sheets = [read_visits(source, layout) for source in sources]
    species, values = _side_by_side(sheets)
    numbers, sites = _sites(sheets, sources)
    instants = _joined("time", [times.instants(s.table, s.roles.time) if s.roles.time else None for s in sheets])
    if instants is None and layout.step is not None:
        raise InputError("step", "needs a time column: name it with --time")
    clock = Clock() if instants is None else times.clock_of(instants, numbers, layout.step)
    columns = _columns(sheets, clock)
    rows = {"values": values, "numbers": numbers, **_conditions(sheets, columns.covariates)}
    notes = list(dict.fromkeys(note for sheet in sheets for note in sheet.notes))
    if clock != Clock():
        notes.append(f"A time step is {times.in_words(clock)}.")
    if instants is not None:
        rows["times"] = times.steps(instants, clock)
        _refuse_respelt_sites(sheets, sites, rows)
        rows = _merged(sheets, rows, layout.replicates or ("sum" if columns.shape == "sightings" else None), notes)
    if blanks := np.count_nonzero(np.isnan(rows["values"])):
        notes.append(
            f"{blanks:,} of {rows['values'].size:,} cells are blank, and count as not surveyed, not as absent."
        )
    numbers = rows.pop("numbers")
    rows["sites"] = np.array(sites, object)[numbers].tolist() if sites else ()
    return Survey.checked({**rows, **_described(species, columns), "notes": notes})


def read_rows(source: Any, columns: SurveyColumns, species: Sequence[str]) -> Survey:
    """Read new rows as a survey was read, in the order given. Other columns are ignored.

    The rows need make no transition and may repeat, so the result is for looking at and not for a job.
    Without the time columns it has no times and no seasons. A long table gives a row for each visit.
    """
    layout = SurveyLayout(site=columns.site or "site", species_column=columns.species, time=columns.time or ("time",))
    table, _ = open_table(source, layout, "rows")

    def has(name: str | None) -> bool:
        return name is not None and table.header.find(name, field="rows") is not None

    site = columns.site or "site"
    options: dict[str, Any] = {
        "site": site if has(site) and site not in species else None,
        "time": columns.time if any(map(has, columns.time)) else None,
        "protected": columns.protected,
        "covariates": [covariate.column for covariate in columns.covariates],
    }
    if has(columns.species):
        options |= {"shape": columns.shape, "species_column": columns.species, "value": columns.value}
    elif columns.shape == "species-rows" and not has(species[0]):
        options |= {"shape": "species-rows"}
    else:
        options |= {"shape": "wide", "species": species}
    sheet = as_visits(table, SurveyLayout.checked(options))
    if columns.protected is None:
        sheet = replace(sheet, roles=replace(sheet.roles, protected=None))
    values = sheet.values
    if sheet.roles.shape != "wide":
        values = (
            pd.DataFrame(values, columns=sheet.species)
            .reindex(columns=list(species), fill_value=_unlisted(sheet))
            .to_numpy()
        )
    numbers, sites = _sites([sheet], [source])
    fields = {**_conditions([sheet], columns.covariates), **_described(species, columns)}
    if sheet.roles.time:
        fields["times"] = times.steps(times.instants(sheet.table, sheet.roles.time), columns.clock)
    else:
        fields["steps_per_year"] = 0
    fields |= {"values": np.array(values, np.float64, order="C"), "sites": tuple(sites[n] for n in numbers if sites)}
    return Survey.model_construct(**fields)


def _described(species: Sequence[str], columns: SurveyColumns) -> dict[str, Any]:
    yearly = list(map(cells.key, columns.time)) == ["year"] and columns.clock == Clock()
    return {
        "species": tuple(species),
        "columns": columns,
        "covariate_names": tuple(name for covariate in columns.covariates for name in covariate.names()),
        "steps_per_year": 1 if yearly else times.steps_per_year(columns.clock),
    }


def _columns(sheets: list[Visits], clock: Clock) -> SurveyColumns:
    roles, titles = sheets[0].roles, sheets[0].table.header.names
    single = {"site": roles.site, "protected": roles.protected, "species": roles.names, "value": roles.value}
    described = [
        covariates.describe(titles[column], [(sheet.table, sheet.roles.covariates[index]) for sheet in sheets])
        for index, column in enumerate(roles.covariates)
    ]
    fields = {"shape": roles.shape, "time": [titles[c] for c in roles.time], "covariates": described, "clock": clock}
    return SurveyColumns.checked({**fields, **{role: titles[c] for role, c in single.items() if c is not None}})


def _conditions(sheets: list[Visits], described: Sequence[Covariate]) -> dict[str, Any]:
    """Return each row's protection and covariates."""

    def protection(sheet: Visits) -> Any:
        if (column := sheet.roles.protected) is None:
            return None
        values = sheet.table.numbers(column, "protected", answers=True)
        sheet.table.refuse((values != 0) & (values != 1), column, "must be 0 or 1, or yes or no", "protected")
        return values.astype(np.int32)

    def measured(sheet: Visits) -> Any:
        pairs = zip(described, sheet.roles.covariates, strict=True)
        return np.hstack([covariates.values(covariate, sheet.table, column) for covariate, column in pairs])

    return {
        "protected": _joined("protected", list(map(protection, sheets))),
        "covariates": _joined("covariates", list(map(measured, sheets))) if described else None,
    }


def _sites(sheets: list[Visits], sources: list[Any]) -> tuple[Ints, list[str]]:
    """Number each row's site, and list the names. Each of several files with no site column is a site."""
    stems = [files.unzipped(path).stem for path in sources] if sources[1:] else [""]
    stems = stems if len(set(stems)) == len(stems) else list(map(str, sources))
    number: dict[str, int] = {}
    parts = []
    for sheet, stem in zip(sheets, stems, strict=True):
        column = sheet.roles.site
        codes, names = (np.zeros(len(sheet.values), int), [stem]) if column is None else sheet.table.name_codes(column)
        parts.append(np.array([number.setdefault(name, len(number)) for name in names], np.int32)[codes])
    return np.concatenate(parts), list(number) if any(number) else []


def _unlisted(sheet: Visits) -> float:
    """Return the value of a species that a sheet lacks: absent among sightings, and otherwise not surveyed."""
    return 0.0 if sheet.roles.shape == "sightings" else np.nan


def _side_by_side(sheets: list[Visits]) -> tuple[list[str], Floats]:
    if len(sheets) == 1:
        return sheets[0].species, sheets[0].values
    species = list(dict.fromkeys(name for sheet in sheets for name in sheet.species))
    spelling: dict[str, str] = {}
    for name in species:
        other = spelling.setdefault(cells.key(name), name)
        if other != name and not any(name in sheet.species and other in sheet.species for sheet in sheets):
            raise InputError("series", f"one file has {other!r} and another {name!r}: spell a species one way")
    frames = (
        pd.DataFrame(s.values, columns=s.species).reindex(columns=species, fill_value=_unlisted(s)) for s in sheets
    )
    return species, pd.concat(frames).to_numpy()


def _joined(field: str, parts: list[Any]) -> Any:
    if len({None if values is None else values.dtype.kind for values in parts}) > 1:
        raise InputError(field, "the files must all have this column, with the same kind of value, or none must")
    return None if parts[0] is None else np.concatenate(parts)


def _place(sheets: list[Visits], row: int) -> str:
    for sheet in sheets:
        if row < len(sheet.values):
            break
        row -= len(sheet.values)
    return sheet.table.place(row)


def _refuse_respelt_sites(sheets: list[Visits], sites: list[str], rows: dict[str, Any]) -> None:
    """Sites `A` and `a` are two if a species was surveyed in both at one time. Otherwise one may be a slip."""

    def surveyed(site: int) -> set[tuple[int, int]]:
        own = rows["numbers"] == site
        visits, species = np.nonzero(~np.isnan(rows["values"][own]))
        return set(zip(rows["times"][own][visits].tolist(), species.tolist(), strict=True))

    firsts: dict[str, int] = {}
    for number, site in enumerate(sites):
        first = firsts.setdefault(site if site.isascii() and site.isdigit() else cells.loose(site), number)
        if first != number and (sheets[0].roles.shape == "sightings" or not surveyed(first) & surveyed(number)):
            cause = f"{site!r} differs from {sites[first]!r} only in letter case or the like: spell a site one way"
            raise InputError("site", f"{_place(sheets, int((rows['numbers'] == number).argmax()))}: {cause}")


def _merged(sheets: list[Visits], rows: dict[str, Any], how: str | None, notes: list[str]) -> dict[str, Any]:
    """Merge the rows of one site and time step."""
    keys = pd.Index(rows["numbers"].astype(np.int64) << 32 | rows["times"] - rows["times"].min())
    if keys.is_unique:
        return rows
    visits = pd.factorize(keys)[0]
    kept = np.unique(visits, return_index=True)[1]

    def refuse(faulty: Any, field: str, cause: str) -> None:
        if faulty.any():
            row = int(faulty.argmax())
            first = _place(sheets, int(kept[visits[row]]))
            raise InputError(field, f"{_place(sheets, row)} has the same site and time step as {first}{cause}")

    if how is None:
        cause = ": say how to merge them with --replicates max, mean or sum, or name the sites with --site"
        refuse(keys.duplicated(), "replicates", cause)
    if rows["protected"] is not None:
        refuse(rows["protected"] != rows["protected"][kept][visits], "protected", ", but another protection")
    merged = {name: None if part is None else part[kept] for name, part in rows.items()}
    groups = pd.DataFrame(rows["values"]).groupby(visits)
    merged["values"] = (groups.sum(min_count=1) if how == "sum" else groups.agg(how)).to_numpy()
    if rows["covariates"] is not None:
        merged["covariates"] = pd.DataFrame(rows["covariates"]).groupby(visits).mean().to_numpy()
    notes.append(f"Merged {len(visits):,} visits into {len(kept):,}, by the {how} of those in one time step.")
    return merged
