"""The model in plain NumPy, on dense matrices."""

import numpy as np


def planted(nodes, types, seed, *, directed):
    rng = np.random.default_rng(seed)
    z = rng.dirichlet([0.2] * types, nodes)
    a = rng.uniform(0.01, 0.1, (types, types)) + 0.7 * np.eye(types)
    a = a if directed else (a + a.T) / 2
    x = (rng.random((nodes, nodes)) < z @ a @ z.T) & ~np.eye(nodes, dtype=bool)
    return x if directed else np.triu(x) | np.triu(x).T, z, a


def log_likelihood(x, z, a, *, directed, unobserved=()):
    counted = ~np.eye(len(x), dtype=bool)
    for i, j in unobserved:
        counted[i, j] = False
        counted[j, i] &= directed
    z, a = np.asarray(z), np.asarray(a)
    return np.log(np.where(x, z @ a @ z.T, 1 - z @ a @ z.T)[counted]).sum() / (1 if directed else 2)
