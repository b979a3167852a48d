"""Standard errors by the parametric bootstrap: graphs drawn from the fit are refitted, and compared with it.

The main error is a bias: the fitted simplex swells to hold the noise of the outermost nodes, which exaggerates A.
Graphs drawn from the maximum itself hide it, since that simplex can swell no further. So they are drawn from a smoothed
fit, and then from one that is shrunk by the noise that the first stage measured.
"""

from functools import partial

import numpy as np

from lacis.arrays import Floats
from lacis.idtm import lbfgs
from lacis.idtm.climb import Climb, Hill
from lacis.idtm.effort import LBFGS, pass_seconds
from lacis.idtm.identify import identifiable
from lacis.idtm.observed import Observed
from lacis.idtm.options import REPLICATES
from lacis.idtm.search import climbed, flat_fit
from lacis.idtm.simulate import drawn_edges
from lacis.idtm.starts import softened
from lacis.idtm.streams import Stream
from lacis.jobs.plan import Plan, each, generator, unit

_GROUPS = 10
_PASSES = 500
_SMOOTHING = 0.3
_MOST_SHRUNK = 0.5


def standard_errors(observed: Observed, fit: Climb, seed: int) -> Plan[tuple[Floats, Floats]]:
    """Return the root-mean-square errors of Z (types x nodes) and A, each the larger of two stages'."""
    smooth = yield from climbed(Hill(observed, _SMOOTHING), len(fit.z), partial(softened, observed, fit), _PASSES)
    first = yield from _errors(observed, smooth, seed, 0)
    second = yield from _errors(observed, _shrunk(smooth, first[0]), seed, 1)
    return np.maximum(first[0], second[0]), np.maximum(first[1], second[1])


def _shrunk(fit: Climb, errors: Floats) -> Climb:
    """Move each face of the simplex inward by the error of the nodes near it, and those that it passes with it."""
    near = fit.z <= np.median(fit.z, axis=1, keepdims=True)
    shifts = np.array([np.median(row[chosen]) for row, chosen in zip(errors, near, strict=True)])
    shifts *= _MOST_SHRUNK / max(_MOST_SHRUNK, shifts.sum())
    z, corners = np.maximum(fit.z - shifts[:, None], 0), (1 - shifts.sum()) * np.eye(len(shifts)) + shifts
    return Climb(z / z.sum(axis=0), corners @ fit.a @ corners.T)


def _errors(observed: Observed, truth: Climb, seed: int, stage: int) -> Plan[tuple[Floats, Floats]]:
    groups = [range(stage * REPLICATES + first, (stage + 1) * REPLICATES, _GROUPS) for first in range(_GROUPS)]
    seconds = LBFGS.usual_passes * pass_seconds(observed, len(truth.z))
    sums = yield from each(unit(seconds * len(group), _squares, observed, truth, seed, group) for group in groups)
    z, a = (np.sqrt(sum(part) / REPLICATES) for part in zip(*sums, strict=True))
    return z, a


def _squares(observed: Observed, truth: Climb, seed: int, replicates: range) -> tuple[Floats, Floats]:
    z_squares, a_squares, hidden = np.zeros(truth.z.shape), np.zeros(truth.a.shape), observed.hidden_keys()
    truth = Climb(*identifiable(truth.z, truth.a, directed=observed.directed))
    for replicate in replicates:
        i, j = drawn_edges(generator(seed, Stream.REPLICATE, replicate), truth.z.T, truth.a, directed=observed.directed)
        drawn = observed.listing((i * observed.nodes + j)[observed.possible(i, j)], hidden)
        fit = flat_fit(drawn, len(truth.z)) or lbfgs.advance(Hill(drawn), softened(drawn, truth), _PASSES)
        z, a = identifiable(fit.z, fit.a, directed=observed.directed)
        z_squares, a_squares = z_squares + (z - truth.z) ** 2, a_squares + (a - truth.a) ** 2
    return z_squares, a_squares
