"""Edge probabilities: stochastic EM, then independent chains that run until they agree, then one restoration."""

from dataclasses import dataclass, replace

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.jobs.plan import Plan, each, one, unit
from lacis.ldbn.estimation import Fit, Stream, estimate, first_fit, run, settle, shares, sweep_seconds
from lacis.ldbn.inference import Found, Report, restore, total
from lacis.ldbn.information import informations
from lacis.ldbn.problem import Problem
from lacis.ldbn.program import Effort, Parents, Restored
from lacis.ldbn.result import LdbnConvergence, LdbnDraws

AGREEMENT = 0.05  # the standard error of an edge's probability at which chains agree

_SPECIES_PER_ROUND = 4  # the more species, the less the priors hold the parameters, and the further EM has to go
_LISTED = 256  # candidates of one target, which keeps the stored outputs small
_LEAST_SELECTED = 0.15  # probability
_DRAWS = 64
_DRAWN_NUMBERS = 1_000_000
_LONG_UNIT = 0.5  # seconds


@dataclass(frozen=True)
class Pace:
    rounds: tuple[int, int]  # of EM: least and most
    sweeps: int  # in a wave
    waves: int  # at most


FULL, BRIEF, SKETCH = Pace((18, 48), 100, 16), Pace((18, 18), 60, 1), Pace((2, 2), 5, 1)


@dataclass(frozen=True)
class Wave:
    """The first three arrays go by kept sweep, chain and target, and end with the last sweep."""

    parents: Ints
    own: Floats
    scores: Floats
    information: Floats
    typical: Floats
    codes: Ints  # targets by their likeliest parents
    probabilities: Floats  # of those, for each chain

    def spread(self, size: int) -> Floats:
        """Return the probabilities by chain, target and coded parent."""
        every = np.zeros((*self.probabilities.shape[:2], size))
        np.put_along_axis(every, self.codes[None], self.probabilities, axis=-1)
        return every


def warm_fit(problem: Problem, chains: int, rounds: int, sweeps: int, stream: Stream) -> Plan[Fit]:
    """Baselines are fitted before any edge may enter, so that edges explain only what they leave."""
    fit = first_fit(problem, chains)
    if problem.model.anchored:
        warming = yield from estimate(problem, fit, 2, 4, (*stream, 0), frozen=True)
        shared = len(problem.model.parameters)
        fit = replace(warming, point=np.r_[warming.point[:shared], fit.point[shared:]])
    return (yield from estimate(problem, fit, rounds, sweeps, (*stream, 1)))


