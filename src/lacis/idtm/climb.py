"""One start on its way to a local maximum."""

from dataclasses import dataclass

import numpy as np

from lacis.arrays import Floats


@dataclass(frozen=True)
class Climb:
    z: Floats  # types x nodes
    a: Floats
    log_likelihood: float = -np.inf  # exact, once an optimiser has run
    converged: bool = False
    passes: int = 0  # evaluations of the likelihood so far
    radius: float = 0.2  # the paper's ε, which only sequential linear programming uses
