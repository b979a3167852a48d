"""The role of each column of a survey."""

import re
from dataclasses import dataclass, field

import numpy as np

from lacis.arrays import Floats
from lacis.errors import InputError
from lacis.readers import cells
from lacis.readers.layout import Shape, SurveyLayout
from lacis.readers.tables import Header, Table, listing

# Words that mark a column as something else wherever they stand in its name, and those that do so only alone:
# there are snow geese and long-eared bats.
_TELLING = """
    altitude area biomass comment comments conductivity date depth effort elevation habitat humidity id latitude
    longitude month notes objectid observer oxygen period plot precip precipitation protected protection quadrat
    rainfall replicate richness salinity season site sst station temp temperature time total transect treatment
    turbidity type visit week year zone
"""
_WORD = re.compile("[A-Z]+[a-z]*|[a-z]+")
_TELLING_ALONE = "abundance count day index lat lng location lon long note quarter rain region row snow sum value wind"


_VALUES = ("value", "count", "abundance", "density", "presence", "present", "occurrence", "cover", "number", "n")


@dataclass(frozen=True)
class Roles:
    shape: Shape
    site: int | None
    time: list[int]
    protected: int | None = None
    covariates: list[int] = field(default_factory=list)
    species: list[int] = field(default_factory=list)  # in a wide table
    names: int | None = None  # in the others, the column that names the species
    value: int | None = None
    ignored: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, table: Table, layout: SurveyLayout) -> "Roles":
        header = table.header
        names = _names_column(table, layout)
        wide = names is None
        listed = [header.require(name, "species") for name in layout.species or ()] if wide else []
        # In the other shapes, what is ignored may be a species.
        ignored = [
            header.require(n, "ignore") for n in layout.ignore if wide or header.find(n, field="ignore") is not None
        ]
        covariates = [header.require(name, "covariates") for name in layout.covariates]
        # A column with a role of its own is not taken for another by default.
        own = {*listed, *ignored, names}
        free = (
            Header(["" if column in own else name for column, name in enumerate(header.names)])
            if listed or ignored or not wide
            else header
        )

        def column(option: str, usual: str | None = None) -> int | None:
            given = getattr(layout, option)
            return (
                free.find(option, field=option) if given == usual else header.require(given, option) if given else None
            )

        site, protected = column("site", "site"), column("protected")
        time = _usual_time(free) if layout.time == ("time",) else [header.require(n, "time") for n in layout.time or ()]
        value = None if layout.value is None else header.require(layout.value, "value")
        single = (site, protected, names, value)
        taken = [c for c in (*single, *time, *listed, *set(covariates) - set(time), *set(ignored)) if c is not None]
        if len(set(taken)) < len(taken):
            raise InputError(table.field, f"the column {header.names[max(taken, key=taken.count)]!r} has two roles")
        rest = sorted(set(header.named()) - set(taken))
        if wide:
            if not (listed if layout.species is not None else rest):
                raise InputError("species", "no column is left to be a species")
            ignored += rest if listed else []
            return cls("wide", site, time, protected, covariates, listed or rest, ignored=ignored)
        if layout.shape == "species-rows" or (layout.shape is None and not time):
            if protected is not None or covariates:
                raise InputError("shape", "protection and covariates need a table with a row for each site and time")
            return cls("species-rows", site, [], names=names, ignored=ignored + rest + time)
        if not time:
            raise InputError("time", "a table with a row per species and visit needs a time column: pass --time")
        shape, value = _long_shape(header, rest, value, layout)
        rest = [column for column in rest if column != value]
        if site is None and layout.site == "site" and rest:
            cause = f"there is no column 'site', and {listing(header.names[column] for column in rest)} have no role"
            raise InputError("site", f"{cause}: name the site with --site, or pass --site '' if there is only one")
        return cls(shape, site, time, protected, covariates, [], names, value, ignored + rest)

    def in_words(self, header: Header) -> str:
        single = {"site": self.site, "protection": self.protected, "species": self.names, "value": self.value}
        roles = {role: [] if column is None else [column] for role, column in single.items()}
        roles = {"site": [], "time": self.time, **roles, "covariates": self.covariates, "ignored": self.ignored}
        note = header.in_words({**roles, "species": roles["species"] + self.species})
        return note if self.time else f"{note} The order of the rows is the time."


