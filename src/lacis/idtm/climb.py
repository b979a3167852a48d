"""One start on its way to a local maximum, and what it climbs."""

from dataclasses import dataclass

import numpy as np

from lacis.arrays import Floats
from lacis.idtm.observed import Observed


@dataclass(frozen=True)
class Climb:
    z: Floats  # types x nodes
    a: Floats
    value: float = -np.inf  # the log-likelihood plus any smoothing, once an optimiser has run
    converged: bool = False
    passes: int = 0  # evaluations of the likelihood so far
    radius: float = 0.2  # the paper's ε, which only sequential linear programming uses

    def __post_init__(self) -> None:
        # Another layout would compile the kernels again, and sum in another order than a worker's decoded copy.
        for name in ("z", "a"):
            object.__setattr__(self, name, np.ascontiguousarray(getattr(self, name)))


@dataclass(frozen=True)
class Hill:
    observed: Observed
    smoothing: float = 0.0  # the weight of `Σ log z + Σ log a(1 - a)`
    kept: float = 1.0  # the chance that an edge is seen
    slack: float = 1.0  # multiplies the gain that counts as negligible
