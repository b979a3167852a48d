"""Time one start of the ideal-type fit on a large sparse graph, on one core.

python benchmarks/million_nodes.py --nodes 100000 --edges 1000000 --types 8
"""

import argparse
import multiprocessing
import resource
import sys
import time

import numpy as np

import lacis
from lacis.data.graph import Graph, Nodes

EXPONENT = 2.3  # of the power law that heavy-tailed degrees follow
INSIDE = 0.8  # the share of heavy-tailed edges that stay in their community


def plain(nodes: int, edges: int, types: int, seed: int) -> Graph:
    """Draw from the model itself."""
    return lacis.simulate_idtm(nodes, types, directed=True, degree=edges / nodes, seed=seed).graph


def heavy_tailed(nodes: int, edges: int, types: int, seed: int) -> Graph:
    """Draw each edge's ends in proportion to power-law weights, mostly within one of `types` communities."""
    rng = np.random.default_rng(seed)
    running = (1 + rng.pareto(EXPONENT - 1, nodes)).cumsum()
    borders = np.r_[0, running[np.arange(1, types + 1) * nodes // types - 1]]
    draws = rng.uniform(0, running[-1], edges)
    home = np.where(
        rng.random(edges) < INSIDE, borders.searchsorted(draws, "right") - 1, rng.integers(types, size=edges)
    )
    ends = running.searchsorted(draws), running.searchsorted(rng.uniform(borders[home], borders[home + 1]))
    shuffled = rng.permutation(nodes)  # in real graphs, neighbours do not lie close in memory
    return Graph(nodes=Nodes(count=nodes), sources=shuffled[ends[0]], targets=shuffled[ends[1]], directed=True)


def measure(name: str, arguments: argparse.Namespace) -> None:
    draw = {"plain": plain, "heavy-tailed": heavy_tailed}[name]
    lacis.fit_idtm(draw(100, 300, 2, 0), 2, starts=1, jobs=1)  # loads the kernels
    graph = draw(arguments.nodes, arguments.edges, arguments.types, arguments.seed)
    wall, cpu = time.perf_counter(), time.process_time()
    fit = lacis.fit_idtm(graph, arguments.types, starts=1, seed=arguments.seed, jobs=1)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(
        f"{name}: {graph.nodes.count:,} nodes, {len(graph.sources):,} edges, top degree {fit.nodes.degree.max():,}, "
        f"Q={fit.types}: {wall:.1f} s ({cpu:.1f} s of CPU), peak memory {peak / 1e9:.2f} GB, "
        f"log-likelihood {fit.log_likelihood:,.0f} ± {fit.log_likelihood_error:,.0f}, converged {fit.converged}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for option, default in {"nodes": 1_000_000, "edges": 10_000_000, "types": 8, "seed": 0}.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    parser.add_argument("--degrees", nargs="+", choices=["plain", "heavy-tailed"], default=["plain", "heavy-tailed"])
    given = parser.parse_args()
    for degrees in given.degrees:  # a process each, so that each has its own peak
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(measure, (degrees, given))