def _names_column(table: Table, layout: SurveyLayout) -> int | None:
    """Return the column that names each row's species. A wide table has none."""
    header = table.header
    if layout.shape == "wide":
        column = None
    elif layout.species_column is not None:
        column = header.require(layout.species_column, "species_column")
    else:
        column = header.find(*cells.SPECIES, field="species_column")
        if column is not None and layout.shape is None and header.names[column] in layout.ignore:
            column = None
        if column is None and layout.shape == "species-rows":
            column = int(header.keys[0] == cells.key(layout.site))
    if column is None and (layout.shape in ("long", "sightings") or layout.value is not None):
        raise InputError("species_column", f"name the column of species, among {listing(header.names)}")
    return column


def _long_shape(header: Header, rest: list[int], value: int | None, layout: SurveyLayout) -> tuple[Shape, int | None]:
    """Tell rows with a value from bare sightings, and find the value's column."""
    if value is None and len(usual := [column for column in rest if header.keys[column] in _VALUES]) > 1:
        raise InputError("value", f"pass --value to choose from {listing(header.names[column] for column in usual)}")
    if value is None and (usual or (layout.shape == "long" and len(rest) == 1)):
        value = (usual or rest)[0]
    if value is None and (layout.shape == "long" or (layout.shape is None and rest)):
        cause = f"if one of {listing(header.names[column] for column in rest)} is the species' value, pass --value"
        raise InputError("shape", f"{cause}; if each row is a sighting, pass --shape sightings")
    return layout.shape or ("sightings" if value is None else "long"), value


def _usual_time(header: Header) -> list[int]:
    if (column := header.find("time", "date", field="time")) is not None:
        return [column]
    year, month, day = (header.find(name, field="time") for name in ("year", "month", "day"))
    return [] if year is None else [year] if month is None else [year, month] if day is None else [year, month, day]


def refuse_by_name(names: list[str], what: str = "a species") -> None:
    telling, alone = set(_TELLING.split()), set(_TELLING_ALONE.split())

    def is_suspect(name: str) -> bool:
        words = map(str.lower, _WORD.findall(name))
        return name.strip() == "pH" or cells.key(name) in alone or not telling.isdisjoint(words)

    _refuse([name for name in names if is_suspect(name)], f"{what}, by its name")


def refuse_by_values(names: list[str], values: Floats) -> None:
    """Refuse row numbers, and a measurement that stands among columns of 0s and 1s."""
    if len(values) < 8:
        return
    top = values[:256]
    if (top == 0).any(axis=0).all() and not (np.diff(top, axis=0) == 1).all(axis=0).any():  # the usual case, quickly
        return
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    binary = np.isin(low, (0, 1)) & np.isin(high, (0, 1))
    measured = (low > 0) & ~binary
    suspect = measured if (binary | measured).all() and binary.sum() >= 2 * measured.sum() else np.zeros_like(binary)
    for column in np.flatnonzero(high - low == len(values) - 1):
        suspect[column] |= (np.diff(values[:, column]) == 1).all()
    _refuse([name for name, refused in zip(names, suspect, strict=True) if refused], "a species, by its values")


ADVICE = "give it a role with --site, --time, --covariates or --ignore, or list the species with --species"


def _refuse(suspects: list[str], why: str) -> None:
    if suspects:
        subject = listing(suspects) if len(suspects) == 1 else f"each of {listing(suspects)}"
        raise InputError("series", f"{subject} does not look like {why}: {ADVICE}")
