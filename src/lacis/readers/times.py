"""From years, months and dates to whole time steps."""

import calendar
from typing import Any

import numpy as np
import pandas as pd

from lacis.arrays import Floats, Ints
from lacis.data.survey import Clock
from lacis.errors import InputError
from lacis.readers import cells
from lacis.readers.layout import Period
from lacis.readers.tables import Table, listing

_PERIODS = {
    "day": ("day", 1),
    "week": ("day", 7),
    "month": ("month", 1),
    "quarter": ("month", 3),
    "year": ("month", 12),
}
MONTH_NAMES = {
    name.casefold(): n for names in (calendar.month_name, calendar.month_abbr) for n, name in enumerate(names)
}
_DATE_FORMATS = ("%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d/%b/%Y", "%d/%B/%Y", "%b/%d/%Y", "%B/%d/%Y", "%b/%Y", "%B/%Y")
_EPOCH = np.datetime64("1970-01-05")  # a Monday, where weeks start


def instants(table: Table, columns: list[int]) -> Any:
    """Return each row's time, as numbers or as dates."""
    times = _from_parts(table, columns) if len(columns) > 1 else _from_column(table, columns[0])
    table.refuse(np.isnan(times), columns[0], "the time is blank", "time")
    return times


def clock_of(times: Any, sites: Ints, step: Period | float | None) -> Clock:
    """Choose how times become steps. Without `step`, visits must be regular."""
    if times.dtype.kind != "M":
        if isinstance(step, str) and step != "year":
            raise InputError("step", f"a {step} needs dates, or a year and a month; these times are plain numbers")
        unit, length = "", 1 if isinstance(step, str) else step
    elif isinstance(step, str):
        unit, length = _PERIODS[step]
    else:
        months = times.astype("datetime64[M]")
        monthly = step is None and any(np.ptp(times - start) == np.timedelta64(0) for start in (months, months + 1))
        unit, length = "month" if monthly else "day", step
    counts = _in_units(times, unit)
    length = length or _regular_step(counts, sites, unit and f" {unit}")
    from_first = (unit == "day" and not isinstance(step, str)) or np.abs(counts).max() / length >= 2**30
    return Clock(unit=unit, step=length, origin=counts.min() if from_first else 0)


def steps(times: Any, clock: Clock) -> Ints:
    if (times.dtype.kind == "M") != bool(clock.unit):
        raise InputError("time", f"must be {'dates' if clock.unit else 'numbers'}, as in the survey")
    counts = np.floor((_in_units(times, clock.unit) - clock.origin) / clock.step + 1e-6)
    if np.abs(counts).max() >= 2**30:
        raise InputError("step", f"{in_words(clock)} is too short for these times")
    return np.asarray(counts, np.int32)


def steps_per_year(clock: Clock) -> int:
    """Weeks and days do not divide a year, so they have no fixed seasons."""
    return int(12 // clock.step) if clock.unit == "month" and 12 % clock.step == 0 else 0


def in_words(clock: Clock) -> str:
    return f"{clock.step:g} {clock.unit}{'s' if clock.unit and clock.step != 1 else ''}".strip()


def _in_units(times: Any, unit: str) -> Any:
    if unit == "month":
        return times.astype("datetime64[M]").astype(float) + 1970 * 12
    return (times - _EPOCH) / np.timedelta64(1, "D") if unit else times


def _regular_step(times: Floats, sites: Ints, unit: str) -> float:
    """Return the shortest interval between a site's visits, if it is usual and the others are multiples of it."""
    gaps, moves = np.diff(times), np.diff(sites)
    if ((moves < 0) | ((moves == 0) & (gaps < 0))).any():
        order = np.lexsort((times, sites))
        gaps, moves = np.diff(times[order]), np.diff(sites[order])
    gaps = gaps[moves == 0]
    if not (gaps := gaps[gaps > 0]).size:
        return 1.0
    multiples = gaps / gaps.min()
    if np.abs(multiples - multiples.round()).max() > 1e-6 or np.mean(multiples < 1.5) < 0.25:
        span = f"{gaps.min():g} to {gaps.max():g}{unit}{'s' if unit else ''}"
        example = "month or year" if unit else "1"
        raise InputError("step", f"visits are irregular, {span} apart: give a step's length, such as --step {example}")
    return float(f"{gaps.min():.12g}") if unit else float(f"{gaps.min():.9g}")


def _from_column(table: Table, column: int) -> Any:
    series = table.frame[column]
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.start_time
    if series.dtype.kind == "M":
        return series.dt.tz_localize(None).to_numpy("datetime64[s]")
    if series.dtype.kind in "biuf":
        return table.numbers(column, "time")
    codes, distinct = table.distinct(column)
    texts = pd.Series([cells.tidy(str(cell)) for cell in distinct], dtype=str)
    if texts.empty or cells.is_number(texts[0]):
        return table.numbers(column, "time")
    return np.append(_dates(table, column, codes, texts), np.datetime64("NaT"))[codes]


def _dates(table: Table, column: int, codes: Any, texts: "pd.Series[str]") -> Any:
    """Parse dates in the one format that fits them all. A time zone is dropped, since visits go by local date."""
    local = texts.str.replace(r"(:\d\d(?:\.\d+)?) ?(?:Z|[+-]\d\d:?\d\d)$", r"\1", regex=True)
    slashed = texts.str.replace(r"[-./, ]+", "/", regex=True)
    tried = [(local, "ISO8601"), *((slashed, form) for form in _DATE_FORMATS)]
    readings = [pd.to_datetime(text, format=form, errors="coerce").to_numpy("datetime64[s]") for text, form in tried]
    readings.sort(key=lambda dates: np.isnat(dates).sum())
    best, second = readings[:2]
    if np.isnat(best).any():
        faulty, cause = np.isnat(best), "is neither a number nor a date such as 2024-01-31"
    elif not np.isnat(second).any() and (best != second).any():
        faulty, cause = best != second, "could have the day or the month first: write dates as 2024-01-31"
    else:
        return best
    code = int(faulty.argmax())
    raise table.fault(int((codes == code).argmax()), column, f"{texts[code]!r} {cause}", "time")


def _from_parts(table: Table, columns: list[int]) -> Any:
    parts = {cells.key(table.header.names[column]): column for column in columns}
    if set(parts) not in ({"year", "month"}, {"year", "month", "day"}, {"year", "quarter"}):
        given = listing(table.header.names[column] for column in columns)
        raise InputError("time", f"several columns must be year with month (and day) or with quarter, not {given}")
    values = {}
    for part, column in parts.items():
        values[part] = table.converted(column, _month, "time") if part == "month" else table.numbers(column, "time")
        most = {"year": 9999, "quarter": 4, "month": 12, "day": 31}[part]
        wrong = ~np.isin(values[part], np.arange(1, most + 1))
        table.refuse(wrong, column, f"a {part} must be a whole number from 1 to {most}", "time")
    month = values["month"] if "month" in parts else 3 * values["quarter"] - 2
    months = ((values["year"] - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    dates = months.astype("datetime64[D]")
    if "day" in parts:
        dates += values["day"].astype(np.int64) - 1
        table.refuse(dates.astype("datetime64[M]") != months, parts["day"], "the month has no such day", "time")
    return dates.astype("datetime64[s]")


def _month(cell: Any) -> float:
    return MONTH_NAMES.get(cells.key(cell)) or cells.number(cell)
