"""What one cell of a table means."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import pandas as pd

MISSING = ("", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "None", "ND", "n.a.", "-", "–", "—", "?", ".")
ENDS = (
    *(("source", "target"), ("from", "to"), ("src", "dst"), ("fromnodeid", "tonodeid")),
    *(("parent", "child"), ("resource", "consumer"), ("prey", "predator"), ("sender", "receiver")),
)
SPECIES = ("species", "speciesid", "speciesname", "speciescode", "taxon", "taxonname", "taxa", "scientificname")
TOTALS = ("total", "totals", "sum")
_FAILURES = frozenset(("#CALC!", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!"))
_MISSING = {word.casefold() for word in MISSING}
_ANSWERS = dict.fromkeys(("yes", "y", "true", "t", "present"), 1.0) | dict.fromkeys(
    ("no", "n", "false", "f", "absent"), 0.0
)
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_GROUPING = re.compile(r"(?<=\d) (?=\d{3}\b)")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def tidy(text: str) -> str:
    """Drop stray spaces, and write an accented letter one way."""
    return (
        text.strip() if text.isascii() else unicodedata.normalize("NFC", " ".join(text.strip("\ufeff\u200b").split()))
    )


def key(name: Any) -> str:
    """Return a column's name without its letter case, spaces and punctuation."""
    text = tidy(str(name)).casefold()
    return text if text.isalnum() else "".join(filter(str.isalnum, text))


def loose(name: str) -> str:
    """Return what is left of a name without the slips of typing: letter case, width, spacing and a last full stop."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".").split())


def text(cell: Any) -> str:
    """Return a cell as a name. pandas holds whole numbers as floats in a column with a blank."""
    return tidy(str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell))


def names_ends(row: list[str]) -> bool:
    """Say whether a row has the usual titles of an edge's two ends."""
    keys = set(map(key, row))
    return any(keys.issuperset(pair) for pair in ENDS)


def failure(row: Iterable[Any]) -> str:
    """Return words about a cell that holds a spreadsheet's error, if any does."""
    failed = _FAILURES.intersection(row)
    return f"a formula has failed with {min(failed)}: mend it in the spreadsheet" if failed else ""


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def could_be_thousands(text: str) -> bool:
    return bool(_THOUSANDS.fullmatch(text))


def number(cell: Any, decimal: str = ".", *, answers: bool = False) -> float:
    """Return a cell's value, NaN if it is missing, or raise `ValueError`. With `answers`, yes is 1 and no is 0."""
    if not isinstance(cell, str):
        try:
            return math.nan if pd.isna(cell) else float(cell)
        except (TypeError, ValueError):
            raise ValueError(f"{cell!r} is not a number") from None
    text = _GROUPING.sub("", unicodedata.normalize("NFKC", tidy(cell)).casefold().replace("−", "-"))
    if text in _MISSING:
        return math.nan
    if answers and text in _ANSWERS:
        return _ANSWERS[text]
    if not is_number(text):
        raise ValueError(failure([cell]) or f"{cell!r} is not a number")
    if decimal not in text and could_be_thousands(text):
        readings = f"{re.sub('[.,]', '', text)} or {text.replace(',', decimal).replace('.', decimal)}"
        raise ValueError(f"{cell!r} could be {readings}: write it one of those ways")
    return float(text.replace(",", "."))
