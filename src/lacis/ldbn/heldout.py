"""Cross-validation: choose a model, and measure what its edges add to a forecast."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from lacis.arrays import Bools, Floats, Ints
from lacis.jobs.plan import Plan, gather, one, unit
from lacis.ldbn.baselines import as_record, find_baselines
from lacis.ldbn.climbing import climb_from_starts
from lacis.ldbn.estimation import Stream
from lacis.ldbn.forecast import Forecaster
from lacis.ldbn.inference import silent
from lacis.ldbn.parameters import Values
from lacis.ldbn.posterior import warm_fit, wave
from lacis.ldbn.problem import Problem, Study
from lacis.ldbn.restoration import ROUGH
from lacis.ldbn.result import LdbnBaselines, LdbnSkill
from lacis.ldbn.transitions import MISSING, Indices, Transitions, state_shares

Edges = Literal["sampled", "restored", "none"]

_FOLDS = 3
_SMALL_FOLDS, _SMALL = 6, 60  # a survey of so few transitions can spare fewer of them
# Folds train on one another's test rows, so a chance pattern counts twice: a slight skill must be very sure.
_SLIGHT_SKILL, _SURE = 0.01, 5
_MANY_SITES = 9
_BLOCK = 4  # the least length of a block of time, in steps
_ROUNDS, _BASELINE_ROUNDS = 5, 3  # of EM, with edges and without
_DRAWS = 48


@dataclass(frozen=True)
class Fold:
    train: Transitions
    test: Transitions
    baselines: LdbnBaselines


def baselines_of(study: Study, steps: Transitions) -> Plan[LdbnBaselines]:
    sites, seconds = len(set(study.survey.sites)) or 1, 0.002 + 2e-7 * steps.before.size
    return as_record((yield from one(unit(seconds, find_baselines, steps, sites, study.survey.steps_per_year))))


def make_folds(study: Study) -> Plan[list[Fold]]:
    """Every baseline is found again without the rows that are held out."""

    def fold(held: Bools) -> Plan[Fold]:
        train = study.steps[~held]
        return Fold(train, study.steps[held], (yield from baselines_of(study, train)))

    numbers, _ = _assign(study.steps)
    used = np.unique(numbers[(study.steps.after != MISSING).any(1)])
    return gather(fold(numbers == number) for number in used if len(used) > 1)


def _assign(steps: Transitions) -> tuple[Indices, str]:
    """With few sites, each one's blocks of time take turns, so that a held-out block's site and time are both seen."""
    sites = np.unique(steps.at.sites, return_inverse=True)[1]
    if sites.max() + 1 >= _MANY_SITES:
        return sites % _FOLDS, "sites"
    moments = np.unique(steps.at.times, return_inverse=True)[1]
    folds = _SMALL_FOLDS if len(steps) <= _SMALL else _FOLDS
    blocks = folds * int(np.clip((moments.max() + 1) // (folds * _BLOCK), 1, 3))
    return (sites + moments * blocks // (moments.max() + 1)) % folds, "blocks of time"


def losses(study: Study, name: str, folds: list[Fold], stream: Stream, edges: Edges) -> Plan[Floats]:
    """Return the log-loss of each held-out transition, summed over the species."""

    def one_fold(number: int, fold: Fold) -> Plan[Floats]:
        problem, own_stream = study.problem(name, fold.train, fold.baselines), (*stream, number)
        if edges == "restored":
            rounds = study.options.max_rounds or 1
            found = yield from climb_from_starts(problem, 1, rounds, ROUGH, own_stream, silent)
            values, parents, own = (
                {part.name: part.value for part in found.parameters},
                found.draws.parents,
                found.draws.own,
            )
        else:
            problem = problem.without_edges() if edges == "none" else problem
            fit = yield from warm_fit(problem, 2, _BASELINE_ROUNDS if edges == "none" else _ROUNDS, 3, (*own_stream, 0))
            drawn = yield from wave(
                problem, fit, problem.species, _DRAWS // 2, _DRAWS // 2, (*own_stream, 1), lean=True
            )
            values = problem.scale.values(fit.point)
            parents, own = np.concatenate(drawn.parents), np.concatenate(drawn.own)
        return (
            yield from one(unit(0.002 + 3e-6 * fold.test.before.size, _loss, problem, values, parents, own, fold.test))
        )

    return np.concatenate((yield from gather(one_fold(*entry) for entry in enumerate(folds))))


def _loss(problem: Problem, values: Values, parents: Ints, own: Floats, test: Transitions) -> Floats:
    forecaster = Forecaster(
        problem.model, values, parents, own, state_shares(problem.steps.before, problem.model.states)
    )
    chances = forecaster.next_states(test.before, test.at)
    happened = np.take_along_axis(chances, test.after.clip(0)[..., None], -1)[..., 0]
    return np.asarray(-(np.log(happened) * (test.after != MISSING)).sum(1))


def skill(study: Study, folds: list[Fold], tried: dict[str, Floats], chosen: Floats, without: Floats) -> LdbnSkill:
    """The error treats each held-out site, or else each transition, as one independent observation."""
    cells, held_out = sum(int((fold.test.after != MISSING).sum()) for fold in folds), _assign(study.steps)[1]
    saved = 1 - chosen.sum() / without.sum()
    residuals = (1 - saved) * without - chosen
    if held_out == "sites":
        sites = np.unique(np.concatenate([fold.test.at.sites for fold in folds]), return_inverse=True)[1]
        residuals = np.bincount(sites, residuals)
    freedom = len(residuals) - 1
    error = np.linalg.norm(residuals) * np.sqrt(len(residuals) / freedom) / without.sum()
    needed = max(stdtrit(freedom, 0.95) * error, min(_SLIGHT_SKILL, _SURE * error))
    return LdbnSkill(
        held_out=held_out,
        folds=len(folds),
        losses={name: loss.sum() / cells for name, loss in sorted(tried.items())},
        without_edges=without.sum() / cells,
        skill=saved,
        error=error,
        supported=bool(saved > needed + 1e-9),
    )
