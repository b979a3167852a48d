"""Learning a network, as a plan: a quick sketch, the choice of a model, then the full fit."""

from functools import partial

from lacis.arrays import Floats
from lacis.data.survey import Survey
from lacis.jobs.job import Standing
from lacis.jobs.plan import Plan, gather
from lacis.ldbn import heldout
from lacis.ldbn.assembly import assemble
from lacis.ldbn.climbing import climb_from_starts
from lacis.ldbn.inference import Found
from lacis.ldbn.models import candidates
from lacis.ldbn.options import LdbnOptions
from lacis.ldbn.posterior import SKETCH, sample
from lacis.ldbn.problem import Problem, Study
from lacis.ldbn.restoration import PLAIN, QUICK, ROUGH, single
from lacis.ldbn.result import LdbnResult

_WORTH_A_SKETCH = 500_000  # transitions times species squared
_SKETCH, _FIT, _WITHOUT, _TRIALS = range(4)


def learn(survey: Survey, options: LdbnOptions, standing: Standing) -> Plan[LdbnResult]:
    """The options have their defaults filled in."""
    starts, max_rounds = options.starts or 1, options.max_rounds or 1
    study, seed, names = Study.of(survey, options), options.seed, candidates(options, bool(survey.covariate_names))

    def report(stage: str, fraction: float) -> None:
        standing.stage, standing.fraction = stage, max(standing.fraction, 0.45 + 0.5 * fraction)

    def infer(problem: Problem, *, sketch: bool) -> Plan[Found]:
        if options.method == "restoration":
            if sketch:
                return climb_from_starts(problem, 1, 1, ROUGH, (seed, _SKETCH), lambda *_: None)
            return climb_from_starts(
                problem, starts, max_rounds, QUICK if options.presolve else PLAIN, (seed, _FIT), report
            )
        if sketch:
            return sample(problem, survey.species, 1, ROUGH, (seed, _SKETCH), lambda *_: None, SKETCH)
        effort = single(len(survey.species)) if options.presolve else PLAIN
        return sample(problem, survey.species, starts, effort, (seed, _FIT), report)

    standing.stage, standing.fraction = "finding baselines", 0.05
    baselines = yield from heldout.baselines_of(study, study.steps)
    if len(study.steps) * len(survey.species) ** 2 > _WORTH_A_SKETCH:  # so that a deadline finds something to return
        problem = study.problem(names[0], study.steps, baselines)
        standing.best = partial(assemble, study, names[0], problem, (yield from infer(problem, sketch=True)), None)

    standing.stage, standing.fraction = "predicting held-out surveys", 0.4
    folds = yield from heldout.make_folds(study)
    tried: dict[str, Floats] = {}
    if folds:
        trials = (heldout.losses(study, name, folds, (seed, _TRIALS, index)) for index, name in enumerate(names))
        tried = dict(zip(names, (yield from gather(trials)), strict=True))
    chosen, skill = min(tried, key=lambda name: tried[name].sum(), default=names[0]), None
    if folds:
        standing.fraction = 0.45
        without = yield from heldout.losses(study, chosen, folds, (seed, _WITHOUT), edges=False)
        skill = heldout.skill(study, folds, tried, chosen, without)

    problem = study.problem(chosen, study.steps, baselines)
    return assemble(study, chosen, problem, (yield from infer(problem, sketch=False)), skill)
