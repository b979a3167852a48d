"""Survey tables that name their species down a column, reshaped to a row per visit and a column per species."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lacis.arrays import Floats
from lacis.errors import InputError
from lacis.readers import cells, times
from lacis.readers.layout import SurveyLayout
from lacis.readers.roles import Roles, refuse_by_name
from lacis.readers.tables import Header, Table, listing

_DATED = re.compile(r"(.*?)[\s._-]*(\d{4}[-/.]\d\d(?:[-/.]\d\d)?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d+)(?: 00:00:00)?")
_TIME_WORDS = {"", "x", "t", "y", "time", "year", "yr", "visit", "survey", "period", "week", "month", "day"}
_SEASONS = {"spring", "summer", "autumn", "fall", "winter", "wet", "dry", "early", "late", "q1", "q2", "q3", "q4"}


@dataclass(frozen=True)
class Visits:
    """A table with a row per visit, and the species' values for those rows."""

    table: Table
    roles: Roles
    species: list[str]
    values: Floats
    notes: list[str]


def from_long(table: Table, roles: Roles, layout: SurveyLayout) -> Visits:
    """Gather rows of a species and its value, or of one sighting each, by site and time."""
    assert roles.names is not None
    numbers, species = _species(table, roles.names, layout)
    keys = [table.name_codes(roles.site)[0]] if roles.site is not None else []
    visits = _groups(*keys, times.instants(table, roles.time))
    amounts = np.ones(len(visits)) if roles.value is None else table.amounts([roles.value])[:, 0]
    named, notes = numbers >= 0, []
    if roles.shape == "long":
        table.refuse((numbers == -1) & (amounts > 0), roles.names, "the species is blank")
        visits = _with_replicates(visits, numbers, len(species))
    shape, places = (visits.max() + 1, len(species)), (visits * len(species) + numbers)[named]
    if roles.shape == "long":
        values = np.full(shape, np.nan)
        values.ravel()[places] = amounts[named]
        if len(places) < values.size and not (amounts == 0).any():
            cause = "no row has a 0: if a species with no row was absent, pass --shape sightings"
            raise InputError("shape", f"{cause}; if it was not surveyed, add the absences")
        if len(places) < values.size:
            notes.append("A species with no row at a visit counts as not surveyed; if absent, pass --shape sightings.")
    else:
        values = np.bincount(places, np.nan_to_num(amounts[named]), shape[0] * shape[1]).astype(float)
        uncounted = places[np.isnan(amounts[named])]
        values[uncounted[values[uncounted] == 0]] = np.nan
        notes.append(f"Read {len(places):,} sightings at {shape[0]:,} visits: a species with no row was absent.")
    return Visits(_first_rows(table, roles, visits), roles, species, values.reshape(shape), notes)


def from_species_rows(table: Table, roles: Roles, layout: SurveyLayout) -> Visits:
    """Turn a column per time, with titles such as `2001` or `north.2001`, into a row per visit."""
    assert roles.names is not None
    numbers, species = _species(table, roles.names, layout)
    columns, prefixes, instants = _dated_columns(table.header, roles.ignored, layout)
    amounts = table.amounts(columns)
    table.refuse((numbers == -1) & ~np.isnan(amounts).all(axis=1), roles.names, "the species is blank")
    site_of, sites = (np.zeros(len(numbers), int), [""]) if roles.site is None else table.name_codes(roles.site)
    named = numbers >= 0
    repeated = pd.Index(site_of * (len(species) + 2) + numbers).duplicated() & named
    table.refuse(repeated, roles.names, "the species has a row already; if another column is the site, pass --site")
    values = np.full((len(sites), len(columns), len(species)), np.nan)
    values[site_of[named], :, numbers[named]] = amounts[named]
    prefixes = prefixes if len(set(prefixes)) > 1 else [""] * len(columns)
    visited = [f"{site} {prefix}".strip() for site in sites for prefix in prefixes]
    frame = pd.DataFrame({0: visited, 1: instants * len(sites)})
    titles = [table.header.names[column] for column in columns]
    turned = Table(table.field, Header(["site", "time"]), frame, lambda row: f"the title {titles[row % len(titles)]!r}")
    used = {"site": [] if roles.site is None else [roles.site], "species": [roles.names], "times": columns}
    notes = [table.header.in_words({**used, "ignored": [c for c in roles.ignored if c not in columns]})]
    if any(prefixes):
        notes.append(f"The titles name the sites {listing(dict.fromkeys(prefixes))}.")
    own = Roles("species-rows", site=0 if any(visited) else None, time=[1])
    return Visits(turned, own, species, values.reshape(-1, len(species)), notes)


def has_dated_titles(titles: list[str]) -> bool:
    """Say whether all the titles, and two at least, are years or dates."""
    matches = [_DATED.fullmatch(title) for title in titles if title]
    return len(matches) > 1 and all(
        match and cells.key(match[1]) in ("", "x") and _is_year(match[2]) for match in matches
    )


