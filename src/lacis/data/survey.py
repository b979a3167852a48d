"""A survey: a row per site and time, a column per species."""

from collections import Counter
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from lacis.arrays import Floats, Ints
from lacis.errors import InputError
from lacis.records import Record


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
    notes: tuple[str, ...] = ()
    """How the input was read, for the summary."""

    def transitions(self) -> tuple[Ints, Ints]:
        """Return the rows that have a next row, by site and then time, and those next rows."""
        before, after, gap = self._neighbours()
        return before[gap == 1], after[gap == 1]

    def site_numbers(self) -> Ints:
        """Return each row's site, numbered in the order of the names."""
        return np.unique(self.sites or [""] * len(self.values), return_inverse=True)[1].astype(np.int32)

    def _neighbours(self) -> tuple[Ints, Ints, Ints]:
        sites = self.site_numbers()
        order = np.lexsort((sites,) if self.times is None else (self.times, sites)).astype(np.int32)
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
        if np.isinf(self.values).any() or (self.values < 0).any():
            raise InputError("values", "must be finite and not negative")
        rows = len(self.values)
        for field, column in (("sites", self.sites or None), ("times", self.times), ("protected", self.protected)):
            if column is not None and (len(column) != rows or getattr(column, "ndim", 1) != 1):
                raise InputError(field, f"must have one entry for each of the {rows} rows")
        if self.protected is not None and not np.isin(self.protected, (0, 1)).all():
            raise InputError("protected", "must be 0 or 1")
        before, _, gap = self._neighbours()
        if self.times is not None and (repeated := before[gap == 0]).size:
            site = f" at site {self.sites[repeated[0]]!r}" if self.sites else ""
            raise InputError("times", f"time {self.times[repeated[0]]} is repeated{site}")
        return self
