"""The ideal-type model beside its peers: held-out pairs of several graphs, and one climb from a shared start."""

import networkx as nx
import numpy as np
import pandas as pd

import lacis
from benchmarks.peers import daudin
from benchmarks.peers.running import Method, answers, times
from benchmarks.scores import loss_saved, loss_saved_at_best
from benchmarks.tables import table

SEED, HIDDEN = 4021, 0.1
SMALL_LIMIT, LARGE_LIMIT, LARGE = 10, 25, 1000  # seconds, seconds, nodes
REAL = {"football": (False, 12), "polbooks": (False, 3), "polblogs": (True, 2)}  # directed, and known groups

LACIS = Method("lacis", "idtm:lacis_default", "lacis")
PAPER = Method("the paper's algorithm", "daudin:predict", "numpy")
BLOCK_MODELS = [
    Method("graph-tool", "idtm:graph_tool", "graph_tool", "graph-tool"),
    Method("sparsebm", "idtm:sparsebm", "sparsebm", "sparsebm"),
]
GIVEN = [
    LACIS,
    Method("lacis, `starts=1`", "idtm:lacis_one_start", "lacis"),
    PAPER,
    *BLOCK_MODELS,
    Method("probinet", "idtm:probinet", "probinet", "probinet"),
]
CHOOSING = [
    LACIS,
    PAPER,
    *BLOCK_MODELS,
    Method("mean of five runs of graph-tool", "idtm:graph_tool_averaged", "graph_tool", "graph-tool"),
]


def adjacency(nodes, sources, targets, directed):
    graph = np.zeros((nodes, nodes))
    graph[sources, targets] = 1
    np.fill_diagonal(graph, 0)
    return graph if directed else np.maximum(graph, graph.T)


def planted(nodes, types, degree):
    drawn = lacis.simulate_idtm(nodes, types, directed=True, degree=degree, seed=SEED)
    return adjacency(nodes, drawn.graph.sources, drawn.graph.targets, True), drawn.memberships.to_numpy()


def graphs(quick, data):
    """Yield each graph's name, adjacency matrix, whether it is directed, and the Q to give."""
    yield "karate club", nx.to_numpy_array(nx.karate_club_graph(), weight=None), False, 2
    if not quick:
        yield "simulated", planted(250, 4, 30)[0], True, 4
    for name, (directed, types) in REAL.items() if data else ():
        ends, names = pd.factorize(pd.read_csv(data / f"{name}.csv", dtype=str).iloc[:, :2].to_numpy().ravel())
        if not quick or len(names) < LARGE:
            yield name, adjacency(len(names), ends[::2], ends[1::2], directed), directed, types


def held_out(graph, directed, types):
    """Return a case with some pairs hidden, those pairs' outcomes, and the density of the rest."""
    every = np.argwhere(~np.eye(len(graph), dtype=bool) if directed else np.tri(len(graph), k=-1).T)
    hidden = np.random.default_rng(SEED).permutation(len(every)) < HIDDEN * len(every)
    outcomes = graph[tuple(every.T)]
    case = {
        "graph": adjacency(len(graph), *every[~hidden & (outcomes > 0)].T, directed),
        "pairs": every[hidden],
        "directed": directed,
        "types": types,
        "limit": SMALL_LIMIT if len(graph) < LARGE else LARGE_LIMIT,
    }
    return case, outcomes[hidden], outcomes[~hidden].mean()


def prediction(methods, inputs, given):
    trials = [held_out(graph, directed, types * given) for _, graph, directed, types in inputs]
    warm_up = held_out(planted(40, 2, 8)[0], True, 2)[0]
    results = [answers(method, warm_up, [[case] for case, _, _ in trials]) for method in methods]
    rows = []
    for k, ((name, graph, *_), (case, outcomes, density)) in enumerate(zip(inputs, trials, strict=True)):
        own = results[0][1][k][0]["seconds"]
        for method, (title, found) in zip(methods, results, strict=True):
            answer, score = found[k][0], loss_saved if method.package == "lacis" else loss_saved_at_best
            rows.append([
                f"{name}, {len(graph):,} nodes" if method is LACIS else "",
                title,
                answer.get("types", ""),
                f"{score(outcomes, answer['p'], density):.3f}" if "p" in answer else "",
                *times(answer["seconds"], own, case["limit"], answer.get("unfinished")),
            ])  # fmt: skip
    return table(
        ["Graph", "Method", "Q given" if given else "Q chosen", "Log-loss saved", "Time", "Time / lacis"], rows
    )


def shared_start(nodes, types):
    """Start between the truth and noise, so that both optimisers climb the same hill."""
    graph, truth = planted(nodes, types, nodes / 20)
    z = 0.4 * truth + 0.6 * np.random.default_rng(SEED).dirichlet(np.ones(types), nodes)
    return {"graph": graph, "z": z, "a": daudin.connectivity(graph, z), "limit": LARGE_LIMIT}


def one_climb(nodes):
    case, rows, own = shared_start(nodes, 5), [], None
    for method in LACIS._replace(function="idtm:lacis_from_start"), PAPER._replace(function="daudin:from_start"):
        title, [[answer]] = answers(method, shared_start(40, 2), [[case]])
        own = own or answer["seconds"]
        value = ""
        if "z" in answer:
            value = f"{daudin.log_likelihood(case['graph'], 1 - np.eye(nodes), answer['z'], answer['a']):,.1f}"
        rows.append([title, value, *times(answer["seconds"], own, case["limit"], answer.get("unfinished"))])
    return table([f"One climb, {nodes:,} nodes, Q=5", "Log-likelihood", "Time", "Time / lacis"], rows)


def section(quick, data):
    inputs = list(graphs(quick, data))
    yield prediction(GIVEN, inputs, given=True)
    yield prediction(CHOOSING, inputs, given=False)
    yield one_climb(150 if quick else 1000)
