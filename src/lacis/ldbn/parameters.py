"""The few numbers that all species share, and how they are estimated: Fisher scoring on the log-odds of each range."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lacis.arrays import Floats
from lacis.ldbn.result import LdbnParameter

Values = Mapping[str, float]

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

    def values(self, point: Floats) -> dict[str, float]:
        return dict(
            zip(self.names, (self._low + (self._high - self._low) / (1 + np.exp(-point))).tolist(), strict=True)
        )

    def stretch(self, point: Floats) -> Floats:
        """Return each value's derivative in its own coordinate."""
        return np.asarray((self._high - self._low) / (2 + 2 * np.cosh(point)))

    def slopes(self, function: Callable[[Values], Floats], point: Floats) -> tuple[Floats, Floats]:
        """Return a positive function of the values, and the derivatives of its logarithm along a last axis."""
        at = function(self.values(point))
        slopes = np.zeros((*at.shape, len(point)))
        per_nudge = 1 / (_NUDGE * np.maximum(at, 1e-300))
        for index, nudge in enumerate(_NUDGE * np.eye(len(point))):
            slopes[..., index] = (function(self.values(point + nudge)) - at) * per_nudge
        return at, slopes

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