def sample(
    problem: Problem,
    names: tuple[str, ...],
    chains: int,
    effort: Effort,
    stream: Stream,
    report: Report,
    pace: Pace = FULL,
) -> Plan[Found]:
    report("estimating parameters", 0.4)
    rounds = int(np.clip(len(names) // _SPECIES_PER_ROUND, *pace.rounds))
    fit = yield from warm_fit(problem, chains, rounds, -(-12 // chains), (*stream, 0))
    report("sampling networks", 0.7)
    kept = -(-int(np.clip(_DRAWN_NUMBERS // fit.own[0].size, 8, _DRAWS)) // chains)
    sweeps = max(kept, min(pace.sweeps, max(20, int(_LONG_UNIT / chains / sweep_seconds(problem)))))
    first = yield from wave(problem, fit, problem.species, sweeps, kept, (*stream, 1, 0))
    size = len(problem.model.setting.labels) * len(names)
    sums, waves = first.spread(size), np.ones(len(problem.species))
    fit = replace(fit, parents=first.parents[-1].copy(), own=first.own[-1].copy())
    errors = _errors(sums)
    while (unsettled := problem.species[errors > AGREEMENT]).size and waves.max() < pace.waves:
        report(f"sampling on for {len(unsettled)} species", 0.7 + 0.1 * waves.max() / pace.waves)
        more = yield from wave(problem, fit, unsettled, sweeps, 1, (*stream, 1, int(waves.max())))
        parents, own = fit.parents.copy(), fit.own.copy()
        parents[:, unsettled], own[:, unsettled] = more.parents[-1], more.own[-1]
        fit = replace(fit, parents=parents, own=own)
        sums[:, unsettled] += more.spread(size)
        waves[unsettled] += 1
        errors[unsettled] = _errors(sums[:, unsettled] / waves[unsettled, None])
    probabilities = _coherent(problem, sums.mean(0) / waves[:, None])

    report("restoring the network", 0.95)
    restored = yield from _restore(problem, fit, first.typical, probabilities, effort, (*stream, 2))
    parents, own, scores = np.concatenate(first.parents), np.concatenate(first.own), np.concatenate(first.scores)
    seconds = 1e-3 + 1e-7 * len(problem.species) ** 2
    information = yield from one(unit(seconds, informations, problem, fit.point, parents, scores, first.information))
    convergence = LdbnConvergence(
        converged=chains > 1 and not unsettled.size,
        chains=chains,
        sweeps=int(waves.max()) * sweeps,
        error=float(errors.max()) if chains > 1 else None,
        unsettled=tuple(names[species] for species in unsettled),
    )
    estimates, draws = problem.scale.estimates(fit.point, *information), LdbnDraws(parents=parents, own=own)
    return Found(probabilities, restored, estimates, draws, convergence, (total(restored),))


def wave(
    problem: Problem, fit: Fit, targets: Ints, sweeps: int, kept: int, stream: Stream, *, lean: bool = False
) -> Plan[Wave]:
    """Run every chain of some targets. A lean wave leaves out the probabilities."""
    parts = yield from each(
        unit(seconds, _run_wave, problem, fit, part, sweeps, kept, stream, lean)
        for seconds, part in shares(problem, targets, sweeps * len(fit.parents))
    )
    return Wave(
        np.concatenate([part.parents for part in parts], axis=2),
        np.concatenate([part.own for part in parts], axis=2),
        np.concatenate([part.scores for part in parts], axis=2),
        np.sum([part.information for part in parts], axis=0),
        np.concatenate([part.typical for part in parts]),
        np.concatenate([part.codes for part in parts]),
        np.concatenate([part.probabilities for part in parts], axis=1),
    )


def _run_wave(problem: Problem, fit: Fit, targets: Ints, sweeps: int, kept: int, stream: Stream, lean: bool) -> Wave:
    done = run(problem, fit, targets, sweeps, 2, stream, frozen=False)
    thinned = np.arange(1, kept + 1) * sweeps // kept - 1
    parents, own, scores = done.parents[thinned], done.own[thinned], done.scores[thinned]
    codes = np.argsort(-done.probabilities.sum(0), kind="stable")[:, : 0 if lean else _LISTED].astype(np.int32)
    probabilities = np.take_along_axis(done.probabilities, codes[None], -1)
    return Wave(parents, own, scores, done.information, done.typical, codes, probabilities)


def _errors(probabilities: Floats) -> Floats:
    """Return, for each target, the largest standard error of the chains' mean."""
    return np.asarray(probabilities.std(0).max(1) / np.sqrt(max(len(probabilities) - 1, 1)))


def _coherent(problem: Problem, probabilities: Floats) -> Floats:
    """Sums over slots may pass 1 by chance, though a pair has one label at most. Required edges are certain."""
    by_label = probabilities.reshape(len(probabilities), -1, len(probabilities))
    coherent = (by_label / by_label.sum(1, keepdims=True).clip(1)).reshape(probabilities.shape)
    targets, slots = np.nonzero(problem.knowledge.required >= 0)
    coherent[targets, problem.knowledge.required[targets, slots]] = 1
    return np.asarray(coherent)


def _restore(
    problem: Problem, fit: Fit, own: Floats, probabilities: Floats, effort: Effort, stream: Stream
) -> Plan[list[Restored]]:
    """Start from the edges that are more likely than not, and fit any baselines to those."""
    likely: list[Parents] = []
    for row, required in zip(probabilities, problem.knowledge.required, strict=True):
        free = np.setdiff1d(np.flatnonzero(row > 0.5), required)
        likely.append(problem.decode(np.r_[required[required >= 0], free[np.argsort(-row[free])]][: len(required)]))
    if problem.model.anchored:
        own = yield from settle(problem, fit, problem.encode(likely), stream)
    # With few transitions, own parameters and an unlikely parent can fit each other by chance.
    barred = probabilities < _LEAST_SELECTED if problem.model.own_rates else None
    return (yield from restore(problem, fit.point, own, dict(enumerate(likely)), effort, barred))
