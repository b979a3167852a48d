"""Each method takes presences (sites x times x species), protection (by time) and trophic levels.

It returns two arrays by label (+ then -), source and target: `strengths`, which ranks the edges, and `reported`.
"""

import logging
from functools import partial

import numpy as np

MAX_PARENTS = 5  # as in lacis, besides a species' own past and protection
FALSE_DISCOVERIES = 0.05


def by_label(edges, names, values):
    array, number = np.zeros((2, len(names), len(names))), {name: k for k, name in enumerate(names)}
    for source, target, label, value in zip(edges.source, edges.target, edges.label, values, strict=True):
        array["+-".index(label), number[source], number[target]] = value
    return array


def lacis_default(presence, protected, levels, limit, **options):
    import pandas as pd

    import lacis

    names = [f"s{k}" for k in range(len(levels))]
    site, time = np.indices(presence.shape[:2]).reshape(2, -1)
    series = pd.DataFrame(presence[site, time], columns=names).assign(site=site, time=time, protected=protected[time])
    edges = lacis.learn_ldbn(series, levels=dict(zip(names, levels.tolist(), strict=True)), jobs=1, **options).edges
    reported = edges.selected | (edges.probability > 0.5)
    return {"strengths": by_label(edges, names, edges.probability), "reported": by_label(edges, names, reported)}


paper_presolved = partial(lacis_default, model="shared", method="restoration", starts=1)
paper = partial(paper_presolved, presolve=False)


def _transitions(presence, protected):
    """Return each step's species with protection as a last column, and the species one step later."""
    site, time = np.indices((len(presence), len(protected) - 1)).reshape(2, -1)
    return np.c_[presence[site, time], protected[time]], presence[site, time + 1]


def _signed(effects, reported, levels):
    """Split effects by sign, under the trophic rule: a + edge goes up a level."""
    allowed = np.array([(effects > 0) & (levels[:, None] < levels), (effects < 0) & ~np.eye(len(levels), dtype=bool)])
    return {"strengths": allowed * np.abs(effects), "reported": allowed & reported}


def _discoveries(p_values):
    from scipy.stats import false_discovery_control

    return false_discovery_control(p_values, axis=None).reshape(p_values.shape) < FALSE_DISCOVERIES


def logistic(presence, protected, levels, limit):
    """A ridge regression of each species' survival on the others, with Wald tests."""
    from scipy.stats import norm
    from sklearn.linear_model import LogisticRegression

    before, after = _transitions(presence, protected)
    effects, errors = np.zeros((len(levels), len(levels))), np.ones((len(levels), len(levels)))
    for target in range(len(levels)):
        x, y = before[before[:, target] == 1], after[before[:, target] == 1, target]
        if len(set(y)) == 2:
            model = LogisticRegression(C=1.0, solver="newton-cholesky").fit(x, y)
            weights, centred = model.predict_proba(x).prod(axis=1), x - x.mean(axis=0)
            covariance = np.linalg.inv(centred.T * weights @ centred + np.eye(x.shape[1]))
            effects[:, target], errors[:, target] = model.coef_[0, :-1], np.sqrt(covariance.diagonal()[:-1])
    return _signed(effects / errors, _discoveries(2 * norm.sf(np.abs(effects / errors))), levels)


def tigramite(presence, protected, levels, limit):
    """PCMCI at lag 1 with partial correlations on each species' survival, the sites as separate data sets."""
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    sites = np.array([np.c_[site, protected] for site in presence], float)
    was_absent = np.roll(sites == 0, 1, axis=1) & (np.arange(sites.shape[2]) < len(levels))
    data = DataFrame(sites, mask=was_absent, analysis_mode="multiple")
    found = PCMCI(data, ParCorr(mask_type="y")).run_pcmci(tau_min=1, tau_max=1, pc_alpha=0.05)
    effects, p_values = (found[name][:-1, :-1, 1] for name in ("val_matrix", "p_matrix"))
    return _signed(np.nan_to_num(effects), _discoveries(np.nan_to_num(p_values, nan=1)), levels)


def _two_slices(search, presence, protected, levels, limit):
    """Search for arcs from one step to the next, then sign and rank them by their correlation with survival."""
    import pandas as pd

    before, after = _transitions(presence, protected)
    sources, targets = [f"x{k}" for k in range(before.shape[1])], [f"y{k}" for k in range(after.shape[1])]
    chosen = np.zeros((len(sources), len(targets)), bool)
    for source, target in search(pd.DataFrame(np.c_[before, after], columns=sources + targets), sources, targets):
        chosen[sources.index(source), targets.index(target)] = True
    effects = np.zeros(chosen.shape)
    for source, target in np.argwhere(chosen):
        x, y = (column[before[:, target] == 1] for column in (before[:, source], after[:, target]))
        if len(set(x)) == len(set(y)) == 2:
            effects[source, target] = np.corrcoef(x, y)[0, 1] * np.sqrt(len(x))
    return _signed(effects[:-1], chosen[:-1], levels)


def _pyagrum_arcs(score, data, sources, targets):
    import pyagrum as gum

    learner = gum.BNLearner(data, gum.fastBN(";".join(data.columns)))
    learner.setNumberOfThreads(1)
    learner.useGreedyHillClimbing()
    getattr(learner, f"useScore{score}")()
    learner.setMaxIndegree(MAX_PARENTS + 2)
    for name in sources:
        learner.addNoParentNode(name)
    for name in targets:
        learner.addNoChildrenNode(name)
    return [map(learner.nameFromId, arc) for arc in learner.learnDAG().arcs()]


def _pgmpy_arcs(data, sources, targets):
    from pgmpy.causal_discovery import ExpertKnowledge, HillClimbSearch

    logging.disable(logging.INFO)
    forbidden = [(a, b) for a in data.columns for b in data.columns if a != b and (a in targets or b in sources)]
    search = HillClimbSearch(
        "bic-d",
        max_indegree=MAX_PARENTS + 2,
        expert_knowledge=ExpertKnowledge(forbidden_edges=forbidden),
        return_type="dag",
        show_progress=False,
    )
    return search.fit(data.astype("category")).causal_graph_.edges()


pyagrum_bic = partial(_two_slices, partial(_pyagrum_arcs, "BIC"))
pyagrum_k2 = partial(_two_slices, partial(_pyagrum_arcs, "K2"))
pgmpy = partial(_two_slices, _pgmpy_arcs)
