"""Surveys drawn from each model's formulas, in plain NumPy, and ways to reach a job's insides."""

from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy.special import expit

from lacis.ldbn.baselines import as_record, find_baselines
from lacis.ldbn.problem import Study
from lacis.ldbn.request import ldbn_job

NAMES = list("abcdef")
LEVELS = dict(zip(NAMES, [1, 1, 2, 2, 3, 3], strict=True))
WEB = [
    ("a", "c", "+"),
    ("b", "c", "+"),
    ("b", "d", "+"),
    ("c", "e", "+"),
    ("d", "f", "+"),
    ("e", "a", "-"),
    ("f", "d", "-"),
]
RING = [(NAMES[i - 1], NAMES[i], "+") for i in range(6)] + [("a", "d", "++"), ("c", "f", "++"), ("e", "b", "++")]
TRUTH = {
    "shared": {"epsilon": 0.4, "rho": 0.7, "tau": 0.45, "mu": 0.75},
    "contact": {"rho": 0.7, "tau": 0.45, "mu": 0.75},
    "logistic": {"colonisation_plus": 0.8, "survival_plus": 1.5, "colonisation_minus": 1.2, "survival_minus": 0.9},
    "sis": {"epsilon": 0.06, "rho_1": 0.25, "rho_2": 0.7, "recovery": 0.45, "mu": 0.6},
    "sir": {"epsilon": 0.06, "rho_1": 0.25, "rho_2": 0.7, "recovery": 0.45, "mu": 0.6},
    "tabular": {},
}


def edges_of(model):
    return RING if model in ("sis", "sir") else WEB


def options_of(model):
    return {"model": model} | ({"labels": 2} if model in ("sis", "sir") else {"levels": LEVELS})


def counts(states, edges, label):
    matrix = np.zeros((6, 6))
    for source, target, own_label in edges:
        matrix[NAMES.index(source), NAMES.index(target)] = own_label == label
    return (states == 1) @ matrix


def step(model, x, protected, random):
    """Return the chance of being active next, and the next states."""
    p, edges, u = TRUTH[model], edges_of(model), random.random(x.shape)
    if model in ("sis", "sir"):
        escape = (
            (1 - p["epsilon"]) * (1 - p["rho_1"]) ** counts(x, edges, "+") * (1 - p["rho_2"]) ** counts(x, edges, "++")
        )
        chance = np.choose(x, [(1 - escape) * (p["mu"] if protected else 1), 1 - p["recovery"], 0])
        return chance, np.where(u < chance, 1, 2 * (x > 0) * (model == "sir"))
    plus, minus = counts(x, edges, "+"), counts(x, edges, "-")
    if model in ("logistic", "tabular"):
        w = list(TRUTH["logistic"].values())
        odds = np.where(x, w[1] * plus - w[3] * minus, w[0] * plus - w[2] * minus - 0.7)
        chance = expit(odds + np.linspace(0.5, -0.8, 6) + 0.3 * protected)
    else:
        own = model == "contact"
        dependence = np.array([0, 0, 1, 0.85, 1, 0.6] if own else [0, 0, 1, 1, 1, 1])
        persistence = np.array([0.89, 0.69, 1, 0.94, 0.83, 1]) if own else 1
        survival = persistence * (1 - dependence * (1 - p["rho"]) ** plus) * (1 - p["tau"]) ** minus
        chance = np.where(x, survival, np.linspace(0.2, 0.6, 6) if own else p["epsilon"]) * (
            1 if protected else p["mu"]
        )
    return chance, (u < chance).astype(int)


def world(model, sites, times, seed=0):
    """Return a survey, and each row's true chances for the next step."""
    random, rows, chances = np.random.default_rng(seed), [], []
    x = (random.random((sites, 6)) < 0.3).astype(int)
    for time in range(times):
        protected = time // 2 % 2
        rows.append(pd.DataFrame(x, columns=NAMES).assign(site=range(sites), time=time, protected=protected))
        chance, x = step(model, x, protected, random)
        chances.append(chance)
    return pd.concat(rows, ignore_index=True), np.concatenate(chances)


def independent(seed, sites, times, shift, species=12):
    """Species that ignore one another. `shift(random)` adds to their log-odds, by site, time and species."""
    random = np.random.default_rng(seed)
    rates, extra = (
        random.normal([[-1], [1]], 0.7, (2, species)),
        np.broadcast_to(shift(random), (sites, times, species)),
    )
    x = np.zeros((sites, times, species), int)
    x[:, 0] = random.random((sites, species)) < expit(extra[:, 0])
    for time in range(times - 1):
        x[:, time + 1] = random.random((sites, species)) < expit(np.where(x[:, time], *rates[::-1]) + extra[:, time])
    site, time = np.indices((sites, times)).reshape(2, -1)
    return pd.DataFrame(x.reshape(-1, species)).add_prefix("s").assign(site=site, time=time)


def problem_of(series, **options):
    job = ldbn_job(series, **options)
    study = Study.of(job.survey, job.filled_options())
    found = find_baselines(study.steps, len(set(job.survey.sites)) or 1, 0)
    return study.problem(options["model"], study.steps, as_record(found))


def every_set(sources, labels, cap):
    for size in range(cap + 1):
        for chosen, labelled in product(combinations(sources, size), product(range(labels), repeat=size)):
            yield tuple(zip(chosen, labelled, strict=True))


def selected(network):
    return set(network.edges[network.edges.selected][["source", "target", "label"]].itertuples(index=False, name=None))
