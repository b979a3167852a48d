"""What either method finds, and the steps that both share."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lacis.arrays import Bools, Floats
from lacis.jobs.plan import Plan, each, unit
from lacis.ldbn.problem import Problem
from lacis.ldbn.program import Effort, Parents, Restored
from lacis.ldbn.result import LdbnConvergence, LdbnDraws, LdbnParameter

Report = Callable[[str, float], None]  # takes a stage, and the share of a fit that is done once it is


@dataclass(frozen=True)
class Found:
    probabilities: Floats  # by target and coded parent
    restored: list[Restored]
    parameters: tuple[LdbnParameter, ...]
    draws: LdbnDraws
    convergence: LdbnConvergence
    round_scores: tuple[float, ...]


def silent(stage: str, fraction: float) -> None:
    """Report nothing."""


def restore(
    problem: Problem,
    point: Floats,
    own: Floats,
    previous: dict[int, Parents],
    effort: Effort,
    barred: Bools | None = None,
) -> Plan[list[Restored]]:
    """Solve one program for each species in `previous`, without the `barred` edges: by target and coded parent."""
    cells = problem.steps.before.size
    seconds = effort.solver / 2 if effort.search is None else 0.002 + 2e-8 * cells + 3e-10 * effort.search
    return each(
        unit(seconds, _restore, problem, point, own[target], target, parents, effort, barred)
        for target, parents in previous.items()
    )


def _restore(
    problem: Problem, point: Floats, own: Floats, target: int, previous: Parents, effort: Effort, barred: Bools | None
) -> Restored:
    values = problem.scale.values(point)
    (choice,) = problem.choices(values, np.array([target]))
    if barred is not None:
        choice = replace(choice, costs=np.where(barred[target].reshape(-1, len(barred)).T, np.inf, choice.costs).copy())
    return problem.model.restore(problem.steps, values, own, choice, previous, effort)


def total(restored: list[Restored]) -> float:
    return sum(one.score for one in restored)
