"""What a fit returns, stores and sends."""

from lacis.arrays import Floats
from lacis.data.graph import Nodes
from lacis.idtm.options import IdtmOptions
from lacis.records import Record


class IdtmResult(Record):
    options: IdtmOptions
    """As they were applied: `starts` is filled in."""
    nodes: Nodes
    directed: bool
    edges: int
    """How many edges the likelihood counts."""
    unobserved: int
    """How many pairs it leaves out."""
    notes: tuple[str, ...] = ()
    """How the graph was read."""
    types: int
    memberships: Floats
    """Z, with the largest type first."""
    connectivity: Floats
    """A, from the row's type to the column's."""
    log_likelihood: float
    """Of exactly those two. An undirected pair counts once."""
    converged: bool
    """Whether the best start stopped gaining before its limit on iterations."""
    start_log_likelihoods: Floats
    """Where each start ended, in order."""
    starts_at_best: int
    """How many starts reached the best value."""
    cut_short: bool = False
    """Whether a deadline ended the job, so that this is only the best found by then."""
