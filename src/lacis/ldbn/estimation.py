"""Stochastic EM: sample networks and own parameters, then move the shared parameters up their expected score."""

from dataclasses import dataclass, replace

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.jobs.plan import Plan, each, generator, one, unit
from lacis.ldbn.information import prior_scores, side_by_side
from lacis.ldbn.models.base import Run, Task
from lacis.ldbn.problem import Problem

Stream = tuple[int, ...]  # the job's seed, then what tells one use of it from every other

_UNIT_SECONDS = 0.1
_UNIT_SPECIES = 50
_STRIDE = 1.5  # EM steps fall short where the network is in doubt, and any stride below 2 still converges
_FIRST_BURN = 7  # sweeps: chains start with no edges, and a step taken from there learns that nobody needs prey


@dataclass(frozen=True)
class Fit:
    point: Floats  # the shared parameters of the model and of the prior, on their free scale
    mixture: Floats
    parents: Ints  # chains by species by slots
    own: Floats  # chains by species by own parameters


@dataclass(frozen=True)
class Progress:
    """The little that a round of EM needs of a run."""

    parents: Ints  # sweeps by chains by targets by slots
    own: Floats  # as the chains ended
    typical: Floats
    gradient: Floats
    information: Floats
    usage: Floats


def first_fit(problem: Problem, chains: int) -> Fit:
    parents = np.repeat(problem.knowledge.required[None], chains, axis=0)
    own = np.repeat(problem.model.first_own(problem.steps)[None], chains, axis=0)
    return Fit(problem.scale.start, problem.model.mixture(), parents, own)


def sweep_seconds(problem: Problem) -> float:
    """Guess the cost of one sweep of one chain for one species."""
    return 5e-6 + len(problem.steps) * (3e-8 + 6e-10 * len(problem.species))


def shares(problem: Problem, targets: Ints, sweeps: int) -> list[tuple[float, Ints]]:
    """Cut targets into the parts that units take, each with a guess of its seconds."""
    seconds = problem.model.setup_seconds + sweeps * sweep_seconds(problem)
    parts = max(len(targets) * seconds / _UNIT_SECONDS, len(targets) / _UNIT_SPECIES)
    return [(len(part) * seconds, part) for part in np.array_split(targets, min(len(targets), int(np.ceil(parts))))]


def run(problem: Problem, fit: Fit, targets: Ints, sweeps: int, burn: int, stream: Stream, *, frozen: bool) -> Run:
    """Sample some targets. If they are frozen, their parents stay as they are."""
    odds = problem.odds(problem.prior.odds(problem.scale.values(fit.point)), targets).reshape(len(targets), -1)
    fixed = np.where(odds.any(1) & (not frozen), problem.fixed[targets], fit.parents.shape[-1]).astype(np.int32)
    parents, own = fit.parents.take(targets, axis=1), fit.own.take(targets, axis=1)
    point = fit.point[: len(problem.model.parameters)]
    task = Task(problem.steps, point, fit.mixture, targets, odds, fixed, parents, own, sweeps, burn)
    return problem.model.run(task, generator(*stream, int(targets[0])))


def advance(problem: Problem, fit: Fit, sweeps: int, burn: int, stream: Stream, *, frozen: bool) -> Plan[Progress]:
    parts = yield from each(
        unit(seconds, _advance, problem, fit, targets, sweeps, burn, stream, frozen)
        for seconds, targets in shares(problem, problem.species, (sweeps + burn) * len(fit.parents))
    )
    return Progress(
        np.concatenate([part.parents for part in parts], axis=2),
        np.concatenate([part.own for part in parts], axis=1),
        np.concatenate([part.typical for part in parts]),
        np.sum([part.gradient for part in parts], axis=0),
        np.sum([part.information for part in parts], axis=0),
        np.sum([part.usage for part in parts], axis=0),
    )


def _advance(
    problem: Problem, fit: Fit, targets: Ints, sweeps: int, burn: int, stream: Stream, frozen: bool
) -> Progress:
    done = run(problem, fit, targets, sweeps, burn, stream, frozen=frozen)
    gradient = done.scores.mean((0, 1)).sum(0)
    return Progress(done.parents, done.own[-1].copy(), done.typical, gradient, done.information, done.usage)


def estimate(
    problem: Problem, fit: Fit, rounds: int, sweeps: int, stream: Stream, *, frozen: bool = False
) -> Plan[Fit]:
    """The parameters that come back are the mean over the last third of the rounds, which damps their noise."""
    points = []
    for number in range(rounds if problem.scale.names else 0):
        burn = 1 if number or frozen else _FIRST_BURN
        progress = yield from advance(problem, fit, sweeps, burn, (*stream, number), frozen=frozen)
        seconds = 5e-4 + 1e-7 * len(problem.species) ** 2
        point = yield from one(unit(seconds, _step, problem, fit.point, progress, 1 if frozen else _STRIDE))
        fit = Fit(point, problem.model.next_mixture(progress.usage), progress.parents[-1], progress.own)
        points.append(point)
    return replace(fit, point=np.mean(points[2 * rounds // 3 :], axis=0)) if points else fit


def settle(problem: Problem, fit: Fit, network: Ints, stream: Stream) -> Plan[Floats]:
    """Return each species' likeliest own parameters, given its parents."""
    held = replace(fit, parents=network[None], own=fit.own[:1])
    return (yield from advance(problem, held, 60, 20, stream, frozen=True)).typical


def _step(problem: Problem, point: Floats, progress: Progress, stride: float) -> Floats:
    scores, information = prior_scores(problem, point, progress.parents.reshape(-1, *progress.parents.shape[2:]))
    gradient = np.r_[progress.gradient, scores.mean(0).sum(0)]
    return problem.scale.step(point, gradient, side_by_side(progress.information, information), stride)
