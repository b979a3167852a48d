"""Draw a graph from the ideal-type model, in time that grows with its nodes and edges."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lacis.arrays import Floats
from lacis.data.graph import Graph, Nodes
from lacis.errors import InputError
from lacis.idtm import frames
from lacis.idtm.options import IdtmSimulation
from lacis.idtm.parameters import IdtmParameters

if TYPE_CHECKING:
    import pandas as pd

_MOST_VALUES = 200_000_000  # of memberships, and of expected edges
_BATCH = 2**22  # proposed pairs held at a time, times the number of types


@dataclass(frozen=True)
class SimulatedGraph:
    """A graph, which `fit_idtm` accepts as `graph`, and the truth behind it. Nodes are called 0, 1, 2..."""

    graph: Graph
    memberships: "pd.DataFrame"
    connectivity: "pd.DataFrame"

    def tables(self) -> "dict[str, pd.DataFrame]":
        """Return the edge list and the truth as tidy tables. An isolated node appears in `memberships` alone."""
        import pandas as pd

        edges = pd.DataFrame({"source": self.graph.sources, "target": self.graph.targets})
        return {"edges": edges, **frames.tidy(self.memberships, self.connectivity)}


def simulate_idtm(
    nodes: int | None = None,
    types: int | None = None,
    *,
    memberships: Any = None,
    connectivity: Any = None,
    **options: Any,
) -> SimulatedGraph:
    """Draw a graph whose edges are independent, with probabilities `Z A Z'`.

    `memberships` (Z) and `connectivity` (A) are drawn unless given; a drawn A joins each type mostly to itself.
    The other options are the fields of `lacis.idtm.options.IdtmSimulation`.
    """
    given = {"memberships": memberships, "connectivity": connectivity}
    parts = IdtmParameters.checked({name: [[1.0]] if value is None else value for name, value in given.items()})
    sizes = {} if connectivity is None else {"types": len(parts.connectivity)}
    if memberships is not None:
        sizes = dict(zip(("nodes", "types"), parts.memberships.shape, strict=True))
    sizes |= {name: size for name, size in (("nodes", nodes), ("types", types)) if size is not None}
    settings = IdtmSimulation.checked(sizes | options)
    if settings.nodes * settings.types > _MOST_VALUES:
        raise InputError("nodes", f"nodes times types must be at most {_MOST_VALUES:,}")

    rng = np.random.default_rng(settings.seed)
    z = rng.dirichlet([settings.mixing] * settings.types, settings.nodes) if memberships is None else parts.memberships
    a = _drawn_connectivity(rng, settings) if connectivity is None else parts.connectivity
    IdtmParameters(memberships=z, connectivity=a).check_fit(settings.nodes, settings.types, directed=settings.directed)
    z = z / z.sum(axis=1, keepdims=True)
    a = _scaled(z, a, settings)
    sources, targets = drawn_edges(rng, z, a, directed=settings.directed)
    graph = Graph(nodes=Nodes(count=settings.nodes), sources=sources, targets=targets, directed=settings.directed)
    return SimulatedGraph(graph, frames.memberships(graph.nodes, z), frames.connectivity(a))


def _drawn_connectivity(rng: np.random.Generator, settings: IdtmSimulation) -> Floats:
    a = rng.uniform(0, 0.1, (settings.types, settings.types))
    np.fill_diagonal(a, rng.uniform(0.4, 0.8, settings.types))
    return a if settings.directed else (a + a.T) / 2


def _scaled(z: Floats, a: Floats, settings: IdtmSimulation) -> Floats:
    """Return A for the degree that was asked for, if any, refusing a graph too large to hold."""
    sizes = z.sum(axis=0)
    degree = float(sizes @ a @ sizes - np.vdot(a, z.T @ z)) / len(z)
    if settings.degree is not None:
        most = degree / a.max() if degree > 0 else 0.0
        if settings.degree > most * (1 + 1e-12):
            raise InputError("degree", f"must be at most {most:.4g} with these nodes and types")
        a, degree = a * (settings.degree / degree), settings.degree
    if (edges := degree * len(z) / (1 if settings.directed else 2)) > _MOST_VALUES:
        raise InputError("degree", f"must be lower: {edges:,.0f} edges are expected, and the limit is {_MOST_VALUES:,}")
    return np.minimum(a, 1)


def drawn_edges(rng: np.random.Generator, z: Floats, a: Floats, *, directed: bool) -> tuple[Any, Any]:
    """Propose each pair a Poisson number of times, with mean `boost * p`, and thin the proposed pairs down to p.

    Proposals need no visit to each pair, since their means factor over the target's type. `boost` is the least for
    which a pair's chance of being proposed, `1 - exp(-boost * p)`, is never below p.
    """
    highest = float(np.clip(a.max(), 1e-9, 1 - 1e-9))
    boost, u, running = -np.log1p(-highest) / highest, z @ a, np.ascontiguousarray(z.cumsum(axis=0).T)
    counts = rng.poisson(boost * u * running[:, -1])
    batches = counts.sum(axis=1).cumsum() * len(a) // _BATCH
    keys = []
    for rows in np.split(np.arange(len(z)), np.flatnonzero(np.diff(batches)) + 1):
        proposed = []
        for weights, count in zip(running, counts[rows].T, strict=True):
            draws = rng.uniform(0, weights[-1], count.sum())
            i, j = np.repeat(rows, count), weights[:-1].searchsorted(draws, "right")
            proposed.append((i * len(z) + j)[i != j if directed else i < j])
        pairs = np.sort(np.concatenate(proposed))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        p = np.einsum("kq,kq->k", u[pairs // len(z)], z[pairs % len(z)])
        keys.append(pairs[rng.random(len(p)) * -np.expm1(-boost * p) < p])
    sources, targets = np.divmod(np.concatenate(keys), len(z))
    return sources, targets
