"""Labelled dynamic networks beside their peers: edges recovered, and edges invented."""

import numpy as np

import lacis
from benchmarks.peers.ldbn import by_label
from benchmarks.peers.running import Method, answers, times
from benchmarks.scores import signed_precision
from benchmarks.tables import table

SEED, TIMES, LIMIT = 7310, 30, 10
METHODS = [
    Method("lacis", "ldbn:lacis_default", "lacis"),
    Method("the paper's algorithm, plain CP-SAT", "ldbn:paper", "lacis"),
    Method("the paper's algorithm, lacis's presolve", "ldbn:paper_presolved", "lacis"),
    Method("logistic regression", "ldbn:logistic", "sklearn"),
    Method("BIC in pyAgrum", "ldbn:pyagrum_bic", "pyagrum", "pyagrum"),
    Method("K2 in pyAgrum", "ldbn:pyagrum_k2", "pyagrum", "pyagrum"),
    Method("BIC in pgmpy", "ldbn:pgmpy", "pgmpy", "pgmpy"),
    Method("tigramite", "ldbn:tigramite", "tigramite", "tigramite"),
]


def food_web(species, sites, seed):
    """Return a case and its true edges."""
    drawn = lacis.simulate_ldbn(species, sites=sites, times=TIMES, seed=seed)
    names = list(drawn.levels.index)
    case = {
        "presence": drawn.series[names].to_numpy(int).reshape(sites, TIMES, species),
        "protected": drawn.series.protected.to_numpy(int)[:TIMES],
        "levels": drawn.levels.to_numpy(),
        "limit": LIMIT,
    }
    return case, by_label(drawn.edges, names, np.ones(len(drawn.edges)))


def independent(species, sites, seed):
    """Make each species a Markov chain with rates of its own."""
    case, truth = food_web(species, sites, seed)
    rng, presence = np.random.default_rng(seed), case["presence"].copy()
    arrives, stays = rng.uniform(0.1, 0.5, species), rng.uniform(0.5, 0.9, species)
    for time in range(1, TIMES):
        presence[:, time] = rng.random((sites, species)) < np.where(presence[:, time - 1], stays, arrives)
    return case | {"presence": presence}, np.zeros_like(truth)


def quality(truth, answer):
    """Return the average precision, if there is any edge to find, and the true and false edges reported."""
    precision = signed_precision(truth, answer["strengths"]) if truth.any() else np.nan
    return precision, (answer["reported"] * truth).sum(), (answer["reported"] * (1 - truth)).sum()


def mean_seconds(found):
    seconds = [answer["seconds"] for answer in found]
    return next((words for words in seconds if isinstance(words, str)), None) or np.mean(seconds)


def section(quick, data):
    species, surveys = (8, 1) if quick else (20, 3)
    designs = {"1 site": (food_web, 1), "5 sites": (food_web, 5), "independent species, 5 sites": (independent, 5)}
    groups = [[draw(species, sites, SEED + k) for k in range(surveys)] for draw, sites in designs.values()]
    cases = [[case for case, _ in group] for group in groups]
    results = [answers(method, food_web(5, 2, SEED)[0], cases) for method in METHODS]
    rows = []
    for k, (name, group) in enumerate(zip(designs, groups, strict=True)):
        truths, own = [truth for _, truth in group], mean_seconds(results[0][1][k])
        label = f"{name}, {np.sum(truths) / surveys:.0f} edges"
        for title, found in results:
            seconds, scores = mean_seconds(found[k]), ["", "", ""]
            if not isinstance(seconds, str):
                precision, right, wrong = np.mean(list(map(quality, truths, found[k])), axis=0)
                scores = ["", "", f"{wrong:.1f}"]
                if np.any(truths):
                    scores[:2] = f"{precision:.2f}", f"{right:.1f}"
            rows.append([label, title, *scores, *times(seconds, own, LIMIT)])
            label = ""
    header = ["Average precision", "True edges", "False edges", "Time", "Time / lacis"]
    yield table([f"{species} species, mean of {surveys} surveys", "Method", *header], rows)
