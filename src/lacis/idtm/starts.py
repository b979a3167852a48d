"""Where climbs begin. Local maxima are far apart, so the starts differ in kind as well as in their draws."""

from math import log2

import numpy as np
from numpy.typing import NDArray

from lacis.arrays import Floats
from lacis.idtm.climb import Climb
from lacis.idtm.neighbours import neighbour_sums
from lacis.idtm.observed import Observed
from lacis.idtm.options import SMOOTHING
from lacis.idtm.pairs import FLOOR
from lacis.idtm.spectral import k_means, spectral_profiles

_NUDGE = 1e-3
_EVEN = ("communities", "lengths", "rough", "hubs", "communities", "lengths", "random", "roles")
_SKEWED = ("hubs", "roles", "lengths", "communities", "hubs", "roles", "rough", "random")
_SKEW = 1.0  # the degrees' variance over their squared mean, above which hubs shape the likelihood
_ROUGH_STEPS = 3


def given_start(observed: Observed, z: Floats, a: Floats) -> Climb:
    """Return Z (types x nodes) and A moved just off the boundary, where a free variable has no slope."""
    z = (1 - _NUDGE) * z / z.sum(axis=0) + _NUDGE / len(z)
    return _inside(observed, z, a)


def softened(observed: Observed, climb: Climb) -> Climb:
    """Return a fit moved off the boundary by about as much as smoothing would move it."""
    sizes = climb.z.sum(axis=1)
    degrees = sizes @ (climb.a + climb.a.T) / (2 - observed.directed)
    z = climb.z + SMOOTHING / (1 + degrees[:, None] + degrees @ climb.z)
    margin = SMOOTHING / (1 + np.outer(sizes, sizes))
    return Climb(z / z.sum(axis=0), (climb.a + margin) / (1 + 2 * margin))


def drawn_start(observed: Observed, types: int, rng: np.random.Generator, index: int) -> Climb:
    """Return a start of two types or more. Its index decides its kind."""
    degrees = observed.degrees()
    total = degrees.sum(axis=0)
    skewed = observed.first_side or total @ total * observed.nodes > (1 + _SKEW) * total.sum() ** 2
    kind = (_SKEWED if skewed else _EVEN)[index % len(_EVEN)]
    if kind == "roles" and types > 2 and (observed.directed or observed.first_side):
        return _with_hubs(observed, _role_shares(observed, types - 1, rng), degrees)
    if kind in ("hubs", "roles"):
        profiles = _profiles(observed, types, rng).reshape(-1, types, observed.nodes)
        # Pooling the two directions helps nodes of low degree, and keeping them apart tells senders from receivers.
        shares = _groups(np.concatenate(profiles) if index % len(_EVEN) else profiles.sum(axis=0), types - 1, rng)
        return _with_hubs(observed, np.stack((shares, shares)), degrees)
    if kind == "random":
        z = _blurred(rng.integers(types, size=observed.nodes), types, rng)
    else:
        z = _groups(_profiles(observed, types, rng, rough=kind == "rough"), types, rng, lengths=kind == "lengths")
    return _inside(observed, z, _densities(observed, z, z, z))


def _profiles(observed: Observed, axes: int, rng: np.random.Generator, *, rough: bool = False) -> Floats:
    # A random vector's overlap with an eigenvector falls with the graph's size, and each step multiplies it.
    steps = _ROUGH_STEPS if rough else max(12, round(4 * log2(observed.nodes)) - 16)
    return spectral_profiles(observed, rng.standard_normal((axes, observed.nodes)), steps)


def _groups(profiles: Floats, count: int, rng: np.random.Generator, *, lengths: bool = False) -> Floats:
    """Cluster nodes by direction alone, which finds communities, or also by length, which tells hubs from the rest."""
    points = profiles if lengths else profiles / (np.sqrt((profiles * profiles).sum(axis=0)) + 1e-12)
    return _blurred(k_means(points, rng.random(count)), count, rng)


def _blurred(groups: NDArray[np.int64], count: int, rng: np.random.Generator) -> Floats:
    blur, z = rng.uniform(0.05, 0.5), rng.standard_exponential((count, len(groups)))
    z *= blur / z.sum(axis=0)
    z[groups, np.arange(len(groups))] += 1 - blur
    return z


def _role_shares(observed: Observed, count: int, rng: np.random.Generator) -> Floats:
    """Return some groups of senders and others of receivers: in a bipartite graph, of each side."""
    senders = (count + int(rng.integers(2))) // 2
    profiles, shares = _profiles(observed, -(-count // 2), rng), np.zeros((2, count, observed.nodes))
    outgoing, incoming = np.split(profiles, 2) if observed.directed else np.split(neighbour_sums(observed, profiles), 2)
    shares[0, :senders] = _groups(outgoing, senders, rng)
    shares[1, senders:] = _groups(incoming, count - senders, rng)
    return shares


def _with_hubs(observed: Observed, shares: Floats, degrees: Floats) -> Climb:
    """Return a start that imitates degree correction: each group's ideal type is its top hub, and one type is idle.

    `shares` divides each node's outgoing edges among the groups, and likewise its incoming ones.
    """
    ends = shares[0] * (degrees[0] + 0.1) + shares[1] * (degrees[1] + 0.1)
    per_end = _densities(observed, shares[0], shares[1], ends)
    # An ideal type has no more edges than the degree at which its probabilities reach 1.
    z = ends * np.maximum(0.9 / ends.max(axis=1), np.sqrt(np.maximum(per_end, per_end.T).max(axis=1)))[:, None]
    z /= np.maximum(1, 1.01 * z.sum(axis=0))
    a = np.zeros((len(z) + 1, len(z) + 1))
    a[:-1, :-1] = _densities(observed, shares[0], shares[1], z)
    return _inside(observed, np.vstack((z, 1 - z.sum(axis=0))), a + 0.01 * observed.edges / observed.pairs)


def _densities(observed: Observed, outgoing: Floats, incoming: Floats, z: Floats) -> Floats:
    """Return the A under which Z expects as many edges between types as there are, when their ends are shared so."""
    pairs = np.outer(z[:, : observed.first_side or None].sum(axis=1), z[:, observed.first_side :].sum(axis=1))
    edges = outgoing @ neighbour_sums(observed, incoming)[: len(z)].T
    pairs = pairs + pairs.T if observed.first_side else pairs
    return np.asarray((edges if observed.directed else edges + edges.T) / pairs)


def _inside(observed: Observed, z: Floats, a: Floats) -> Climb:
    a = a if observed.directed else (a + a.T) / 2
    least = max(_NUDGE * observed.edges / observed.pairs, 10 * FLOOR)
    return Climb(z, np.clip(a, least, 1 - _NUDGE))
