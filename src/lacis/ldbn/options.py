"""The options of learning and of simulating a labelled dynamic network."""

from collections.abc import Mapping
from contextlib import suppress
from math import isfinite
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from lacis.records import Options, Record

MAX_SPECIES = 2000
MAX_BLOCKS = 20

Seed = Annotated[int, Field(ge=0, lt=2**64)]
ParentCap = Annotated[int, Field(ge=1, le=10)]
Probability = Annotated[float, Field(ge=0, le=1)]


class Threshold(Record):
    """What counts as present: a value above the species' own number, or else above the median or `above`."""

    above: float = Field(0.0, ge=0)
    median: bool = False
    species: dict[str, Annotated[float, Field(ge=0)]] = Field(default_factory=dict)


class KnownEdge(Record):
    """What an expert says of one pair. With no label, it holds for every label."""

    source: str
    target: str
    label: str | None = None
    probability: Probability | None = None


class LdbnOptions(Options):
    levels: dict[str, Annotated[float, Field(ge=-10_000, le=10_000)]] = Field(default_factory=dict)
    """Each species' trophic level. Levels may be fractional, and species may be left out."""
    blocks: dict[str, str] = Field(default_factory=dict)
    """In place of levels: each species' group, in no order. The rate of edges between any two groups is learned."""
    threshold: Threshold = Field(default_factory=Threshold)
    """What counts as present: above a number (0), above each species' "median", or above its own number, from a
    mapping or a file of species and numbers."""
    model: Literal["auto", "shared", "contact", "logistic", "sis", "sir", "tabular"] = "auto"
    """The model of a species' next state. "auto" takes whichever of "contact" and "logistic" predicts held-out
    surveys better. "shared" has the paper's four parameters."""
    method: Literal["posterior", "restoration"] = "posterior"
    """With "posterior", each edge gets a probability. "restoration" is the paper's Restoration-Estimation alone."""
    max_parents: ParentCap = 5
    """The most species that may act on any one species."""
    required: tuple[KnownEdge, ...] = ()
    """Edges that every network must have: rows of source, target and label."""
    forbidden: tuple[KnownEdge, ...] = ()
    """Edges that no network may have: rows of source, target and label. With no label, the pair has no edge."""
    priors: tuple[KnownEdge, ...] = ()
    """Edges whose probability before the data is known: rows of source, target, label and probability."""
    labels: int | None = Field(None, ge=1, le=4)
    """For "sis" and "sir": how many strengths of contact to tell apart. By default 1."""
    starts: int | None = Field(None, ge=1, le=256)
    """How many independent chains to sample, or with "restoration" how many starts to climb from. By default 4."""
    max_rounds: int | None = Field(None, ge=1, le=1000)
    """A cap on the restoration rounds of each start, which ends sooner once its network repeats. By default 30."""
    presolve: bool = True
    """Shrink each 0-1 program with a compiled search. Without it, OR-Tools gets each whole program and no hint."""
    seed: Seed = 0
    """Fixes every random choice."""

    @field_validator("threshold", mode="before")
    @classmethod
    def _short_forms(cls, given: Any) -> Any:
        if isinstance(given, Threshold):
            return given
        if hasattr(given, "items"):
            return given if isinstance(given.get("species"), Mapping) else {"species": dict(given.items())}
        if isinstance(given, str) and given == "median":
            return {"median": True}
        with suppress(TypeError, ValueError):
            if isfinite(number := float(given)) and number >= 0:
                return {"above": number}
        raise ValueError(f'must be a number of 0 or more, a number for each species, or "median", not {given!r}')


class LdbnScenario(Record):
    steps: int = Field(10, ge=1, le=10_000)
    """How many steps to simulate."""
    protected: bool | tuple[bool, ...] | None = None
    """Protection at every site: throughout, or for each step. Left out, each site keeps its last protection."""
    remove: tuple[str, ...] = ()
    """Species that are absent from the start, and never return."""
    runs: int | None = Field(None, ge=1, le=1_000_000)
    """The least number of trajectories, which are spread evenly over the sites and the sampled networks.
    By default 500,000 divided by the number of species."""
    seed: Seed = 0
    """Fixes every random choice."""

    @field_validator("remove", mode="before")
    @classmethod
    def _one_name(cls, given: Any) -> Any:
        return (given,) if isinstance(given, str) else given


class LdbnSimulation(Options):
    species: int = Field(20, ge=2, le=MAX_SPECIES)
    """The number of species."""
    sites: int = Field(1, ge=1)
    """The number of sites, which share one network."""
    times: int = Field(30, ge=2)
    """The number of surveys of each site."""
    trophic_levels: int = Field(4, ge=1, le=MAX_SPECIES)
    """The number of trophic levels, over which the species are spread evenly."""
    max_parents: ParentCap = 5
    """The most species that act on any one species."""
    protected_share: Probability = 0.6
    """The share of the surveys, at the end of each series, that are under protection."""
    epsilon: Probability = 0.5
    """The probability that an absent species colonises a protected site."""
    rho: Probability = 0.8
    """The probability that one present prey sustains a species."""
    tau: Probability = 0.5
    """The probability that one present enemy removes a species."""
    mu: Probability = 0.8
    """The factor on colonisation and survival where there is no protection."""
    alpha: float = Field(1.0, ge=0, le=10)
    """How fast the odds of a + edge fall with the distance between two levels."""
    beta_down: float = Field(0.1, ge=0, lt=1)
    """The probability of a - edge to a lower level."""
    beta_other: float = Field(0.05, ge=0, lt=1)
    """The probability of a - edge to the same or a higher level, given no + edge."""
    seed: Seed = 0
    """Fixes every random choice."""
