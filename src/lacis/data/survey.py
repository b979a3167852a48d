"""A survey: a row per site and time, a column per species."""

from collections import Counter
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from lacis.arrays import Floats, Ints
from lacis.errors import InputError
from lacis.records import Record


class Clock(Record):
    """A time's step is `floor((time - origin) / step)`."""

    unit: str = Field(default="", pattern="^(month|day|)$")
    """`month` counts from January of year 0 and `day` from Monday 1970-01-05. Left out, times are plain numbers."""
    step: float = Field(default=1, gt=0)
    origin: float = 0


class Covariate(Record):
    column: str
    categories: tuple[str, ...] = ()
    """Left out, the column holds numbers. Otherwise each category but the first has a 0/1 covariate."""

    def names(self) -> list[str]:
        return [f"{self.column}={category}" for category in self.categories[1:]] or [self.column]


class SurveyColumns(Record):
    """How a survey's table was read, so that new rows can be read the same way."""

    shape: str = Field(default="wide", pattern="^(wide|long|sightings|species-rows)$")
    site: str | None = None
    time: tuple[str, ...] = ()
    species: str | None = None
    value: str | None = None
    protected: str | None = None
    covariates: tuple[Covariate, ...] = ()
    clock: Clock = Field(default_factory=Clock)


class Survey(Record):
    """Rows come in any order. Two rows of one site make a transition when their times differ by exactly 1."""

    species: tuple[str, ...] = Field(min_length=1)
    values: Floats
    """Rows by species: a presence, count or density; NaN where the species was not surveyed."""
    sites: tuple[str, ...] = ()
    """Each row's site. Left out, there is one site."""
    times: Ints | None = None
    """Each row's time, in steps. Left out, a site's rows follow one another."""
    protected: Ints | None = None
    """Whether the step from each row to the next is protected: 0 or 1."""
    covariate_names: tuple[str, ...] = ()
    covariates: Floats | None = None
    """Rows by covariates, if there are any; NaN where missing."""
    steps_per_year: int = Field(default=0, ge=0)
    """Above 0, `times % steps_per_year` is the season."""
    columns: SurveyColumns = Field(default_factory=SurveyColumns)
    """How the table was read. Once validated, it names the protection and covariates of any survey that has them."""
    notes: tuple[str, ...] = ()
    """How the input was read, for the summary."""

    def transitions(self) -> tuple[Ints, Ints]:
        """Return the rows that have a next row, by site and then time, and those next rows."""
        before, after, gap = self._neighbours()
        return before[gap == 1], after[gap == 1]

    def site_numbers(self) -> Ints:
        """Return each row's site, numbered in the order of the names."""
        number = {name: index for index, name in enumerate(sorted(set(self.sites)))}
        rows = len(self.values)
        return np.fromiter(map(number.__getitem__, self.sites), np.int32, rows) if number else np.zeros(rows, np.int32)

    def _neighbours(self) -> tuple[Ints, Ints, Ints]:
        sites = self.site_numbers()
        keys = sites if self.times is None else (sites.astype(np.int64) << 32) + self.times
        order = keys.argsort(kind="stable").astype(np.int32)
        same_site = sites[order[1:]] == sites[order[:-1]]
        before, after = order[:-1][same_site], order[1:][same_site]
        return before, after, np.ones_like(before) if self.times is None else self.times[after] - self.times[before]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(set(self.species)) < len(self.species):
            raise InputError("species", f"two species are called {Counter(self.species).most_common(1)[0][0]!r}")
        if self.values.ndim != 2 or self.values.shape[1] != len(self.species) or not self.values.size:
            raise InputError(
                "values", f"must have a row per survey, and a column for each of {len(self.species)} species"
            )
        if np.fmin.reduce(self.values, axis=None) < 0 or np.fmax.reduce(self.values, axis=None) == np.inf:
            raise InputError("values", "must be finite and not negative")
        rows = len(self.values)
        for field, column in (("sites", self.sites or None), ("times", self.times), ("protected", self.protected)):
            if column is not None and (len(column) != rows or getattr(column, "ndim", 1) != 1):
                raise InputError(field, f"must have one entry for each of the {rows} rows")
        if self.protected is not None and not np.isin(self.protected, (0, 1)).all():
            raise InputError("protected", "must be 0 or 1")
        if self.steps_per_year and self.times is None:
            raise InputError("steps_per_year", "needs `times`")
        self._check_covariates()
        before, _, gap = self._neighbours()
        if self.times is not None and (repeated := before[gap == 0]).size:
            site = f" at site {self.sites[repeated[0]]!r}" if self.sites else ""
            raise InputError("times", f"time {self.times[repeated[0]]} is repeated{site}")
        if not self.columns.model_fields_set:
            self.__dict__["columns"] = self._plain_columns()
        return self

    def _check_covariates(self) -> None:
        names, rows = self.covariate_names, len(self.values)
        if len(set(names)) < len(names):
            raise InputError("covariate_names", f"two covariates are called {Counter(names).most_common(1)[0][0]!r}")
        if ((rows, 0) if self.covariates is None else self.covariates.shape) != (rows, len(names)):
            raise InputError("covariates", f"must have {rows} rows, and a column for each of {len(names)} names")
        if self.covariates is not None and np.isinf(self.covariates).any():
            raise InputError("covariates", "must be finite")
        if self.columns.model_fields_set and names != tuple(n for c in self.columns.covariates for n in c.names()):
            raise InputError("columns.covariates", "must describe those of `covariate_names`, in order")

    def _plain_columns(self) -> SurveyColumns:
        """Describe a survey that came as arrays, by the usual names."""
        return SurveyColumns(
            site="site" if self.sites else None,
            time=() if self.times is None else ("time",),
            protected=None if self.protected is None else "protected",
            covariates=tuple(Covariate(column=name) for name in self.covariate_names),
        )
