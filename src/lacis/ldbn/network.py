"""A learned network, as users see it."""

from collections import Counter
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lacis.ldbn import comparison, prose, query
from lacis.ldbn.options import LdbnScenario
from lacis.ldbn.result import LdbnConvergence, LdbnResult
from lacis.results import Result

if TYPE_CHECKING:
    import networkx as nx


class LdbnNetwork(Result[LdbnResult]):
    """Who helps (+) and who harms (-) whom. An edge is a predictive dependence, and no proof of an interaction."""

    kind = "ldbn"

    @cached_property
    def edges(self) -> pd.DataFrame:
        """A row per labelled edge that may exist. Restoration lists its selected edges alone, each with 1."""
        edges, species = self.record.edges, np.array(self.record.species)
        return pd.DataFrame(
            {
                "source": species[edges.sources],
                "target": species[edges.targets],
                "label": np.array(self.record.labels)[edges.labels],
                "probability": edges.probabilities,
                "selected": edges.selected.astype(bool),
            }
        )

    @cached_property
    def species(self) -> pd.DataFrame:
        """A row per species: how often it is present, whether it is estimable, and its chance of being at the cap."""
        record = self.record
        rows = [{"prevalence": one.shares[1], **one.model_dump(exclude={"shares"})} for one in record.observed]
        table = pd.DataFrame(rows, pd.Index(record.species, name="species")).astype({"better_threshold": float})
        table.insert(0, "level", [record.options.levels.get(name, np.nan) for name in record.species])
        return table.assign(block=table.index.map(record.options.blocks)) if record.options.blocks else table

    @cached_property
    def programs(self) -> pd.DataFrame:
        """A row per species: the status and gap of its 0-1 program, and its number of selected parents."""
        edges, species = self.record.edges, self.record.species
        table = pd.DataFrame([dict(program) for program in self.record.programs], pd.Index(species, name="species"))
        return table.assign(parents=np.bincount(edges.targets[edges.selected > 0], minlength=len(species)))

    @property
    def model(self) -> str:
        return self.record.model

    @property
    def parameters(self) -> dict[str, float]:
        """The shared parameters of the model and of the prior, by name."""
        return {parameter.name: parameter.value for parameter in self.record.parameters}

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """A row per shared parameter: its value and 95% interval, which is NaN where the data say nothing."""
        rows = [(one.value, one.low, one.high) for one in self.record.parameters]
        return pd.DataFrame(rows, pd.Index(list(self.parameters), name="parameter"), ["value", "low", "high"], float)

    @property
    def skill(self) -> float:
        """The share of held-out log-loss that the edges save against the best model with none; NaN if not measured."""
        return self.record.skill.skill if self.record.skill else np.nan

    @property
    def supported(self) -> bool:
        """Whether the data support a network: the skill is clearly above 0."""
        return prose.supports_a_network(self.record)

    @property
    def convergence(self) -> LdbnConvergence:
        return self.record.convergence

    @property
    def converged(self) -> bool:
        """Whether the chains agree or, for restoration, whether the best start ended before the cap on rounds."""
        return self.record.convergence.converged

    @property
    def score(self) -> float:
        """The joint log-likelihood of the data and the selected network, at the parameters it was restored with."""
        return self.record.score

    @property
    def round_scores(self) -> list[float]:
        """The score after each restoration of the best start."""
        return list(self.record.round_scores)

    def predict(self, rows: Any) -> pd.DataFrame:
        """For each row of a table like the survey, return each species' probability of presence one step later."""
        from lacis.readers.surveys import read_rows

        asked = query.LdbnQuery.model_construct(rows=read_rows(rows, self.record.columns, self.record.species))
        index = rows.index if isinstance(rows, pd.DataFrame) else None
        return pd.DataFrame(query.answer(self.record, asked).probabilities, index, list(self.record.species))

    def simulate(self, steps: int = 10, **scenario: Any) -> pd.DataFrame:
        """Run every site on from its last survey. The options are the fields of `lacis.ldbn.options.LdbnScenario`.

        There is a row per step and species: the mean share of sites occupied, and its 5th and 95th percentiles over
        the sampled networks.
        """
        shares = query.simulate(self.record, LdbnScenario.checked({"steps": steps, **scenario}))
        low, high = np.quantile(shares, [0.05, 0.95], axis=1)
        index = pd.MultiIndex.from_product([range(len(shares)), self.record.species], names=["step", "species"])
        columns = {"occupancy": shares.mean(1), "low": low, "high": high}
        return pd.DataFrame({name: column.ravel() for name, column in columns.items()}, index).reset_index()

    def compare(self, reference: Any) -> pd.DataFrame:
        """Score the edges against a known web, beside chance: a path, DataFrame or tuples of source, target, label."""
        from lacis.readers.knowledge import read_edge_rows

        return comparison.compare(self.record, read_edge_rows(reference, "reference"))

    def to_networkx(self, min_probability: float | None = None) -> "nx.MultiDiGraph[str]":
        """Return the selected network, or else all edges of at least some probability. An edge's key is its label."""
        import networkx as nx

        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(model=self.model)
        for name, row in zip(self.record.species, self.species.to_dict("records"), strict=True):
            graph.add_node(name, **{str(key): value for key, value in row.items() if pd.notna(value)})
        kept = self.edges.selected if min_probability is None else self.edges.probability >= min_probability
        for source, target, label, probability, selected in self.edges[kept].itertuples(index=False):
            graph.add_edge(source, target, label, label=label, probability=probability, selected=selected)
        return graph

    def to_graphml(self, path: str | PathLike[str], min_probability: float | None = None) -> Path:
        """Write `to_networkx(min_probability)` to a new GraphML file."""
        import networkx as nx

        from lacis.saving import write_file

        graph = self.to_networkx(min_probability)
        numbered: nx.MultiDiGraph[str] = nx.create_empty_copy(graph)  # GraphML takes keys for ids, which must differ
        for key, (source, target, data) in enumerate(graph.edges(data=True)):
            numbered.add_edge(source, target, key, **data)
        return write_file(path, "\n".join(nx.generate_graphml(numbered)))

    def summary(self) -> str:
        return prose.summary(self.record)

    def methods(self) -> str:
        return prose.methods(self.record, self.release)

    def figures(self) -> dict[str, Any]:
        record, programs, species = self.record, self.programs, self.species
        return {
            "options": record.options.model_dump(mode="json"),
            "model": record.model,
            "cut_short": record.cut_short,
            "species": len(record.species),
            "not_estimable": species.index[~species.estimable].tolist(),
            "sites": len(record.sites.names),
            "transitions": record.transitions,
            "dropped_at_gaps": record.gaps,
            "dropped_for_missing_cells": int((record.transitions - species.transitions).sum()),
            "edges": int(programs.parents.sum()),
            "skill": record.skill and record.skill.model_dump(mode="json"),
            "supported": self.supported,
            "convergence": record.convergence.model_dump(mode="json"),
            "parameters": {one.name: one.model_dump(exclude={"name"}) for one in record.parameters},
            "score": record.score,
            "round_scores": self.round_scores,
            "programs": dict(sorted(Counter(programs.status).items())),
            "gap": float(programs.gap.sum()),
            "species_at_parent_cap": int((species.at_cap > 0.5).sum()),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "edges": self.edges,
            "species": self.species.reset_index(),
            "parameters": self.intervals.reset_index(),
            "programs": self.programs.reset_index(),
        }
