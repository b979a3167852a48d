"""Draw a food web from the prior, and surveys from a model's tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lacis.arrays import Floats, Ints
from lacis.errors import InputError
from lacis.jobs.plan import generator
from lacis.ldbn.models.base import Model, Parents
from lacis.ldbn.models.shared import CONSUMER, PLUS, Shared
from lacis.ldbn.options import LdbnSimulation
from lacis.ldbn.parameters import Values
from lacis.ldbn.prior import TrophicPrior

MAX_CELLS = 50_000_000


@dataclass(frozen=True)
class SimulatedSurvey:
    series: pd.DataFrame  # site, time, protected, then a column per species
    levels: "pd.Series[int]"
    edges: pd.DataFrame  # the truth: source, target, label

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"series": self.series, "levels": self.levels.reset_index(), "edges": self.edges}


def simulate_ldbn(species: int | None = None, **options: Any) -> SimulatedSurvey:
    """Simulate surveys of a random food web under the shared model. Every consumer has at least one prey.

    The options are the fields of `lacis.ldbn.options.LdbnSimulation`.
    """
    asked = LdbnSimulation.checked(options if species is None else {"species": species, **options})
    if (cells := asked.species * asked.sites * asked.times) > MAX_CELLS:
        raise InputError("times", f"species x sites x times is {cells:,}, and may be at most {MAX_CELLS:,}")
    random, values = generator(asked.seed), asked.model_dump()
    levels = 1 + np.arange(asked.species) * min(asked.trophic_levels, asked.species) // asked.species
    model, prior = Shared(levels.astype(float)), TrophicPrior(levels.astype(float))
    network = []
    for target in range(asked.species):
        needs = PLUS if model.cases(target)[0].table == CONSUMER else None
        network.append(draw_parents(prior.costs(values, np.array([target]))[0], asked.max_parents, needs, random))
    protected = (np.arange(asked.times) >= asked.times - round(asked.protected_share * asked.times)).astype(np.int32)
    first = random.integers(2, size=(asked.sites, asked.species), dtype=np.int8)
    states = run_forward(model, values, network, first, protected[:-1], random)

    names = [f"s{number:0{len(str(asked.species))}}" for number in range(1, asked.species + 1)]
    sites, times = np.indices((asked.sites, asked.times)).reshape(2, -1)
    rows = pd.DataFrame({"site": sites + 1, "time": times + 1, "protected": protected[times]})
    edges = [(names[i], names[j], model.labels[label]) for j, parents in enumerate(network) for i, label in parents]
    return SimulatedSurvey(
        pd.concat([rows, pd.DataFrame(states.reshape(-1, asked.species), columns=names)], axis=1),
        pd.Series(levels, pd.Index(names, name="species"), name="level"),
        pd.DataFrame(edges, columns=["source", "target", "label"]),
    )


def draw_parents(costs: Floats, max_parents: int, needs: int | None, random: np.random.Generator) -> Parents:
    """Draw exactly from the prior, given at most `max_parents` parents, of which one has the label `needs`."""
    odds = np.exp(-costs)
    meets = np.arange(costs.shape[1]) == needs
    # weight[met, free, source] sums over the allowed ways to fill at most `free` slots from this source on.
    weight = np.zeros((2, max_parents + 1, len(odds) + 1))
    weight[1] = 1
    for free in range(1, max_parents + 1):
        for met in (0, 1):
            first = (odds * weight[meets | met, free - 1, 1:].T).sum(1)
            weight[met, free, :-1] += np.cumsum(first[::-1])[::-1]
    parents, met, start = [], int(needs is None), 0
    for free in range(max_parents, 0, -1):
        chances = np.r_[(odds[start:] * weight[meets | met, free - 1, start + 1 :].T).ravel(), met]
        skipped, label = divmod(int(random.choice(len(chances), p=chances / chances.sum())), len(meets))
        if start + skipped == len(odds):
            break
        parents.append((start + skipped, label))
        met, start = met | int(meets[label]), start + skipped + 1
    return tuple(parents)


def run_forward(
    model: Model,
    values: Values,
    network: Sequence[Parents],
    first: NDArray[np.int8],
    contexts: Ints,
    random: np.random.Generator,
) -> NDArray[np.int8]:
    """Return states by site, time and species: the first ones, then one step for each context."""
    slots = max(map(len, network))
    used, table_of = np.unique([model.case(*entry).table for entry in enumerate(network)], return_inverse=True)
    tables = np.exp([model.log_table(values, int(table), slots) for table in used])
    cumulative = np.moveaxis(tables, 3, -1).cumsum(-1)[..., :-1]
    sources = np.zeros((len(network), slots), int)
    labelled = np.zeros((len(model.labels), len(network), slots), bool)
    for target, parents in enumerate(network):
        for slot, (source, label) in enumerate(parents):
            sources[target, slot], labelled[label, target, slot] = source, True
    states = [first]
    for context in contexts:
        active = np.array(model.active)[states[-1]][:, sources]
        counts = [(active & of_label).sum(-1) for of_label in labelled]
        limits = cumulative[(table_of, context, states[-1], *counts)]
        states.append((random.random((*first.shape, 1)) >= limits).sum(-1, dtype=np.int8))
    return np.stack(states, axis=1)
