"""Cross-validation: smoothed fits to part of the data, scored on the rest."""

from dataclasses import dataclass
from functools import partial
from math import log, sqrt

import numpy as np

from lacis.idtm import moves
from lacis.idtm.climb import Climb, Hill
from lacis.idtm.effort import pass_seconds
from lacis.idtm.likelihood import evaluate, terms_near
from lacis.idtm.observed import Keys, Observed
from lacis.idtm.options import SMOOTHING
from lacis.idtm.pairs import FLOOR
from lacis.idtm.search import climbed, flat_fit, highest
from lacis.idtm.starts import drawn_start, softened
from lacis.idtm.streams import Stream
from lacis.jobs.plan import Plan, gather, generator, one, unit

PARTS = 5
_SLACK = 1000.0
_PASSES = (50, 80)  # least and most
_SECONDS = 5e-4  # graphs whose passes are quicker than this get more folds and passes
_TINY = 30  # and those this many times quicker, whose scores are noisy, two deals into parts and two drawn starts
_MASKED_DENSITY, _MASKED_NODES = 0.02, 2_000


@dataclass(frozen=True)
class Trial:
    """A fold's best fit at one Q."""

    climb: Climb
    heldout: float


def make_folds(observed: Observed, seed: int) -> list[Hill]:
    """Return what each fold is fitted to: all but a fifth of the pairs, or all but a fifth of the edges.

    A list of hidden pairs grows with n². So a sparse or large graph is thinned instead: a held-out edge looks like
    no edge, which leaves a graph of the same model with each probability cut by a fifth.
    """
    rng, room, hills = generator(seed, Stream.FOLDS), _room(observed), []
    edges, hidden = observed.edge_keys(), observed.hidden_keys()
    thinned = observed.edges < _MASKED_DENSITY * observed.pairs or observed.nodes > _MASKED_NODES
    shared = edges if thinned else _counted_keys(observed)
    for _ in range(1 + (room >= _TINY)):
        parts = rng.permutation(len(shared)) % PARTS
        for fold in range(int(np.clip(room, 1, PARTS))):
            if thinned:
                seen, kept = observed.listing(edges[parts != fold], hidden), 1 - 1 / PARTS
            else:
                seen, kept = observed.listing(edges, np.sort(np.r_[hidden, shared[parts == fold]])), 1.0
            hills.append(Hill(seen, SMOOTHING, kept, _SLACK))
    return [hill for hill in hills if hill.observed.pairs]


def _counted_keys(observed: Observed) -> Keys:
    counted = observed.possible(*np.ogrid[: observed.nodes, : observed.nodes]).ravel()
    counted[observed.hidden_keys()] = False
    return np.flatnonzero(counted)


def trial(whole: Observed, fold: Hill, number: int, types: int, smaller: Climb | None, seed: int) -> Plan[Trial]:
    """Fit a fold, from drawn starts and by splitting its own fit with fewer types, and score the best."""
    room = _room(whole)
    if flat := flat_fit(fold.observed, types):
        best = softened(fold.observed, Climb(flat.z, np.clip(flat.a / fold.kept, FLOOR, 1 - FLOOR)))
    else:
        # Start -1 is the split. With none to split, more kinds of drawn start make up for it.
        starts = range(2 + (room >= 1)) if smaller is None else range(-1, 1 + (room >= _TINY))
        passes = int(np.clip(_PASSES[0] * room, *_PASSES))
        begins = (partial(_begin, fold, types, smaller, seed, number, index) for index in starts)
        best = highest((yield from gather(climbed(fold, types, begin, passes) for begin in begins)))
    return Trial(best, (yield from one(unit(5 * pass_seconds(whole, types), heldout, whole, fold, best))))


def heldout(whole: Observed, fold: Hill, fit: Climb) -> float:
    """Return the log-probability of the whole graph given the fold's part of it."""
    terms = terms_near(whole, fit.z, fit.a)
    core = fold.observed.among(terms.heavy) if terms.series else fold.observed
    seen = terms._replace(observed=fold.observed, kept=fold.kept, core=core)
    value = evaluate(terms, fit.z, fit.a)[0] - evaluate(seen, fit.z, fit.a)[0]
    if fold.kept < 1:  # the chance of this thinning
        value += fold.observed.edges * log(fold.kept) + (whole.edges - fold.observed.edges) * log(1 - fold.kept)
    return value


def noise(whole: Observed, folds: int) -> float:
    """Return how far apart chance can put two fits' scores, summed over folds: it grows as the root of their edges."""
    return 3 * sqrt(folds * whole.edges / PARTS)


def _begin(fold: Hill, types: int, smaller: Climb | None, seed: int, number: int, index: int) -> Climb:
    rng = generator(seed, Stream.FOLD_START, number, types, index + 1)
    if smaller is None or index >= 0:
        return drawn_start(fold.observed, types, rng, index)
    while len(smaller.z) < types:
        smaller = moves.split(fold.observed, smaller, rng)
    return smaller


def _room(observed: Observed) -> float:
    return _SECONDS / pass_seconds(observed, 8)
