"""Covariates: a column of numbers as it is, and a column of categories as a 0/1 column for each but the first."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lacis.arrays import Floats
from lacis.data.survey import Covariate
from lacis.errors import InputError
from lacis.readers import cells
from lacis.readers.tables import Table, listing

_MOST_CATEGORIES = 50


def describe(name: str, columns: Sequence[tuple[Table, int]]) -> Covariate:
    """Tell numbers from categories, given the covariate's column in each table."""
    found = {text for table, column in columns for text in table.names(column, blanks=True).tolist()}
    found = {text for text in found if not _is_missing(text)}
    if not found:
        raise InputError("covariates", f"the column {name!r} is empty")
    declared = any(table.frame[column].dtype == "category" for table, column in columns)
    # Among numbers, a word is more likely a slip than a category, and is refused when the column is read.
    if not declared and 2 * sum(map(cells.is_number, found)) >= len(found):
        return Covariate(column=name)
    categories = sorted({text.casefold(): text for text in sorted(found)}.values(), key=str.casefold)
    if not 2 <= len(categories) <= _MOST_CATEGORIES:
        cause = f"must have from 2 to {_MOST_CATEGORIES} categories, and has {listing(categories)}"
        raise InputError("covariates", f"the column {name!r} {cause}")
    return Covariate(column=name, categories=tuple(categories))


def values(covariate: Covariate, table: Table, column: int) -> Floats:
    if not covariate.categories:
        return table.numbers(column, "covariates")[:, None]
    numbers = {category.casefold(): number for number, category in enumerate(covariate.categories)}

    def number(cell: Any) -> float:
        text = cells.text(cell)
        if text.casefold() not in numbers and not _is_missing(text):
            raise ValueError(f"{text!r} is none of the survey's categories, {listing(covariate.categories)}")
        return numbers.get(text.casefold(), np.nan)

    codes = table.converted(column, number, "covariates")[:, None]
    return np.where(np.isnan(codes), np.nan, codes == np.arange(1, len(numbers)))


def _is_missing(text: str) -> bool:
    return text in cells.MISSING and text != "None"  # a treatment may well be called None
