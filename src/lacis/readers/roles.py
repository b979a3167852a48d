"""The role of each column of a survey."""

import re
from dataclasses import dataclass

import numpy as np

from lacis.arrays import Floats
from lacis.errors import InputError
from lacis.readers import cells
from lacis.readers.layout import SurveyLayout
from lacis.readers.tables import Header, listing

# Words that mark a column as something else wherever they stand in its name, and those that do so only alone:
# there are snow geese and long-eared bats.
_TELLING = """
    altitude area biomass comment comments conductivity date depth effort elevation habitat humidity id latitude
    longitude month notes objectid observer oxygen period plot precip precipitation protected protection quadrat
    rainfall replicate richness salinity season site sst station temp temperature time total transect treatment
    turbidity type visit week year zone
"""
_TELLING_ALONE = "abundance count day index lat lng location lon long note quarter rain region row snow sum value wind"


@dataclass(frozen=True)
class Roles:
    site: int | None
    time: list[int]
    protected: int | None
    species: list[int]
    covariates: list[int]
    ignored: list[int]

    @classmethod
    def of(cls, header: Header, layout: SurveyLayout) -> "Roles":
        listed = [header.require(name, "species") for name in layout.species or ()]
        ignored = [header.require(name, "ignore") for name in layout.ignore]
        covariates = [header.require(name, "covariates") for name in layout.covariates]
        # A column with a role of its own is not taken for another by default.
        free = Header(["" if column in listed + ignored else name for column, name in enumerate(header.names)])
        if layout.site is None or layout.site == "site":
            site = free.find("site", field="site") if layout.site else None
        else:
            site = header.require(layout.site, "site")
        if layout.time == ("time",):
            time = _usual_time(free)
        else:
            time = [header.require(name, "time") for name in layout.time or ()]
        if layout.protected is None:
            protected = free.find("protected", field="protected")
        else:
            protected = header.require(layout.protected, "protected")
        taken = [
            column
            for column in (site, *time, protected, *listed, *set(covariates) - set(time), *set(ignored))
            if column is not None
        ]
        if len(set(taken)) < len(taken):
            raise InputError("series", f"the column {header.names[max(taken, key=taken.count)]!r} has two roles")
        rest = sorted(set(header.named()) - set(taken))
        if not (listed if layout.species is not None else rest):
            raise InputError("species", "no column is left to be a species")
        return cls(site, time, protected, listed or rest, covariates, ignored + rest if listed else ignored)

    def notes(self, header: Header) -> list[str]:
        def names(*columns: int | None) -> str:
            return listing(header.names[column] for column in columns if column is not None)

        roles = {
            "site": names(self.site),
            "time": names(*self.time) or "row order",
            "protection": names(self.protected),
            "species": names(*self.species),
            "covariates": names(*self.covariates),
            "ignored": names(*self.ignored),
        }
        return ["Columns: " + "; ".join(f"{role} {columns}" for role, columns in roles.items() if columns) + "."]


def _usual_time(header: Header) -> list[int]:
    if (column := header.find("time", "date", field="time")) is not None:
        return [column]
    year, month, day = (header.find(name, field="time") for name in ("year", "month", "day"))
    return [] if year is None else [year] if month is None else [year, month] if day is None else [year, month, day]


def refuse_by_name(names: list[str]) -> None:
    telling, alone = set(_TELLING.split()), set(_TELLING_ALONE.split())

    def is_suspect(name: str) -> bool:
        words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
        return name.strip() == "pH" or cells.key(name) in alone or not telling.isdisjoint(words)

    _refuse([name for name in names if is_suspect(name)], "by its name")


def refuse_by_values(names: list[str], values: Floats) -> None:
    """Refuse row numbers, and a measurement that stands among columns of 0s and 1s."""
    if len(values) < 8:
        return
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    binary = np.isin(low, (0, 1)) & np.isin(high, (0, 1))
    measured = (low > 0) & ~binary
    suspect = measured if (binary | measured).all() and binary.sum() >= 2 * measured.sum() else np.zeros_like(binary)
    for column in np.flatnonzero(high - low == len(values) - 1):
        suspect[column] |= (np.diff(values[:, column]) == 1).all()
    _refuse([name for name, refused in zip(names, suspect, strict=True) if refused], "by its values")


ADVICE = "give it a role with --site, --time, --covariates or --ignore, or list the species with --species"


def _refuse(suspects: list[str], why: str) -> None:
    if suspects:
        subject = listing(suspects) if len(suspects) == 1 else f"each of {listing(suspects)}"
        raise InputError("series", f"{subject} does not look like a species, {why}: {ADVICE}")
