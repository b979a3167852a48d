"""Draw a food web from the prior, and surveys from a model's tables."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lacis.arrays import Floats
from lacis.errors import InputError
from lacis.jobs.plan import generator
from lacis.ldbn.baselines import no_baselines
from lacis.ldbn.forecast import Forecaster
from lacis.ldbn.models.base import PLUS, Setting
from lacis.ldbn.models.shared import CONSUMER, Shared
from lacis.ldbn.options import LdbnSimulation
from lacis.ldbn.prior import TrophicPrior
from lacis.ldbn.program import Parents, to_codes
from lacis.ldbn.transitions import Circumstances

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
    model = Shared(Setting(levels.astype(float), asked.max_parents, ("+", "-"), True, no_baselines(asked.species)))
    prior, groups = TrophicPrior(levels.astype(float)), model.groups()
    odds, network = prior.odds(values), []
    slots = np.full((1, asked.species, asked.max_parents), -1, np.int32)
    for target in range(asked.species):
        others = odds[prior.blocks[target]].T[prior.blocks] * (np.arange(asked.species) != target)[:, None]
        network.append(draw_parents(others, asked.max_parents, PLUS if groups[target] == CONSUMER else None, random))
        slots[0, target, : len(network[-1])] = to_codes(network[-1], asked.species)
    protected = (np.arange(asked.times) >= asked.times - round(asked.protected_share * asked.times)).astype(np.int32)
    first = random.integers(2, size=(asked.sites, asked.species), dtype=np.int8)
    truth = Forecaster(
        model, values, slots, np.c_[groups, groups][None].astype(float), np.full((asked.species, 2), 0.5)
    )
    zeros = np.zeros(asked.sites, np.int32)
    settings = (Circumstances(zeros, zeros, zeros + flag, np.zeros((asked.sites, 0))) for flag in protected[:-1])
    paths = truth.trajectories(first, settings, np.zeros(asked.species, bool), random)
    states = np.concatenate([*paths]).swapaxes(0, 1)

    names = [f"s{number:0{len(str(asked.species))}}" for number in range(1, asked.species + 1)]
    sites, times = np.indices((asked.sites, asked.times)).reshape(2, -1)
    rows = pd.DataFrame({"site": sites + 1, "time": times + 1, "protected": protected[times]})
    edges = [
        (names[i], names[j], model.setting.labels[label]) for j, parents in enumerate(network) for i, label in parents
    ]
    return SimulatedSurvey(
        pd.concat([rows, pd.DataFrame(states.reshape(-1, asked.species), columns=names)], axis=1),
        pd.Series(levels, pd.Index(names, name="species"), name="level"),
        pd.DataFrame(edges, columns=["source", "target", "label"]),
    )


def draw_parents(odds: Floats, max_parents: int, needs: int | None, random: np.random.Generator) -> Parents:
    """Draw exactly from the prior, given at most `max_parents` parents, of which one has the label `needs`."""
    meets = np.arange(odds.shape[1]) == needs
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