def transposed(table: Table) -> Table:
    """Turn a table whose first column holds the titles, such as `site`, `year` and then each species."""
    titles = [table.header.names[0], *table.names(0)]
    columns = [column for column in range(1, table.frame.shape[1]) if table.frame[column].notna().any()]
    top = np.array([table.header.names[column] or None for column in columns], object)
    frame = pd.DataFrame(np.column_stack([top, table.frame[columns].to_numpy(object).T]))
    return Table(table.field, Header(titles), frame, lambda row: f"column {columns[row] + 1}", table.decimal, "row")


def _is_year(time: str) -> bool:
    return not time.isdecimal() or 1500 <= int(time) <= 2200


def _dated_columns(header: Header, free: list[int], layout: SurveyLayout) -> tuple[list[int], list[str], list[Any]]:
    """Return the columns that are visits, what stands before the time in each title, and the times."""
    ignored = {
        header.require(name, "ignore") for name in layout.ignore if header.find(name, field="ignore") is not None
    }
    titles = {column: header.names[column] for column in free if column not in ignored}
    dated = {column: title for column, title in titles.items() if any(map(str.isdigit, title))}
    if not dated and layout.shape == "species-rows" and titles:
        refuse_by_name(list(titles.values()), "a visit")
        return list(titles), [""] * len(titles), list(range(len(titles)))
    prefixes, instants = [], []
    for title in dated.values():
        if not (match := _DATED.fullmatch(title)):
            raise InputError("series", f"cannot find a time in the title {title!r}: rename it, or pass it to --ignore")
        if cells.key(match[1]) in _SEASONS:
            raise InputError("series", f"the title {title!r} names a season: write it as a month, such as 2024-04")
        if layout.shape is None and cells.key(match[1]) not in _TIME_WORDS and not _is_year(match[2]):
            raise InputError("shape", f"if {title!r} is a time, pass --shape species-rows; if not, pass it to --ignore")
        is_month = bool(match[1]) and cells.key(match[1]) in times.MONTH_NAMES
        prefixes.append("" if is_month or cells.key(match[1]) in _TIME_WORDS else match[1])
        instants.append(title if is_month else re.sub(r"^(\d{4})\.", r"\1-", match[2]).replace(".", "-"))
    if not dated:
        cause = "the table names its species in a column, and has no time"
        raise InputError("time", f"{cause}: pass --time, or --shape species-rows if each column is a visit")
    return list(dated), prefixes, instants


def _species(table: Table, column: int, layout: SurveyLayout) -> tuple[Any, list[str]]:
    """Number each row's species: -1 where it is blank, and -2 where it is left out."""
    codes, found = table.name_codes(column, blanks=True)
    for option, names in (("species", layout.species or ()), ("ignore", layout.ignore)):
        for name in names:
            if name not in found and (option == "species" or table.header.find(name, field=option) is None):
                raise InputError(option, f"there is no species {name!r}; the table has {listing(found)}")
    species = list(layout.species or sorted(set(found) - set(layout.ignore)))
    if layout.species is None:
        spelling: dict[str, str] = {}
        for name in species:
            if name in cells.MISSING or name.casefold() in ("none", "total"):
                cause = f"{name!r} may be no species: pass it to --ignore, or list the species with --species"
            elif (other := spelling.setdefault(cells.loose(name), name)) != name:
                cause = f"{name!r} may be a slip for {other!r}: spell it one way, or list --species"
            else:
                continue
            table.refuse(codes == found.index(name), column, cause)
    if not species:
        raise InputError("species", f"the column {table.header.names[column]!r} names no species that is to be used")
    number = {name: index for index, name in enumerate(species)}
    return np.array([*(number.get(name, -2) for name in found), -1])[codes], species


def _groups(*keys: Any) -> Any:
    """Number the distinct combinations of the keys, in the order that they come."""
    groups = None
    for key in keys:
        codes, distinct = pd.factorize(key, size_hint=2**10)
        groups = codes if groups is None else pd.factorize(groups * len(distinct) + codes, size_hint=2**10)[0]
    return groups


def _with_replicates(visits: Any, numbers: Any, count: int) -> Any:
    """Give a species' second row at one site and time a visit of its own, to be merged or refused as a replicate."""
    places = (visits * count + numbers)[numbers >= 0]
    if np.bincount(places).max(initial=0) < 2:
        return visits
    turns = np.zeros_like(visits)
    turns[numbers >= 0] = pd.Series(places).groupby(places).cumcount()
    return _groups(visits, turns)


def _first_rows(table: Table, roles: Roles, visits: Any) -> Table:
    """Keep a row for each visit. What describes a visit must be the same on all its rows, or blank."""
    rows = np.maximum.accumulate(visits).searchsorted(np.arange(visits.max() + 1))
    frame = table.frame.iloc[rows].copy()
    for column in (*roles.covariates, *([] if roles.protected is None else [roles.protected])):
        given = table.frame[column]
        first = given.groupby(visits).first()
        differs = given.notna().to_numpy() & (given.to_numpy() != first.to_numpy()[visits])
        table.refuse(differs, column, "an earlier row of this site and time has another value")
        frame[column] = first.set_axis(frame.index)
    return replace(table, frame=frame, place=lambda row: table.place(int(rows[row])))
