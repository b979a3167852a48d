"""Spectral clustering, rough and quick, for starts."""

import numpy as np
from numpy.typing import NDArray

from lacis.arrays import Floats
from lacis.compiled import kernel
from lacis.idtm.neighbours import diffuse, neighbour_sums
from lacis.idtm.observed import Observed

_LLOYD_STEPS = 8
_STRIDE = 4  # steps between orthogonalisations: few enough for single precision


@kernel
def spectral_profiles(observed: Observed, basis: Floats, steps: int) -> Floats:
    """Turn a random basis towards the leading eigenvectors of the normalised adjacency, by subspace iteration.

    Return what each node's edges see of it: outgoing and incoming edges apart, if the graph is directed.
    """
    rows, nodes = basis.shape
    degrees, weights = neighbour_sums(observed, np.ones((1, nodes))), np.empty(nodes)
    for i in range(nodes):  # adding the mean degree keeps the eigenvectors off small dangling trees
        weights[i] = degrees[0, i] + degrees[1, i] + 2 * len(observed.targets) / nodes
    for taken in range(0, steps, _STRIDE):
        diffuse(observed, basis, weights, min(_STRIDE, steps - taken))
        for row in range(rows):
            for earlier in range(row):  # Gram-Schmidt
                overlap = _overlap(basis[row], basis[earlier], weights)
                for i in range(nodes):
                    basis[row, i] -= overlap * basis[earlier, i]
            length = np.sqrt(_overlap(basis[row], basis[row], weights)) + 1e-100
            for i in range(nodes):
                basis[row, i] /= length
    sums = neighbour_sums(observed, basis)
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
def k_means(points: Floats, draws: Floats) -> NDArray[np.int64]:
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
