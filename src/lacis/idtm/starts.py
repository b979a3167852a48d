"""Where climbs begin. Local maxima are far apart, so the starts differ in kind as well as in their draws."""

import numpy as np
from numpy.typing import NDArray

from lacis.arrays import Floats
from lacis.compiled import kernel
from lacis.idtm.climb import Climb
from lacis.idtm.observed import Observed
from lacis.jobs.plan import generator

_NUDGE = 1e-3
# Starts take these in turn: steps towards the eigenvectors (none gives random groups), and whether to cluster the
# nodes by direction alone, which finds communities, or also by length, which tells hubs from the rest.
_KINDS = ((12, True), (12, False), (3, True), (0, False))
_LLOYD_STEPS = 8


def given_start(observed: Observed, z: Floats, a: Floats) -> Climb:
    """Return Z (types x nodes) and A moved just off the boundary, where a free variable has no slope."""
    z = (1 - _NUDGE) * z / z.sum(axis=0) + _NUDGE / len(z)
    a = a if observed.directed else (a + a.T) / 2
    density = len(observed.targets) / observed.pairs
    return Climb(np.ascontiguousarray(z), np.clip(a, max(_NUDGE * density, 1e-8), 1 - _NUDGE))


def drawn_start(observed: Observed, types: int, seed: int, index: int) -> Climb:
    """Return a start: groups from a spectral clustering or at random, blurred, and the edge densities between them."""
    rng, shape = generator(seed, types, index), (types, observed.nodes)
    steps, ignore_degree = _KINDS[index % len(_KINDS)]
    if steps:
        profiles = _spectral_profiles(observed, rng.standard_normal(shape), steps)
        if ignore_degree:
            profiles /= np.sqrt((profiles * profiles).sum(axis=0)) + 1e-12
        groups = _k_means(profiles, rng.random(types))
    else:
        groups = rng.integers(types, size=observed.nodes)
    blur = rng.uniform(0.05, 0.5)
    z = rng.standard_exponential(shape)
    z *= blur / z.sum(axis=0)
    z[groups, np.arange(observed.nodes)] += 1 - blur
    sizes = z.sum(axis=1)
    edges = z @ _neighbour_sums(observed, z)[:types].T
    return given_start(observed, z, edges * (1 if observed.directed else 2) / np.outer(sizes, sizes))


@kernel
def _neighbour_sums(observed: Observed, values: Floats) -> Floats:
    """Return each row of values summed over every node's targets, and below those, over its sources."""
    rows, nodes = values.shape
    sums = np.zeros((2 * rows, nodes))
    for row in range(rows):
        for node in range(nodes):
            own, total = values[row, node], 0.0
            for edge in range(observed.offsets[node], observed.offsets[node + 1]):
                other = np.uint32(observed.targets[np.uint64(edge)])
                total += values[row, other]
                sums[rows + row, other] += own
            sums[row, node] = total
    return sums


@kernel
def _spectral_profiles(observed: Observed, basis: Floats, steps: int) -> Floats:
    """Turn a random basis towards the leading eigenvectors of the normalised adjacency, by subspace iteration.

    Return what each node's edges see of it: outgoing and incoming edges apart, if the graph is directed.
    """
    rows, nodes = basis.shape
    degrees, weights = _neighbour_sums(observed, np.ones((1, nodes))), np.empty(nodes)
    for i in range(nodes):  # adding the mean degree keeps the eigenvectors off small dangling trees
        weights[i] = degrees[0, i] + degrees[1, i] + 2 * len(observed.targets) / nodes
    for _ in range(steps):
        sums = _neighbour_sums(observed, basis)
        for row in range(rows):
            for i in range(nodes):
                basis[row, i] = (sums[row, i] + sums[rows + row, i]) / weights[i]
            for earlier in range(row):  # Gram-Schmidt
                overlap = _overlap(basis[row], basis[earlier], weights)
                for i in range(nodes):
                    basis[row, i] -= overlap * basis[earlier, i]
            length = np.sqrt(_overlap(basis[row], basis[row], weights)) + 1e-100
            for i in range(nodes):
                basis[row, i] /= length
    sums = _neighbour_sums(observed, basis)
    if observed.directed:
        return sums
    for row in range(rows):
        for i in range(nodes):
            sums[row, i] += sums[rows + row, i]
    return sums[:rows]


@kernel
def _overlap(left: Floats, right: Floats, weights: Floats) -> float:
    total = 0.0
    for i in range(len(weights)):
        total += weights[i] * left[i] * right[i]
    return total


@kernel
def _k_means(points: Floats, draws: Floats) -> NDArray[np.int64]:
    """Group the columns of `points` by k-means++, with one uniform draw for each group."""
    (axes, count), groups = points.shape, len(draws)
    centres, labels, nearest = np.empty((groups, axes)), np.zeros(count, np.int64), np.full(count, 1e30)
    for group in range(groups):
        chosen, left = 0, draws[group] * nearest.sum() - nearest[0]
        while left > 0 and chosen < count - 1:
            chosen += 1
            left -= nearest[chosen]
        for axis in range(axes):
            centres[group, axis] = points[axis, chosen]
        _claim(points, centres, group, labels, nearest)
    for _ in range(_LLOYD_STEPS):
        members = np.zeros(groups)
        for i in range(count):
            group, nearest[i] = labels[i], 1e30
            members[group] += 1
            for axis in range(axes):
                centres[group, axis] += (points[axis, i] - centres[group, axis]) / members[group]
        for group in range(groups):
            _claim(points, centres, group, labels, nearest)
    return labels


@kernel
def _claim(points: Floats, centres: Floats, group: int, labels: NDArray[np.int64], nearest: Floats) -> None:
    """Move into a group the points that are nearer to its centre than to any so far."""
    distances = np.zeros(len(labels))
    for axis in range(len(points)):
        for i in range(len(labels)):
            gap = points[axis, i] - centres[group, axis]
            distances[i] += gap * gap
    for i in range(len(labels)):
        if distances[i] < nearest[i]:
            labels[i], nearest[i] = group, distances[i]
