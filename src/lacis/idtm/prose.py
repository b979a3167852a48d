"""A result in plain words, and the readings of it that they rest on."""

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.idtm import names
from lacis.idtm.options import MOST_PURIFIED, REPLICATES
from lacis.idtm.result import IdtmResult
from lacis.words import counted

_CRITERIA = {"heldout": "held-out likelihood", "aic": "AIC", "bic": "BIC"}
_WIDEST = 12  # types whose connectivity a terminal can show
_MAINLY = 0.5


def typical(z: Floats, degrees: Ints, count: int) -> list[Ints]:
    return [np.lexsort((-degrees, -column.round(3)))[:count].astype(np.int32) for column in z.T]


def mixed(z: Floats, count: int) -> list[Ints]:
    order = np.argsort((z * z).sum(axis=1), kind="stable").astype(np.int32)
    main_types = z.argmax(axis=1)[order]
    return [order[main_types == q][:count] for q in range(z.shape[1])]


def degree_share(z: Floats, degrees: Ints) -> float:
    z, centred = z - z.mean(axis=0), degrees - degrees.mean()
    spread = float((z * z).sum() * (centred @ centred))
    return float(((centred @ z) ** 2).sum() / spread) if spread > 1e-12 else 0.0


def summary(result: IdtmResult, degrees: Ints) -> str:
    error = f" (to within {result.log_likelihood_error:,.2f})" if result.log_likelihood_error else ""
    lines = [
        f"Ideal-type model of {_graph(result)}: {_sizes(result)}.",
        *result.notes,
        f"{counted(result.types, 'type')}, log-likelihood {result.log_likelihood:,.2f}{error}, reached by "
        f"{result.starts_at_best:,} of {counted(len(result.start_log_likelihoods), 'start')}.",
        *_choice(result),
        *_cautions(result),
    ]
    if (share := degree_share(result.memberships, degrees)) > _MAINLY:
        lines.append(
            f"The types mainly track degree, which explains {share:.0%} of the variance of the memberships: "
            "they tell hubs from the rest. Communities may appear with more types."
        )
    shares, z = result.memberships.mean(axis=0), result.memberships
    if result.types <= _WIDEST:
        lines += ["", "type  share  edge probability to type"]
        lines.append(" " * 11 + "".join(f"{target:>9}" for target in range(1, result.types + 1)))
        for q, row in enumerate(result.connectivity):
            lines.append(f"{q + 1:>4} {shares[q]:>6.1%}" + "".join(f"{round(value, 6):>9.3g}" for value in row))
    if np.ptp(z, axis=0).any():
        lines += ["", "type  share  most typical nodes | most mixed"]
        for q, both in enumerate(zip(typical(z, degrees, 3), mixed(z, 2), strict=True)):
            listed = (", ".join(map(_printable, names.texts(result.nodes, some))) for some in both if len(some))
            lines.append(f"{q + 1:>4} {shares[q]:>6.1%}  {' | '.join(listed)}")
    return "\n".join(lines)


def methods(result: IdtmResult, release: str) -> str:
    options, starts = result.options, counted(len(result.start_log_likelihoods), "start")
    optimiser = {"lbfgs": "L-BFGS", "slp": "sequential linear programming"}[options.method]
    search = "stopping those that lagged and, within a fixed budget, splitting and merging the leaders' types"
    if options.starts or options.method == "slp":
        search = "each run to the end"
    sentences = [
        f"We fitted the ideal-type model (Daudin, 2009) to {_graph(result)} ({_sizes(result)}) with lacis "
        f"{release}, seed {options.seed}.",
        f"The model takes each node to be a mixture of {counted(result.types, 'ideal type')}, and edges to be binary "
        "and independent given the mixtures, with probabilities Z A Z'; it has no loops and no correction for degree.",
        *(["Pairs within a side were not counted as observations."] if result.first_side else []),
        *_choice(result),
        f"The likelihood was maximised by {optimiser} from {starts}, {search}; {result.starts_at_best:,} reached the "
        f"best log-likelihood, {result.log_likelihood:,.2f}, which may be a local maximum."
        if np.ptp(result.connectivity)
        else f"Every pair has the same probability, and the log-likelihood is {result.log_likelihood:,.2f}.",
    ]
    if result.series:
        error = f"within {result.log_likelihood_error:,.2f}" if result.log_likelihood_error else "exact"
        sentences.append(f"Pairs of low probability were summed by a two-term series; the reported value is {error}.")
    if np.ptp(result.connectivity) and not result.cut_short:
        sentences += [
            "Among the parameters that give the same probabilities, we moved to those with the purest memberships "
            "(a local maximum of the trace of Z Z')."
            if result.types <= MOST_PURIFIED
            else "Z and A are one of several versions that give the same probabilities.",
            f"Predictions average {counted(len(result.smoothed), 'fit')} smoothed by adding a small multiple of "
            "Σ log z + Σ log a(1 - a) to the log-likelihood.",
        ]
    if result.memberships_error is not None:
        sentences.append(
            f"Standard errors, given Q, are root-mean-square errors over {REPLICATES} parametric bootstrap replicates: "
            "the larger of those from a smoothed fit and from one with a shrunken simplex."
        )
    return " ".join([*sentences, *_cautions(result)])


def _choice(result: IdtmResult) -> list[str]:
    tried = [row.types for row in result.selection]
    if len(tried) == 1:
        return []
    span = f"{tried[0]} to {tried[-1]}" if tried[-1] - tried[0] < len(tried) else ", ".join(map(str, tried))
    folds = f" ({counted(result.folds, 'fold')})" if result.folds else ""
    top = max(result.selection, key=lambda row: row.heldout or 0.0).types if result.folds else result.types
    level = "" if top == result.types else f", as the fewest that score within noise of the best, at {top}"
    return [f"The number of types was chosen by {_CRITERIA[result.options.criterion]}{folds} among {span}{level}."]


def _cautions(result: IdtmResult) -> list[str]:
    most = result.selection[-1].types
    cautions = {
        f"The search stopped at its cap of {most} types before the criterion had clearly peaked.": result.capped,
        "The best start was stopped before it converged.": not result.converged,
        "A deadline cut the job short: this is the best fit found by then.": result.cut_short,
    }
    return [caution for caution, applies in cautions.items() if applies]


def _graph(result: IdtmResult) -> str:
    return f"{'a directed' if result.directed else 'an undirected'}{' bipartite' if result.first_side else ''} graph"


def _sizes(result: IdtmResult) -> str:
    count, first = result.nodes.count, result.first_side
    nodes = f"{first:,} + {count - first:,} nodes" if first else counted(count, "node")
    hidden = f", {counted(result.unobserved, 'unobserved pair')}" if result.unobserved else ""
    return f"{nodes}, {counted(result.edges, 'edge')}{hidden}"


def _printable(name: str) -> str:
    return name if name.isprintable() else repr(name)
