"""The model in plain NumPy, on dense matrices."""

import numpy as np

from lacis.data.graph import Graph, Nodes


def planted(nodes, types, seed, *, directed):
    rng = np.random.default_rng(seed)
    z = rng.dirichlet([0.2] * types, nodes)
    a = rng.uniform(0.01, 0.1, (types, types)) + 0.7 * np.eye(types)
    a = a if directed else (a + a.T) / 2
    x = (rng.random((nodes, nodes)) < z @ a @ z.T) & ~np.eye(nodes, dtype=bool)
    return x if directed else np.triu(x) | np.triu(x).T, z, a


def possible(nodes, first_side=0):
    sides = np.arange(nodes) < first_side if first_side else np.arange(nodes)
    return sides[:, None] != sides


def graph(x, *, directed, first_side=0):
    sources, targets = np.nonzero(x & possible(len(x), first_side))
    return Graph(nodes=Nodes(count=len(x)), sources=sources, targets=targets, directed=directed, first_side=first_side)


def probabilities(fit):
    z = fit.memberships.to_numpy()
    return z @ fit.connectivity.to_numpy() @ z.T


def log_likelihood(x, z, a, *, directed, unobserved=(), first_side=0):
    counted = possible(len(x), first_side)
    for i, j in unobserved:
        counted[i, j] = False
        counted[j, i] &= directed
    z, a = np.asarray(z), np.asarray(a)
    return np.log(np.where(x, z @ a @ z.T, 1 - z @ a @ z.T)[counted]).sum() / (1 if directed else 2)
