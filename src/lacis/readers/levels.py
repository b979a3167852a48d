"""Trophic levels."""

from os import PathLike
from typing import Any

import pandas as pd


def read_levels(source: Any) -> dict[str, float]:
    if isinstance(source, str | PathLike):
        source = pd.read_csv(source, index_col=0).iloc[:, 0]
    return {str(name): float(level) for name, level in source.items() if not pd.isna(level)}
