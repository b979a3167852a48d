"""Learning a network, as a plan: a quick sketch, the choice of a model, then the full fit."""

from dataclasses import replace
from functools import partial
from statistics import NormalDist

from lacis.data.survey import Survey
from lacis.jobs.job import Standing
from lacis.jobs.plan import Plan, gather
from lacis.ldbn import heldout
from lacis.ldbn.assembly import assemble
from lacis.ldbn.climbing import climb_from_starts
from lacis.ldbn.inference import Found, silent
from lacis.ldbn.models import candidates
from lacis.ldbn.options import LdbnOptions
from lacis.ldbn.posterior import BRIEF, SKETCH, sample
from lacis.ldbn.prior import sceptical
from lacis.ldbn.problem import Problem, Study
from lacis.ldbn.restoration import PLAIN, QUICK, ROUGH, single
from lacis.ldbn.result import LdbnResult, LdbnSkill

_WORTH_A_SKETCH = 150_000  # transitions times species squared
_BENEFIT_OF_DOUBT = 0.3  # the most that a network can weigh when its skill may be chance
_SKETCH, _FIT, _HOPEFUL, _WITHOUT, _TRIALS, _RESTORED = range(6)


def learn(survey: Survey, options: LdbnOptions, standing: Standing) -> Plan[LdbnResult]:
    """The options have their defaults filled in."""
    study, names = Study.of(survey, options), candidates(options, bool(survey.covariate_names))

    def report(stage: str, fraction: float) -> None:
        standing.stage, standing.fraction = stage, max(standing.fraction, 0.45 + 0.5 * fraction)

    def offer(name: str, problem: Problem, skill: LdbnSkill | None) -> Plan[None]:
        """Give a deadline something to return."""
        if len(study.steps) * len(survey.species) ** 2 > _WORTH_A_SKETCH:
            standing.best = partial(assemble, study, name, problem, (yield from _sketch(study, problem)), skill)

    standing.stage, standing.fraction = "finding baselines", 0.05
    baselines = yield from heldout.baselines_of(study, study.steps)
    yield from offer(names[0], _as_skill_warrants(study, study.problem(names[0], study.steps, baselines), None), None)

    standing.stage, standing.fraction = "predicting held-out surveys", 0.45
    chosen, skill = yield from _choose(study, names)
    hopeful = study.problem(chosen, study.steps, baselines)
    problem = _as_skill_warrants(study, hopeful, skill)
    yield from offer(chosen, problem, skill)
    starts, stream = options.starts or 1, (options.seed, _FIT)
    if options.method == "restoration":
        effort = QUICK if options.presolve else PLAIN
        found = yield from climb_from_starts(problem, starts, options.max_rounds or 1, effort, stream, report)
        return assemble(study, chosen, problem, found, skill)

    effort = single(len(survey.species)) if options.presolve else PLAIN
    fits = [sample(problem, survey.species, starts, effort, stream, report)]
    if problem is not hopeful and skill and skill.error:
        fits.append(sample(hopeful, survey.species, starts, ROUGH, (options.seed, _HOPEFUL), silent, BRIEF))
    found, *others = yield from gather(fits)
    if others and skill:
        weight = _BENEFIT_OF_DOUBT * NormalDist().cdf(skill.skill / skill.error)
        found = replace(
            found, probabilities=found.probabilities + weight * (others[0].probabilities - found.probabilities)
        )
    return assemble(study, chosen, problem, found, skill)


def _choose(study: Study, names: tuple[str, ...]) -> Plan[tuple[str, LdbnSkill | None]]:
    """Return the model with the least held-out loss, and its skill."""
    if not (folds := (yield from heldout.make_folds(study))):
        return names[0], None
    seed, restores = study.options.seed, study.options.method == "restoration"
    # One restored network is overconfident, so by its forecasts the model that finds the fewest edges would win.
    edges: heldout.Edges = "restored" if restores and len(names) == 1 else "sampled"
    trials = (heldout.losses(study, name, folds, (seed, _TRIALS, index), edges) for index, name in enumerate(names))
    tried = dict(zip(names, (yield from gather(trials)), strict=True))
    chosen = min(tried, key=lambda name: tried[name].sum())
    # Edges can make up for a model's misfit, so they must beat every model without them, and not only their own.
    edgeless = yield from gather(heldout.losses(study, name, folds, (seed, _WITHOUT), "none") for name in names)
    own, without = tried[chosen], min(edgeless, key=lambda losses: losses.sum())
    if restores and edges == "sampled":
        own = yield from heldout.losses(study, chosen, folds, (seed, _RESTORED), "restored")
    return chosen, heldout.skill(study, folds, tried, own, without)


def _as_skill_warrants(study: Study, problem: Problem, skill: LdbnSkill | None) -> Problem:
    """A rate of edges that is learned from noise makes noise look like edges. So it is learned only given skill."""
    if problem.model.own_rates and study.options.method == "posterior" and not (skill and skill.supported):
        return replace(problem, prior=sceptical(problem.prior))
    return problem


def _sketch(study: Study, problem: Problem) -> Plan[Found]:
    stream = (study.options.seed, _SKETCH)
    if study.options.method == "restoration":
        return climb_from_starts(problem, 1, 1, ROUGH, stream, silent)
    return sample(problem, study.survey.species, 1, ROUGH, stream, silent, SKETCH)
