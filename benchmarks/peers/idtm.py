"""Each method fits a graph without its hidden pairs, and returns their probabilities. `types` 0 leaves it to choose."""

import logging
from functools import partial

import numpy as np


def _seen(graph, pairs, directed):
    """Return the share of pairs that are seen: a tool that takes hidden pairs for non-edges is corrected by it."""
    return 1 - len(pairs) * (1 if directed else 2) / (len(graph) * (len(graph) - 1))


def lacis_default(graph, pairs, directed, types, limit, **options):
    import lacis

    fit = lacis.fit_idtm(graph, types or None, directed=directed, unobserved=pairs, jobs=1, **options)
    return {"p": fit.predict(pairs), "types": fit.types}


lacis_one_start = partial(lacis_default, starts=1)


def lacis_from_start(graph, z, a, limit):
    import lacis

    fit = lacis.fit_idtm(graph, len(a), directed=True, init=(z, a), starts=1, jobs=1)
    return {"z": fit.memberships.to_numpy(), "a": fit.connectivity.to_numpy()}


def graph_tool(graph, pairs, directed, types, limit, seed=1):
    """The degree-corrected block model of least description length, predicting by its smoothed Poisson rates."""
    import graph_tool.all as gt

    gt.seed_rng(seed)
    np.random.seed(seed)  # noqa: NPY002
    network = gt.Graph(directed=directed)
    network.add_vertex(len(graph))
    network.add_edge_list(np.argwhere(graph if directed else np.triu(graph)))
    state = gt.minimize_blockmodel_dl(network, multilevel_mcmc_args={"B_min": types, "B_max": types} if types else {})
    _, block = np.unique(state.get_blocks().a, return_inverse=True)
    members = np.eye(block.max() + 1)[block]
    between = members.T @ graph @ members + 0.5
    outward, inward = (degree / (degree @ members)[block] for degree in (graph.sum(1) + 0.5, graph.sum(0) + 0.5))
    i, j = pairs.T
    rates = outward[i] * between[block[i], block[j]] * inward[j] / _seen(graph, pairs, directed)
    return {"p": -np.expm1(-rates), "types": len(between)}


def graph_tool_averaged(**case):
    runs = [graph_tool(**case, seed=seed) for seed in range(1, 6)]
    return {"p": np.mean([run["p"] for run in runs], axis=0), "types": int(np.median([run["types"] for run in runs]))}


def sparsebm(graph, pairs, directed, types, limit):
    """The Bernoulli block model by variational EM, with its own search by ICL."""
    from scipy.sparse import csr_matrix
    from sparsebm import SBM, ModelSelection

    logging.disable(logging.INFO)
    np.random.seed(1)  # noqa: NPY002
    if types:
        model = SBM(types, verbosity=0, use_gpu=False)
        model.fit(csr_matrix(graph))  # with `symmetric`, its random starts can all collapse into one block
    else:
        model = ModelSelection("SBM", use_gpu=False, plot=False).fit(csr_matrix(graph), symmetric=not directed).best
    z = model.predict_proba
    p = (z @ model.group_connection_probabilities @ z.T)[tuple(pairs.T)]
    return {"p": p / _seen(graph, pairs, directed), "types": z.shape[1]}


def probinet(graph, pairs, directed, types, limit):
    """MultiTensor, the mixed-membership Poisson model: MTCOV with no weight on covariates, best of five starts."""
    from probinet.models.classes import GraphData
    from probinet.models.mtcov import MTCOV
    from sparse import COO

    data = GraphData(adjacency_tensor=COO(graph[None]), nodes=range(len(graph)), design_matrix=np.ones((len(graph), 1)))
    u, v, w, *_ = MTCOV(num_realizations=5).fit(
        data, K=types, gamma=0.0, undirected=not directed, out_inference=False, rng=np.random.default_rng(1)
    )
    return {"p": -np.expm1(-(u @ w[0] @ v.T)[tuple(pairs.T)] / _seen(graph, pairs, directed)), "types": types}
