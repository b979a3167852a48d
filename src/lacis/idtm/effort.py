"""How long work takes, guessed from sizes alone, so that a plan is the same on every machine."""

from collections.abc import Callable
from dataclasses import dataclass

from lacis.idtm import lbfgs, slp
from lacis.idtm.climb import Climb, Hill
from lacis.idtm.likelihood import heavy_pairs, needs_series
from lacis.idtm.observed import Observed

_SLICE_SECONDS = 0.5  # long climbs are cut into slices of this
_LEAST_SLICE = 50  # passes: the fast optimiser's memory is lost between slices


def pass_seconds(observed: Observed, types: int) -> float:
    """Guess the time of one step of the fast optimiser."""
    nodes, edges = observed.nodes * types * (6e-9 + 4e-10 * types), observed.edges + len(observed.hidden_targets)
    if needs_series(observed):
        return nodes + (types + 8) * 4e-10 * edges + (types + 2) * 2e-11 * heavy_pairs(observed)
    return 3e-6 + nodes + (types + 2) * 3e-11 * observed.pairs + 6e-10 * edges


@dataclass(frozen=True)
class Method:
    advance: Callable[[Hill, Climb, int], Climb]
    usual_passes: int
    most_passes: int
    slowness: float  # of a pass, against the fast optimiser's

    def pass_seconds(self, observed: Observed, types: int) -> float:
        return self.slowness * pass_seconds(observed, types)

    def slice_passes(self, observed: Observed, types: int) -> int:
        return max(_LEAST_SLICE, int(_SLICE_SECONDS / self.pass_seconds(observed, types)))


LBFGS = Method(lbfgs.advance, 200, 10_000, 1)
METHODS = {"lbfgs": LBFGS, "slp": Method(slp.advance, 3_000, 50_000, 4)}
