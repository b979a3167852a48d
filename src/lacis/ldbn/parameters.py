"""The few numbers that a model or a prior is built from."""

from collections.abc import Mapping
from dataclasses import dataclass

Values = Mapping[str, float]


@dataclass(frozen=True)
class Parameter:
    name: str
    bounds: tuple[float, float]
    start: float  # where the first start begins
    usual: tuple[float, float]  # the range that the other starts are drawn from
