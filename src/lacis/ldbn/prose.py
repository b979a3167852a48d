"""A result in words: a summary for its reader, and a paragraph for a paper."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from lacis.ldbn.result import LdbnGroups, LdbnParameter, LdbnResult
from lacis.words import counted, some

_MODELS = {
    "shared": "a contact process whose colonisation, help, harm and protection parameters all species share",
    "contact": "a contact process in which each species has its own colonisation, persistence and dependence on prey",
    "logistic": "a logistic regression in which each species has its own baselines for colonisation and survival",
    "sis": "a susceptible-infected-susceptible contagion",
    "sir": "a susceptible-infected-recovered contagion",
    "tabular": "a free table of transition probabilities for each species, scored by BIC",
}


def supports_a_network(result: LdbnResult) -> bool:
    return result.skill is not None and result.skill.supported


def summary(result: LdbnResult) -> str:
    options, species = result.options, len(result.species)
    lines = [f"L-DBN of {species} species: model {result.model}, method {options.method}"]
    if result.cut_short:
        lines.append("Cut short by its deadline: this is a sketch, and its probabilities are rough.")
    lines += [*result.notes, *_data(result), *_network(result), *_fit(result)]
    return "\n".join(lines)


def _data(result: LdbnResult) -> Iterator[str]:
    options, species = result.options, len(result.species)
    sites = len(result.sites.names)
    yield f"Sites: {sites:,}. Transitions: {result.transitions:,} used, {result.gaps:,} dropped at gaps."
    if dropped := sum(result.transitions - one.transitions for one in result.observed):
        yield f"Missing cells drop {dropped:,} of {result.transitions * species:,} species' steps."
    if known := _prior(result):
        yield f"The prior on edges follows {known}."
    else:
        yield "The prior treats all species alike" + (": this model takes no levels." if options.levels else ".")
    if knowledge := _knowledge(result):
        yield f"Expert knowledge: {knowledge}."
    flat = [
        f"{name} (present in {one.shares[1]:.0%}"
        + (f"; try a threshold of {one.better_threshold:g})" if one.better_threshold is not None else ")")
        for name, one in sorted(zip(result.species, result.observed, strict=True), key=lambda pair: -pair[1].shares[1])
        if not one.estimable
    ]
    if flat:
        yield f"Not estimable, since they hardly vary: {some(flat)}."
    if result.model == "logistic":
        yield f"Baselines: {_baselines(result) or 'each species has its own; sites and times showed no difference'}."


def _network(result: LdbnResult) -> Iterator[str]:
    edges, skill, sampled = result.edges, result.skill, result.options.method == "posterior"
    counts = np.bincount(edges.labels[edges.selected > 0], minlength=len(result.labels))
    listed = ", ".join(f"{count} {label}" for count, label in zip(counts, result.labels, strict=True))
    likely = f" More likely than not: {(edges.probabilities > 0.5).sum()}." if sampled else ""
    yield f"Edges: {counts.sum()} selected ({listed}).{likely}"
    if skill is None:
        yield "Skill: not measured" + (
            "." if result.cut_short else ", since there are too few transitions to hold out."
        )
    else:
        yield (
            f"Skill: {skill.skill:.3f} ± {skill.error:.3f}, the share of log-loss on held-out {skill.held_out} "
            "that the edges save against the best model tried with none."
        )
        if len(skill.losses) > 1:
            yield "Held-out log-loss: " + ", ".join(f"{name} {loss:.4f}" for name, loss in skill.losses.items()) + "."
        if not supports_a_network(result):
            yield "The data support no network: its edges do not clearly improve the forecast of held-out surveys."
    if result.sceptical:
        yield "So the prior expects no edge, and an edge is likely only where its own evidence is overwhelming."
    if sampled and edges.probabilities.size:
        strongest = ", ".join(
            f"{result.species[edges.sources[edge]]} -> {result.species[edges.targets[edge]]} "
            f"({result.labels[edges.labels[edge]]}, {edges.probabilities[edge]:.2f})"
            for edge in np.argsort(-edges.probabilities, kind="stable")[:5]
        )
        yield f"Strongest {'edges' if supports_a_network(result) else 'candidates'}: {strongest}."
    if capped := [name for name, one in zip(result.species, result.observed, strict=True) if one.at_cap > 0.5]:
        yield f"The cap binds for {len(capped)} species, at max_parents={result.options.max_parents}: {some(capped)}."
    if not sampled:
        yield "Restoration gives one network and no measure of doubt: some edges may be due to chance."
    if result.model == "shared":
        yield "This model gives all species the same rates, and explains any real difference between them with edges."


def _fit(result: LdbnResult) -> Iterator[str]:
    state = result.convergence
    if result.options.method == "restoration":
        ending = "converged" if state.converged else "stopped before the network repeated"
        yield f"Starts: {result.options.starts}. Rounds: {len(result.round_scores)}, {ending}."
    elif state.error is None:
        yield "Convergence: not checked, since there was one chain."
    else:
        verdict = "agree" if state.converged else f"still disagree on the parents of {some(state.unsettled)}"
        yield (
            f"Convergence: {state.chains} chains {verdict} after up to {state.sweeps:,} sweeps "
            f"(largest standard error of a probability {state.error:.3f})."
        )
    if estimated := [_estimate(one) for one in result.parameters if one.low is not None]:
        yield f"Parameters, with 95% intervals: {some(estimated, 20)}."
    if others := [f"{one.name} {one.value:.3g}" for one in result.parameters if one.low is None]:
        once = result.options.method == "restoration" and len(result.round_scores) == 1
        yield f"Not estimated, since {'one round stood' if once else 'the data say nothing of them'}: {some(others)}."
    statuses = sorted(Counter(program.status for program in result.programs).items())
    yield f"Score: {result.score:.2f}. 0-1 programs: " + ", ".join(f"{n} {status}" for status, n in statuses) + "."


def methods(result: LdbnResult, release: str) -> str:
    options, skill, state = result.options, result.skill, result.convergence
    parts = [
        f"We learned a labelled dynamic Bayesian network (after Auclair, Peyrard and Sabbadin) with lacis "
        f"{release} (seed {options.seed}), from {result.transitions:,} transitions between consecutive "
        f"surveys of {len(result.species)} species at {counted(len(result.sites.names), 'site')}.",
        *[f"A species was present where its value exceeded {_threshold(result)}."] * (result.model != "sir"),
        f"The model was {_MODELS[result.model]}.",
        f"Each species had at most {counted(options.max_parents, 'parent')}.",
    ]
    if result.model == "logistic" and (baselines := _baselines(result)):
        parts.append(f"It allowed for {baselines}.")
    if skill and len(skill.losses) > 1:
        rivals = " and ".join(name for name in skill.losses if name != result.model)
        parts.append(f"It was chosen over the {rivals} model by its log-loss on held-out {skill.held_out}.")
    if known := _prior(result):
        parts.append(f"The prior on edges followed {known}.")
    if knowledge := _knowledge(result):
        parts.append(f"Expert knowledge gave {knowledge}.")
    if any(one.transitions < result.transitions for one in result.observed):
        parts.append(
            "A missing value dropped that species' own transitions; as a parent, its state was inferred from its "
            "neighbours in time."
        )
    if result.model in ("contact", "logistic") and (flat := sum(not one.estimable for one in result.observed)):
        parts.append(f"No edge was learned for {flat} species that hardly varied.")
    if options.method == "restoration":
        parts.append(
            f"The network is the best that Restoration-Estimation reached from {counted(options.starts or 1, 'start')}."
        )
    elif result.model == "tabular":
        parts.append("Edge probabilities come from enumerating the sets of parents, each weighted by its BIC.")
    else:
        agreement = "" if state.error is None else f" (largest Monte Carlo standard error {state.error:.2f})"
        parts.append(
            "Shared parameters were estimated by stochastic EM, and edge probabilities at those estimates by "
            f"{counted(state.chains, 'Markov chain')} of up to {state.sweeps:,} sweeps{agreement}."
        )
    proved = sum(program.status == "optimal" for program in result.programs)
    parts.append(f"Each species' selected parents solve a 0-1 program, with optimality proved for {proved} of them.")
    if skill:
        parts.append(
            f"In {skill.folds}-fold cross-validation over {skill.held_out}, the edges saved {skill.skill:.1%} "
            f"(standard error {skill.error:.1%}) of the log-loss of the best model tried with no edges"
            + ("." if supports_a_network(result) else ", so the data do not support a network.")
        )
    parts += ["For want of skill, most weight went to a prior that expects no edge."] * result.sceptical
    parts += ["A deadline stopped the run early, so these results are provisional."] * result.cut_short
    parts.append(
        "The model assumes that each survey depends on the previous one alone, that all sites share one network, and "
        "that detection is perfect: a species that was missed looks locally extinct. An edge is a predictive "
        "dependence, and no proof of an interaction."
    )
    return " ".join(parts)


def _baselines(result: LdbnResult) -> str:
    def grouped(groups: LdbnGroups, noun: str) -> list[str]:
        classes = int(groups.classes.max()) + 1
        gradients, singly = groups.gradients.shape[1], len(groups.classes) > classes
        parts = [f"{classes} {noun} classes"] * (classes > 1) + [counted(gradients, f"{noun} gradient")] * (
            gradients > 0
        )
        return parts + [f"each {noun}"] * singly

    baselines = result.baselines
    parts = grouped(baselines.sites, "site") + grouped(baselines.times, "time")
    parts += [f"a cycle of {period:.3g} steps" for period in baselines.periods[:1]] + ["protection"] * result.protection
    return ", ".join(parts + [covariate.column for covariate in result.columns.covariates])


def _prior(result: LdbnResult) -> str:
    levels, blocks, species = result.options.levels, result.options.blocks, len(result.species)
    if blocks and result.model != "tabular":
        return f"{counted(len(set(blocks.values())), 'block')}, known for {len(blocks)} of {species} species"
    trophic = levels and result.model in ("shared", "contact", "logistic")
    return f"trophic levels, known for {len(levels)} of {species} species" if trophic else ""


def _knowledge(result: LdbnResult) -> str:
    options = result.options
    kinds = {"required edge": options.required, "forbidden edge": options.forbidden, "edge prior": options.priors}
    return ", ".join(counted(len(rows), noun) for noun, rows in kinds.items() if rows)


def _threshold(result: LdbnResult) -> str:
    threshold = result.options.threshold
    usual = "its median" if threshold.median else f"{threshold.above:g}"
    return usual + (f" (or a threshold of its own, for {len(threshold.species)} species)" if threshold.species else "")


def _estimate(parameter: LdbnParameter) -> str:
    return f"{parameter.name} {parameter.value:.3g} ({parameter.low:.2g} to {parameter.high:.2g})"
