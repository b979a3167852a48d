"""Standard errors by the parametric bootstrap: graphs drawn from the fit are refitted, and compared with it."""

import numpy as np

from lacis.arrays import Floats
from lacis.idtm import lbfgs
from lacis.idtm.climb import Climb, Hill
from lacis.idtm.effort import LBFGS, pass_seconds
from lacis.idtm.identify import identifiable
from lacis.idtm.observed import Observed
from lacis.idtm.options import REPLICATES
from lacis.idtm.search import flat_fit
from lacis.idtm.simulate import drawn_edges
from lacis.idtm.starts import softened
from lacis.idtm.streams import Stream
from lacis.jobs.plan import Plan, each, generator, unit

_GROUPS = 10
_PASSES = 500


def standard_errors(observed: Observed, truth: Climb, seed: int) -> Plan[tuple[Floats, Floats]]:
    """Return the root-mean-square errors of Z (types x nodes) and A. They include the bias, which is not small."""
    groups = [range(first, REPLICATES, _GROUPS) for first in range(_GROUPS)]
    seconds = LBFGS.usual_passes * pass_seconds(observed, len(truth.z))
    sums = yield from each(unit(seconds * len(group), _squares, observed, truth, seed, group) for group in groups)
    z, a = (np.sqrt(sum(part) / REPLICATES) for part in zip(*sums, strict=True))
    return z, a


def _squares(observed: Observed, truth: Climb, seed: int, replicates: range) -> tuple[Floats, Floats]:
    z_squares, a_squares, hidden = np.zeros(truth.z.shape), np.zeros(truth.a.shape), observed.hidden_keys()
    for replicate in replicates:
        i, j = drawn_edges(generator(seed, Stream.REPLICATE, replicate), truth.z.T, truth.a, directed=observed.directed)
        drawn = observed.listing((i * observed.nodes + j)[observed.possible(i, j)], hidden)
        fit = flat_fit(drawn, len(truth.z)) or lbfgs.advance(Hill(drawn), softened(drawn, truth), _PASSES)
        z, a = identifiable(fit.z, fit.a, directed=observed.directed)
        z_squares, a_squares = z_squares + (z - truth.z) ** 2, a_squares + (a - truth.a) ** 2
    return z_squares, a_squares
