"""The options of a fit and of a simulation: one name, one default and one help text each."""

import re
from collections.abc import Iterable
from numbers import Integral
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from lacis.errors import InputError
from lacis.records import Options

MOST_TYPES = 128
LEAST_CAP = 8  # an open search may go this far on a graph of any size
MOST_PURIFIED = 32  # types: the programs that find the purest version take a time that grows with about Q⁶
SMOOTHING = 0.1  # the weight of Σ log z + Σ log a(1 - a), in the fits that choose Q and that predict
REPLICATES = 30  # simulated graphs in each of the two stages behind the standard errors


class IdtmOptions(Options):
    types: tuple[int, ...] = ()
    """Q, the number of ideal types, or several to choose from, such as 2..8. By default, search upward from 1."""
    criterion: Literal["heldout", "aic", "bic"] = "heldout"
    """What chooses Q: the likelihood of held-out data under smoothed fits, AIC or BIC."""
    starts: int | None = Field(None, ge=1, le=100_000)
    """Run exactly this many starts for each Q, all to the end. By default they race, and the leaders are improved."""
    seed: int = Field(0, ge=0, lt=2**63)
    """The same seed gives the same result on any number of cores or workers."""
    method: Literal["lbfgs", "slp"] = "lbfgs"
    """The optimiser: lbfgs is the fast one, and slp is the paper's sequential linear programming."""
    standard_errors: bool = False
    """Also estimate the errors of the memberships and the connectivity, by refitting simulated graphs."""

    @field_validator("types", mode="before")
    @classmethod
    def _listed(cls, given: Any) -> tuple[int, ...]:
        if given is None:
            return ()
        listed = set()
        for types in _numbers(given):
            if isinstance(types, bool) or not isinstance(types, Integral):
                raise ValueError(f"must be a whole number such as 4, or a range such as 2..8, not {given!r}")
            if not 1 <= int(types) <= MOST_TYPES:
                raise ValueError(f"must lie between 1 and {MOST_TYPES}, not {types}")
            listed.add(int(types))
        return tuple(sorted(listed))


def _numbers(given: Any) -> Iterable[Any]:
    if not isinstance(given, str):
        return given if isinstance(given, Iterable) else [given]
    if not (span := re.fullmatch(r"\s*(-?\d+)\s*(?:\.\.\s*(\d+)\s*)?", given)):
        return [given]
    return range(int(span[1]), int(span[2] or span[1]) + 1) or [given]


class IdtmSimulation(Options):
    nodes: int = Field(200, ge=2, le=100_000_000)
    """The number of nodes."""
    types: int = Field(3, ge=1, le=MOST_TYPES)
    """Q, the number of ideal types."""
    directed: bool = False
    """Whether edges have a direction."""
    degree: float | None = Field(None, gt=0)
    """The expected number of neighbours of a node (out-neighbours, if directed). The connectivity is scaled to it."""
    mixing: float = Field(0.3, gt=0, le=1000)
    """The Dirichlet parameter of drawn memberships: near 0 nodes are pure, and from 1 up they are well mixed."""
    seed: int = Field(0, ge=0, lt=2**63)
    """The same seed gives the same graph."""

    @model_validator(mode="after")
    def _no_more_types_than_nodes(self) -> Self:
        if self.types > self.nodes:
            raise InputError("types", f"{self.types} types is more than the {self.nodes} nodes")
        return self
