"""Moves from one local maximum towards another: splitting a type, and merging two to make room for a split."""

import numpy as np

from lacis.arrays import Floats
from lacis.idtm.climb import Climb
from lacis.idtm.neighbours import neighbour_sums
from lacis.idtm.observed import Observed
from lacis.idtm.starts import softened

_STEPS = 8  # of power iteration
_SHARPNESS = 2.0


def split(observed: Observed, climb: Climb, rng: np.random.Generator) -> Climb:
    """Return a start with one more type. Some type's members are divided by the edges that the fit explains least."""
    z, a = climb.z, climb.a
    weights = np.sqrt(z.sum(axis=1) * (z.sum(axis=1) @ (a + a.T))) + 1e-12
    q = rng.choice(len(z), p=weights / weights.sum())
    share = 0.5 + np.tanh(_SHARPNESS * _division(observed, z, q, rng)) / 2
    kinship = np.r_[np.arange(len(z)), q]
    z = z[kinship]
    z[q], z[-1] = z[q] * share, z[q] * (1 - share)
    return softened(observed, Climb(z, a[np.ix_(kinship, kinship)]))


def merge(climb: Climb, rng: np.random.Generator) -> Climb:
    """Return the fit with one type fewer. The less that merging two types changes P, the likelier they are merged."""
    z, a, sizes = climb.z, climb.a, climb.z.sum(axis=1) + 1e-9
    profiles = np.sqrt(np.hstack([a * sizes, a.T * sizes]))
    q, r = np.triu_indices(len(z), 1)
    costs = ((profiles[q] - profiles[r]) ** 2).sum(axis=1) / (1 / sizes[q] + 1 / sizes[r])
    chosen = np.argmin(costs * rng.exponential(size=len(costs)) ** 0.5)
    joined = np.eye(len(z))
    joined[q[chosen], r[chosen]] = 1
    joined = np.delete(joined, r[chosen], axis=0)
    means = joined * sizes / (joined @ sizes)[:, None]
    return Climb(joined @ z, means @ a @ means.T)


def _division(observed: Observed, z: Floats, q: int, rng: np.random.Generator) -> Floats:
    """Return a score for each node, of unit size in type q: a leading direction of its edges that Z does not span."""
    inverse, score = np.linalg.inv(z @ z.T + 1e-6 * np.eye(len(z))), rng.standard_normal(z.shape[1])
    for _ in range(_STEPS):
        score = neighbour_sums(observed, (score * z[q])[None]).sum(axis=0)
        score -= (inverse @ (z @ score)) @ z
        score /= np.sqrt(z[q] @ score**2 / (z[q].sum() + 1e-9)) + 1e-100
    return np.asarray(score)
