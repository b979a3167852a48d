"""The few numbers that all species share, and how they are estimated: Fisher scoring on the log-odds of each range."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lacis.arrays import Floats
from lacis.ldbn.result import LdbnParameter

Values = Mapping[str, Any]  # numbers, or arrays of them that broadcast

_NUDGE = 1e-6
_MOST_MISSING = 0.97  # the share of information that an unknown network may cost; beyond it, the estimate is noise


@dataclass(frozen=True)
class Parameter:
    name: str
    bounds: tuple[float, float]
    start: float
    spread: float = 2.0  # of a normal prior about the start, on the free scale


class Scale:
    """Parameters as one unbounded vector, a point."""

    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self.names = [parameter.name for parameter in parameters]
        columns = np.array([(*one.bounds, one.start, one.spread) for one in parameters]).reshape(-1, 4).T
        self._low, self._high, start, spread = columns
        self.start, self._precision = self.point(start), spread**-2.0

    def point(self, values: Floats) -> Floats:
        return np.asarray(np.log((values - self._low) / (self._high - values)))

    def values(self, point: Floats) -> dict[str, Any]:
        """Given several points, along leading axes, each value is an array."""
        values = self._low + (self._high - self._low) / (1 + np.exp(-point))
        return dict(zip(self.names, values.tolist() if point.ndim == 1 else np.moveaxis(values, -1, 0), strict=True))

    def stretch(self, point: Floats) -> Floats:
        """Return each value's derivative in its own coordinate."""
        return np.asarray((self._high - self._low) / (2 + 2 * np.cosh(point)))

    def step(self, point: Floats, gradient: Floats, information: Floats, stride: float) -> Floats:
        pull = gradient - self._precision * (point - self.start)
        step = np.linalg.solve(information + np.diag(self._precision), pull)
        return np.asarray(point + (stride * step).clip(-1, 1))

    def estimates(self, point: Floats, complete: Floats, missing: Floats) -> tuple[LdbnParameter, ...]:
        """Add 95% intervals by Louis's method: the information given the network, less the variance of the score."""
        whiten = np.linalg.inv(np.linalg.cholesky(complete + np.diag(self._precision)))
        shares, directions = np.linalg.eigh(whiten @ missing @ whiten.T)
        variance = (whiten.T @ directions) ** 2 @ (1 / (1 - shares.clip(0, _MOST_MISSING)))
        reach = 1.96 * np.sqrt(np.minimum(variance, 1 / self._precision))
        values, low, high = (self.values(point + side * reach) for side in (0, -1, 1))
        return tuple(
            LdbnParameter(name=name, value=values[name], low=low[name], high=high[name])
            if informed
            else LdbnParameter(name=name, value=values[name])
            for name, informed in zip(self.names, complete.diagonal() > 1e-9, strict=True)
        )


def nudged(point: Floats) -> Floats:
    """Return a point, and below it that point moved a little along each axis."""
    return np.asarray(point + _NUDGE * np.eye(len(point) + 1, len(point), -1))


def log_slopes(results: Sequence[Floats] | Floats) -> tuple[Floats, Floats]:
    """From a positive function at `nudged` points, return it and, along a last axis, its logarithm's derivatives."""
    at = results[0]
    slopes, per_nudge = np.empty((*at.shape, len(results) - 1)), 1 / (_NUDGE * np.maximum(at, 1e-300))
    for axis, moved in enumerate(results[1:]):
        slopes[..., axis] = (moved - at) * per_nudge
    return at, slopes
