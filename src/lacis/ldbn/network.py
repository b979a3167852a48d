"""A learned network, as users see it."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lacis.ldbn.result import LdbnResult
from lacis.results import Result


class LdbnNetwork(Result[LdbnResult]):
    """Who helps (+) and who harms (-) whom. An edge is a predictive dependence, and no proof of an interaction."""

    kind = "ldbn"

    @cached_property
    def edges(self) -> pd.DataFrame:
        """A row per labelled edge. Restoration lists its selected edges alone, each with a probability of 1."""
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
    def programs(self) -> pd.DataFrame:
        """A row per species: the status and gap of its 0-1 program, its transitions and its number of parents."""
        edges, species = self.record.edges, self.record.species
        table = pd.DataFrame([dict(program) for program in self.record.programs], pd.Index(species, name="species"))
        return table.assign(parents=np.bincount(edges.targets[edges.selected > 0], minlength=len(species)))

    @property
    def score(self) -> float:
        """The joint log-likelihood of the data and the selected network, at the parameters it was restored with."""
        return self.record.score

    @property
    def round_scores(self) -> list[float]:
        """The score after each round of the best start."""
        return list(self.record.round_scores)

    @property
    def converged(self) -> bool:
        """Whether the network of the best start repeated before the cap on rounds."""
        return self.record.converged

    @property
    def model(self) -> str:
        return self.record.model

    @property
    def parameters(self) -> dict[str, float]:
        """The parameters of the model and of the prior, by name."""
        return dict(sorted(self.record.parameters.items()))

    def summary(self) -> str:
        record, options, figures = self.record, self.record.options, self.figures()
        labels = Counter(self.edges.label[self.edges.selected])
        ending = "the network repeated" if record.converged else "stopped before the network repeated"
        lines = [
            f"L-DBN of {len(record.species)} species: model {record.model}, method {options.method}",
            *record.notes,
            f"Sites: {record.sites:,}. Transitions: {record.transitions:,} used, {record.gaps:,} dropped at gaps.",
        ]
        if dropped := figures["dropped_for_missing_cells"]:
            lines.append(
                f"Missing cells drop {dropped:,} of {record.transitions * len(record.species):,} species' steps."
            )
        lines += [
            f"Trophic levels: known for {len(options.levels)} of {len(record.species)} species.",
            f"Edges: {labels.total()} (" + ", ".join(f"{labels[label]} {label}" for label in record.labels) + ").",
            f"Score: {record.score:.2f}. Starts: {options.starts}. Rounds: {len(record.round_scores)}, {ending}.",
            "Parameters: " + ", ".join(f"{name} {value:.3g}" for name, value in self.parameters.items()) + ".",
            "0-1 programs: "
            + ", ".join(f"{count} {status}" for status, count in figures["programs"].items())
            + (f"; other parents could add at most {figures['gap']:.2f} to the score." if figures["gap"] else "."),
        ]
        if record.unestimated:
            cause = "the data say nothing of them" if record.round_scores[1:] else "there was only one round"
            lines.append(f"Not estimated, since {cause}: {', '.join(record.unestimated)}.")
        if capped := figures["species_at_parent_cap"]:
            lines.append(f"The cap binds for {capped} species, which have all of max_parents={options.max_parents}.")
        lines.append("Restoration gives one network and no measure of doubt: some edges may be due to chance.")
        return "\n".join(lines)

    def figures(self) -> dict[str, Any]:
        record, programs = self.record, self.programs
        return {
            "options": record.options.model_dump(mode="json"),
            "model": record.model,
            "species": len(record.species),
            "sites": record.sites,
            "transitions": record.transitions,
            "dropped_at_gaps": record.gaps,
            "dropped_for_missing_cells": int((record.transitions - programs.transitions).sum()),
            "edges": int(programs.parents.sum()),
            "score": record.score,
            "round_scores": self.round_scores,
            "converged": record.converged,
            "parameters": self.parameters,
            "unestimated": list(record.unestimated),
            "programs": dict(sorted(Counter(programs.status).items())),
            "gap": float(programs.gap.sum()),
            "species_at_parent_cap": int((programs.parents == record.options.max_parents).sum()),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "edges": self.edges,
            "parameters": pd.DataFrame(list(self.parameters.items()), columns=["parameter", "value"]).assign(
                estimated=[name not in self.record.unestimated for name in self.parameters]
            ),
            "programs": self.programs.reset_index(),
            "rounds": pd.DataFrame(list(enumerate(self.round_scores, 1)), columns=["round", "score"]),
        }
