"""What a result says of pairs and of new nodes. Nothing here refits the model, or holds an n x n array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lacis.arrays import Bools, Floats, Ints
from lacis.errors import InputError
from lacis.idtm.result import IdtmResult

_BATCH = 2**16  # pairs
_ROWS, _COLUMNS = 256, 4096  # of one tile of P
_FLOOR = 1e-12


def probabilities(result: IdtmResult, pairs: Ints) -> Floats:
    """Return the mean of `z_i A z_j'` over the smoothed fits, and 0 for a loop or a pair within one side."""
    total = np.zeros(len(pairs))
    for first in range(0, len(pairs), _BATCH):
        i, j = pairs[first : first + _BATCH].T
        for fit in result.smoothed:
            total[first : first + _BATCH] += ((fit.memberships[i] @ fit.connectivity) * fit.memberships[j]).sum(axis=1)
    return np.minimum(total / len(result.smoothed), 1) * _possible(result, *pairs.T)


def missing_links(result: IdtmResult, count: int) -> tuple[Ints, Floats]:
    """Return the likeliest pairs that have no known edge, and their probabilities, the highest first.

    P is visited in tiles, from the rows and columns with the highest bounds, until no bound beats the last pair kept.
    """
    nodes, edges = result.nodes.count, np.append(result.edge_keys(), np.iinfo(np.int64).max)
    u = np.hstack([fit.memberships @ fit.connectivity for fit in result.smoothed]) / len(result.smoothed)
    z = np.hstack([fit.memberships for fit in result.smoothed])
    keys, values, least = np.empty(0, np.int64), np.empty(0), -1.0
    # No partner gives a node a higher probability than its best ideal type does.
    most_out = np.mean([(fit.memberships @ fit.connectivity).max(axis=1) for fit in result.smoothed], axis=0)
    most_in = np.mean([(fit.memberships @ fit.connectivity.T).max(axis=1) for fit in result.smoothed], axis=0)
    for sources, targets in _sides(result):
        row_bounds = np.minimum(most_out, u @ z[targets].max(axis=0))[sources]
        for rows in _best_first(row_bounds, _ROWS):
            if row_bounds[rows[0]] <= least:
                break
            i = sources[rows]
            bounds = np.minimum(most_in, z @ u[i].max(axis=0))[targets]
            hopeful = np.flatnonzero(bounds > least)
            for columns in _best_first(bounds[hopeful], _COLUMNS):
                if bounds[hopeful[columns[0]]] <= least:
                    break
                j = targets[hopeful[columns]]
                tile = u[i] @ z[j].T
                row, column = np.nonzero((tile > least) & (i[:, None] != j if result.directed else i[:, None] < j))
                found = i[row] * nodes + j[column]
                new = edges[edges.searchsorted(found)] != found
                keys, values = np.r_[keys, found[new]], np.r_[values, tile[row, column][new]]
                if len(keys) >= count:
                    kept = np.argpartition(-values, count - 1)[:count]
                    keys, values, least = keys[kept], values[kept], values[kept].min() * (1 + 1e-12)
    order = np.lexsort((keys, -values))
    return np.column_stack(np.divmod(keys[order], nodes)).astype(np.int32), np.minimum(values[order], 1)


def new_memberships(result: IdtmResult, targets: Ints, sources: Ints) -> Floats:
    """Return the likeliest memberships of a new node with these edges and no others. The problem is concave."""
    from scipy.optimize import minimize

    z, a, neighbours = result.memberships, result.connectivity, np.r_[targets, sources]
    others = np.arange(len(z))
    if result.first_side:
        if len(set(neighbours < result.first_side)) != 1:
            raise InputError("new_nodes", "in a bipartite graph, a new node needs edges, all to the same side")
        others = others[(others < result.first_side) == (neighbours[0] < result.first_side)]
    ways = [(a.T, targets), (a, sources)] if result.directed else [(a, neighbours)]
    # A row for each pair: the probability of what was seen, were the new node of each ideal type.
    outcomes = np.vstack([np.abs(~np.isin(others, ends)[:, None] - z[others] @ way) for way, ends in ways]) + _FLOOR

    def loss(roots: Floats) -> tuple[float, Floats]:
        chances, length = outcomes @ roots**2, roots @ roots
        return -np.log(chances / length).sum(), 2 * roots * (len(chances) / length - (1 / chances) @ outcomes)

    squares = minimize(loss, np.ones(result.types), jac=True, method="BFGS").x ** 2
    return np.asarray(squares / squares.sum())


def _possible(result: IdtmResult, i: Ints, j: Ints) -> Bools:
    return np.asarray((i < result.first_side) != (j < result.first_side) if result.first_side else i != j)


def _sides(result: IdtmResult) -> list[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """Return the blocks of P in which an edge can lie."""
    nodes = np.arange(result.nodes.count)
    first, second = nodes[: result.first_side], nodes[result.first_side :]
    return [(first, second), (second, first)][: 1 + result.directed] if result.first_side else [(nodes, nodes)]


def _best_first(bounds: Floats, size: int) -> list[NDArray[Any]]:
    order = np.argsort(-bounds, kind="stable")
    return [order[first : first + size] for first in range(0, len(order), size)]
