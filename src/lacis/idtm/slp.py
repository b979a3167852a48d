"""The paper's optimiser: sequential linear programming inside a shrinking box."""

import numpy as np

from lacis.arrays import Floats
from lacis.idtm.climb import Climb, Hill
from lacis.idtm.likelihood import evaluate, negligible, terms_near
from lacis.idtm.pairs import FLOOR

_SHARES = (1.0, 0.5, 0.25, 0.1)  # the points tried along the segment
_SHRINK = 0.7


def advance(hill: Hill, climb: Climb, passes: int) -> Climb:
    """Climb until converged, or for about this many passes. The hill must have no smoothing."""
    z, a, radius, used, converged = climb.z, climb.a, climb.radius, 0, False
    terms = terms_near(hill.observed, z, a, hill.kept)
    while used < passes and not converged:
        value, dz, da = evaluate(terms, z, a)
        top_z, top_a = solve_linear_program(z, a, dz, da, radius)
        promised = np.vdot(dz, top_z - z) + np.vdot(da, top_a - a)
        points = [(z + share * (top_z - z), a + share * (top_a - a)) for share in _SHARES]
        values = [evaluate(terms, *point)[0] for point in points]
        best = int(np.argmax(values))
        if values[best] <= value or _SHARES[best] < 0.5:
            radius *= _SHRINK
        if values[best] > value:
            (z, a), value = points[best], values[best]
        used, converged = used + 1 + len(_SHARES), bool(promised < hill.slack * negligible(value))
    return Climb(z, a, value, converged, climb.passes + used, radius)


def solve_linear_program(z: Floats, a: Floats, dz: Floats, da: Floats, radius: float) -> tuple[Floats, Floats]:
    """Return the feasible point within `radius` of each entry that maximises the linearised likelihood.

    The program separates. An entry of A follows its slope's sign. A node's memberships drop as low as they may, and
    what that frees is poured back into the steepest types first.
    """
    top_z = np.maximum(z - radius, 0)
    spare, nodes = 1 - top_z.sum(axis=0), np.arange(z.shape[1])
    for steepest in np.argsort(-dz, axis=0):
        poured = np.clip(spare, 0, z[steepest, nodes] + radius - top_z[steepest, nodes])
        top_z[steepest, nodes] += poured
        spare -= poured
    return top_z, np.clip(a + radius * np.sign(da), FLOOR, 1 - FLOOR)
