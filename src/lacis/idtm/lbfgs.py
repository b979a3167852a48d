"""The fast optimiser: preconditioned limited-memory BFGS on the free variables, compiled as a whole."""

from math import sqrt
from typing import Any

import numpy as np

from lacis.arrays import Floats, Singles
from lacis.compiled import kernel
from lacis.idtm.climb import Climb, Hill
from lacis.idtm.likelihood import needs_series, negligible, terms_near
from lacis.idtm.roots import Objective, from_roots, normalise, objective, release, to_roots

_MEMORY = 6  # steps kept
_PATIENCE = 10  # steps over which the gain must be negligible
_TRIALS = 20  # points tried along one line
_FIRST_LEG, _LEG = 20, 100  # passes
_SERIES_SLACK = 300.0  # gains below the series' own error are not worth a pass
_LARGE = 50_000  # nodes, past which the slack grows: such graphs creep on by far less than starts differ


def advance(hill: Hill, climb: Climb, passes: int) -> Climb:
    """Climb until converged, or for about this many passes."""
    observed, z, a, used, converged = hill.observed, climb.z, climb.a, 0, False
    x, work = to_roots(z, a), np.empty((3, *z.shape))
    least_slack = needs_series(observed) * _SERIES_SLACK * max(1, sqrt(observed.nodes / _LARGE))
    while used < passes and not converged:
        terms = terms_near(observed, z, a, hill.kept)
        z, a = np.empty(z.shape), np.empty(a.shape)
        goal = Objective(terms, hill.smoothing, max(hill.slack, least_slack), z, a, work)
        # The series' heavy nodes are fixed within a leg. Those of a raw start are a poor guess, so its leg is short.
        raw = terms.series and not climb.passes + used
        leg = min(passes - used, _FIRST_LEG if raw else _LEG) if terms.series else passes
        value, taken, converged = _maximise(goal, x, leg)
        from_roots(x, z, a)
        used, converged = used + taken, converged and not raw
    return Climb(z, a if observed.directed else (a + a.T) / 2, value, converged, climb.passes + used)


@kernel
def _maximise(goal: Objective, x: Floats, passes: int) -> tuple[float, int, bool]:
    """Move x uphill. Return the value, the passes used and whether it converged.

    A stall may be a saddle of the free variables. It is a maximum only if leaving the boundary gains nothing either.
    """
    size, used = len(x), 0
    gradient, scale, trial, spare = np.empty(size), np.empty(size), np.empty(size), np.empty((2, size))
    value = objective(goal, x, gradient, scale)
    while True:
        value, taken, stalled = _ascend(goal, x, value, gradient, scale, passes - used)
        used += taken
        if not stalled:
            return value, used, False
        normalise(x, goal.z, goal.a)
        value = objective(goal, x, gradient, scale)
        used, share, enough = used + 1, 1.0, goal.slack * negligible(value) / 8
        while release(x, gradient, scale, goal.z.size, share, trial) > enough:
            reached = objective(goal, trial, spare[0], spare[1])
            used, share = used + 1, share / 4
            if reached > value + enough:
                break
        else:
            return value, used, True
        value = reached
        for k in range(size):
            x[k], gradient[k], scale[k] = trial[k], spare[0, k], spare[1, k]


@kernel
def _ascend(
    goal: Objective, x: Floats, value: float, gradient: Floats, scale: Floats, passes: int
) -> tuple[float, int, bool]:
    """Step from x, keeping its gradient and scale current. Return the value, the passes used and whether it stalled."""
    size = len(x)
    trial, trial_gradient = np.empty(size), np.empty(size)
    # The memory only steers, so single precision does, and it stays in the cache.
    steps, changes = np.empty((_MEMORY, size), np.float32), np.empty((_MEMORY, size), np.float32)
    direction, curvatures, recent = np.empty(size, np.float32), np.empty(_MEMORY), np.empty(_PATIENCE)
    used, taken = 0, 0
    stored: Any = np.int64(0)  # a bare 0 would compile `_direction` a second time
    while used < passes:
        slope = _direction(gradient, scale, steps, changes, curvatures, stored, direction)
        length, overshot = 1.0, False
        for _ in range(_TRIALS):
            for k in range(size):
                trial[k] = x[k] + length * direction[k]
            gain = objective(goal, trial, trial_gradient, scale) - value
            used += 1
            curvature = 0.0
            for k in range(size):
                curvature += length * direction[k] * (gradient[k] - trial_gradient[k])
            if not gain >= 1e-4 * length * slope:  # back off to the top of a parabola
                length *= max(0.1, min(0.5, length * slope / (2 * (length * slope - gain))))
                overshot = True
            elif curvature < 0.1 * length * slope and not overshot:  # still as steep: Wolfe's second condition
                length *= 4
            else:
                break
        else:
            if not stored:
                return value, used, True  # not even the gradient leads higher
            stored = 0
            continue
        slot = stored % _MEMORY
        for k in range(size):
            steps[slot, k], changes[slot, k] = length * direction[k], gradient[k] - trial_gradient[k]
        for k in range(size):
            x[k], gradient[k] = trial[k], trial_gradient[k]
        curvatures[slot], stored = curvature, stored + 1 if curvature > 0 else 0
        recent[taken % _PATIENCE] = value
        value, taken = value + gain, taken + 1
        if taken >= _PATIENCE and value - recent[taken % _PATIENCE] < goal.slack * negligible(value):
            return value, used, True
    return value, used, False


@kernel
def _direction(
    gradient: Floats, scale: Floats, steps: Singles, changes: Singles, curvatures: Floats, stored: int, out: Singles
) -> float:
    """Fill `out` by the two-loop recursion, and return the slope along it."""
    size, oldest, weights = len(out), stored - min(stored, _MEMORY), np.empty(_MEMORY)
    for k in range(size):
        out[k] = gradient[k]
    for age in range(stored - 1, oldest - 1, -1):
        slot = age % _MEMORY
        weights[slot] = _dot(steps[slot], out) / curvatures[slot]
        _add(out, -weights[slot], changes[slot])
    stretch = 0.25
    if stored:
        slot, norm = (stored - 1) % _MEMORY, 0.0
        for k in range(size):
            norm += scale[k] * changes[slot, k] * changes[slot, k]
        stretch = curvatures[slot] / norm
    for k in range(size):
        out[k] *= stretch * scale[k]
    for age in range(oldest, stored):
        slot = age % _MEMORY
        _add(out, weights[slot] - _dot(changes[slot], out) / curvatures[slot], steps[slot])
    slope = 0.0
    for k in range(size):
        slope += gradient[k] * out[k]
    return slope


@kernel
def _dot(left: Singles, right: Singles) -> float:
    total = np.float32(0)
    for k in range(len(left)):
        total += left[k] * right[k]
    return float(total)


@kernel
def _add(target: Singles, weight: float, vector: Singles) -> None:
    for k in range(len(target)):
        target[k] += np.float32(weight) * vector[k]
