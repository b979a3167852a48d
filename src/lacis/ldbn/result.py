"""The record of a learned network."""

from typing import Literal

from lacis.arrays import Floats, Ints
from lacis.data.survey import SurveyColumns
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


class LdbnSpecies(Record):
    """What the data say of one species."""

    transitions: int
    """The transitions in which it was surveyed at both ends."""
    threshold: float
    shares: tuple[float, ...]
    """The share of its surveys in each state."""
    estimable: bool
    """Whether it varies enough for its edges to show."""
    better_threshold: float | None = None
    """A threshold that would make it estimable, if it is not."""
    at_cap: float
    """The probability that it has as many parents as the cap allows."""


class LdbnParameter(Record):
    name: str
    value: float
    low: float | None = None
    """With `high`, a 95% interval. Both are left out where the data say nothing of the parameter."""
    high: float | None = None


class LdbnSkill(Record):
    """The mean log-loss of a species' next state, in surveys that the fit did not see."""

    held_out: str
    """What each fold left out, in words."""
    folds: int
    losses: dict[str, float]
    """For each model that was tried."""
    without_edges: float
    """The least among those models when they have no edges."""
    skill: float
    """The share of `without_edges` that the edges save."""
    error: float
    """The standard error of `skill`."""
    supported: bool
    """Whether `skill` is clearly above 0: by a one-sided test at 5%, or a stricter one if slight."""


class LdbnConvergence(Record):
    converged: bool
    """Whether the chains agree or, for restoration, whether the network of the best start repeated."""
    chains: int = 0
    sweeps: int = 0
    """The longest run of a chain for any one species."""
    error: float | None = None
    """The largest standard error of an edge's probability, from the differences between chains."""
    unsettled: tuple[str, ...] = ()
    """The species on whose parents the chains still disagree."""


class LdbnGroups(Record):
    """Sites, or times, that share baselines. A profile is one class or, given enough data, one site or time."""

    profiles: Ints
    """Of each site or time; -1 for one that the fit did not see."""
    classes: Ints
    """Of each profile."""
    gradients: Floats
    """Sites or times by gradients: the patterns in which they differ most."""


class LdbnBaselines(Record):
    """What may shift a species' rates, other than the network. Only `logistic` uses it."""

    sites: LdbnGroups
    occupancy: Floats
    """Site profiles by species: how often each is present."""
    steps: Ints
    """The times from which a transition starts, in rising order."""
    times: LdbnGroups
    periods: Floats
    """The lengths, in steps, of the season's harmonics."""
    centres: Floats
    """Each covariate's mean."""
    scales: Floats
    """Each covariate's standard deviation."""


class LdbnDraws(Record):
    """Networks from the posterior or, for restoration, the one restored network. Forecasts average over them."""

    parents: Ints
    """Draws by species by slots: `label * number of species + source`, or -1 for an empty slot."""
    own: Floats
    """Draws by species by that species' own parameters."""


class LdbnSites(Record):
    """Each site as it was last surveyed, from where a simulation starts."""

    names: tuple[str, ...]
    states: Ints
    """Sites by species; -1 for a species that was never surveyed there."""
    times: Ints
    protected: Ints
    covariates: Floats
    """Sites by covariates: the site's mean."""


class LdbnResult(Record):
    options: LdbnOptions
    """The options, with every default filled in."""
    species: tuple[str, ...]
    labels: tuple[str, ...]
    model: str
    edges: LdbnEdges
    parameters: tuple[LdbnParameter, ...]
    score: float
    """The joint log-likelihood of the data and the selected network, at the parameters it was restored with."""
    round_scores: tuple[float, ...]
    """The score after each round of the best start."""
    skill: LdbnSkill | None = None
    """Left out if there are too few transitions to hold any out, or a deadline came first."""
    convergence: LdbnConvergence
    programs: tuple[LdbnProgram, ...]
    observed: tuple[LdbnSpecies, ...]
    baselines: LdbnBaselines
    draws: LdbnDraws
    sites: LdbnSites
    columns: SurveyColumns
    sceptical: bool
    """Whether, for want of skill, the prior expected no edge in the whole network."""
    protection: bool
    """Whether protection varies in the data, so that its effect was fitted."""
    transitions: int
    gaps: int
    """Successive surveys of one site that are too far apart to make a transition."""
    notes: tuple[str, ...]
    cut_short: bool = False
    """Whether a deadline ended the job, so that this is only the best found by then."""
