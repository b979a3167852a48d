"""The paper's algorithm in plain NumPy: sequential linear programming, with Q chosen by AIC."""

import time
from itertools import count

import numpy as np

FLOOR, TOLERANCE = 1e-9, 1e-3
SHARE_OF_LIMIT = 0.9  # it stops itself early enough to report what it has reached


def log_likelihood(graph, counted, z, a):
    """Return L over the ordered pairs that `counted` marks with 1."""
    return float(np.vdot(counted, np.log(np.clip(np.abs(z @ a @ z.T + graph - 1), FLOOR, 1))))


def connectivity(graph, z):
    sizes = z.sum(axis=0)
    return np.clip(z.T @ graph @ z / np.outer(sizes, sizes), 1e-4, 0.99)


def best_memberships(z, slopes, box):
    """Solve each node's linear program: empty the box, then refill its types in order of their slope."""
    best, nodes = np.maximum(z - box, 0), np.arange(len(z))
    left = 1 - best.sum(axis=1)
    for types in np.argsort(-slopes, axis=1).T:
        added = np.minimum(left, np.minimum(z[nodes, types] + box, 1) - best[nodes, types])
        best[nodes, types] += added
        left -= added
    return best


def climb(graph, counted, z, a, directed, deadline):
    """Return L, Z and A at a local maximum, or at the deadline."""
    value, box = log_likelihood(graph, counted, z, a), 0.2
    while box > 1e-6 and time.perf_counter() < deadline:
        r = counted / (np.clip(z @ a @ z.T, FLOOR, 1 - FLOOR) + graph - 1)
        outward, inward = r @ z, r.T @ z
        slopes = z.T @ outward
        corner_z = best_memberships(z, outward @ a.T + inward @ a, box)
        corner_a = np.clip(a + box * np.sign(slopes if directed else slopes + slopes.T), 0, 1)
        for step in (1, 0.5, 0.2, 0.05):
            moved = z + step * (corner_z - z), a + step * (corner_a - a)
            if (gain := log_likelihood(graph, counted, *moved) - value) > 0:
                (z, a), value = moved, value + gain
                break
        if 0 < gain < TOLERANCE:
            break
        box *= 1 if step == 1 else 0.7
    return value, z, a


def from_start(graph, z, a, limit):
    deadline = time.perf_counter() + SHARE_OF_LIMIT * limit
    _, z, a = climb(graph, 1 - np.eye(len(graph)), z, a, True, deadline)
    return {"z": z, "a": a, "unfinished": time.perf_counter() > deadline}


def predict(graph, pairs, directed, types, limit):
    """Climb from one k-means start for each Q, upward until AIC stops improving."""
    from sklearn.cluster import KMeans

    deadline, counted = time.perf_counter() + SHARE_OF_LIMIT * limit, 1 - np.eye(len(graph))
    counted[tuple(pairs.T)] = 0
    counted = counted if directed else counted * counted.T
    best = -np.inf, None, None
    for q in [types] if types else count(1):
        clusters = KMeans(q, n_init=3, random_state=0).fit_predict(np.c_[graph, graph.T])
        z = 0.7 * np.eye(q)[clusters] + 0.3 / q
        value, z, a = climb(graph, counted, z, connectivity(graph, z), directed, deadline)
        penalised = (value - q * q if directed else (value - q * (q + 1)) / 2) - len(graph) * (q - 1)
        if penalised <= best[0]:
            break
        best = penalised, z, a
    _, z, a = best
    return {"p": (z @ a @ z.T)[tuple(pairs.T)], "types": len(a), "unfinished": time.perf_counter() > deadline}
