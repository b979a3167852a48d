"""The record of a learned network."""

from typing import Literal

from lacis.arrays import Floats, Ints
from lacis.ldbn.options import LdbnOptions
from lacis.records import Record

ProgramStatus = Literal["optimal", "feasible", "restricted"]


class LdbnEdges(Record):
    """Labelled edges, as columns of one length. Species and labels go by their place in the result's lists."""

    sources: Ints
    targets: Ints
    labels: Ints
    probabilities: Floats
    selected: Ints


class LdbnProgram(Record):
    """How one species' last 0-1 program ended."""

    status: ProgramStatus
    gap: float
    """The most that any other parents could add to the score."""
    transitions: int
    """The transitions in which this species was surveyed at both ends."""


class LdbnResult(Record):
    options: LdbnOptions
    """The options, with every default filled in."""
    species: tuple[str, ...]
    labels: tuple[str, ...]
    model: str
    edges: LdbnEdges
    parameters: dict[str, float]
    unestimated: tuple[str, ...]
    """The parameters that are no estimates: the data say nothing of them, or there was only one round."""
    score: float
    """The joint log-likelihood of the data and the selected network, at `parameters`."""
    round_scores: tuple[float, ...]
    """The score after each round of the best start."""
    converged: bool
    """Whether the network of the best start repeated."""
    programs: tuple[LdbnProgram, ...]
    sites: int
    transitions: int
    gaps: int
    """Successive surveys of one site that are too far apart to make a transition."""
    notes: tuple[str, ...]
    cut_short: bool = False
    """Whether a deadline ended the job, so that this is only the best found by then."""
