"""A Metropolis-Hastings sampler of parents and baselines, for the logistic model."""

from typing import NamedTuple

import numpy as np

from lacis.arrays import Floats, Ints, Singles
from lacis.compiled import inner_kernel, kernel
from lacis.ldbn.elementary import exp, single
from lacis.ldbn.models.base import Task
from lacis.ldbn.regression import (
    Design,
    Target,
    chance_of,
    count_parents,
    find_moves,
    first_state,
    gather_target,
    log_chances,
    log_density,
)
from lacis.ldbn.slots import Slots, normalise, open_slot, pick

_TRUSTED = 3.0  # a log-weight above which the quadratic guess is damped, lest a wrong one be proposed for ever
_GUESSES = 10  # the sweeps that the proposals count for beside the visits: they rank edges that are never visited
_COPIES = 8  # of each sum over rows, so that an addition need not wait for the one before it


class Output(NamedTuple):
    parents: Ints
    own: Floats
    scores: Floats  # in the four strengths
    information: Floats
    probabilities: Floats


def run_chains(design: Design, task: Task, random: np.random.Generator) -> Output:
    out = Output(
        np.zeros((task.sweeps, *task.parents.shape), np.int32),
        np.zeros((task.sweeps, *task.own.shape)),
        np.zeros((task.sweeps, *task.own.shape[:2], 4)),
        np.zeros((4, 4)),
        np.zeros((len(task.parents), *task.odds.shape)),
    )
    _run(design, task.steps.by_source, task.steps.kinds(task.targets, 2), Slots.of(task), out, random)
    return out


@kernel
def _run(design: Design, chance: Singles, kinds: Ints, slots: Slots, out: Output, random: np.random.Generator) -> None:
    chains, targets, cap = slots.parents.shape
    species, size, own = len(chance), slots.odds.shape[1], len(design.means)
    proposal, gains = np.zeros(size), np.zeros(size, single)
    steps, sums = np.zeros(own, single), np.zeros((own, _COPIES), single)
    room = np.empty((2, (chance.shape[1] + own) * size), single)
    for index in range(targets):
        target, variances = gather_target(design, chance, kinds[index])
        moves = find_moves(design, target, variances, room) if slots.fixed[index] < cap else room
        signs, odds, vectors = target.signs, slots.odds[index], np.zeros((7, len(variances) + own), single)
        state, rest, trial, logs, trial_logs = vectors[0], vectors[1], vectors[2], vectors[3], vectors[4]
        shape, counts = vectors[5:], np.zeros((2, len(signs)), single)
        for chain in range(chains):
            parents = slots.parents[chain, index]
            count_parents(target, parents, counts)
            first_state(design, target, slots.own[chain, index], counts, state)
            log_chances(signs, state, logs)
            for sweep in range(-slots.burn, slots.sweeps):
                for term in range(len(target.columns)):
                    _redraw_term(design, target, term, state, logs, trial, trial_logs, steps, sums, random)
                density, stale = log_density(design, signs, state, logs), True
                share = (sweep >= 0) / (slots.sweeps + _GUESSES)
                for slot in range(slots.fixed[index], cap):
                    old = np.int64(parents[slot])
                    if stale or old >= 0:  # empty slots in a row all face the same choice
                        _move(moves, state, old, single(-1), rest)
                        _propose(design, signs, moves, rest, odds, shape, gains, proposal)
                        normalise(proposal, 1.0 * open_slot(proposal, parents, slot, species))
                    new = pick(proposal, random.random())
                    if new != old:
                        _move(moves, rest, new, single(1), trial)
                        there = log_density(design, signs, trial, trial_logs)
                        unforeseen = there - density - (gains[new] if new >= 0 else 0) + (gains[old] if old >= 0 else 0)
                        if np.log(random.random()) < unforeseen:
                            state, trial, logs, trial_logs = trial, state, trial_logs, logs
                            density, parents[slot] = there, new
                    stale = parents[slot] >= 0
                    if parents[slot] >= 0:
                        out.probabilities[chain, index, parents[slot]] += share
                    guessed = share * _GUESSES / slots.sweeps
                    for code in range(size):
                        out.probabilities[chain, index, code] += guessed * proposal[code]
                if sweep >= 0:
                    count_parents(target, parents, counts)
                    _record(design, target, counts, state, logs, parents, out, sweep, chain, index)


@kernel
def _move(moves: Singles, state: Singles, code: int | np.int64, direction: np.float32, moved: Singles) -> None:
    """An empty slot, -1, moves nothing."""
    chosen, length = np.uint64(code if code >= 0 else 0), direction if code >= 0 else single(0)
    for entry in range(len(state)):
        moved[entry] = state[entry] + length * moves[chosen, entry]


@inner_kernel
def _propose(
    design: Design,
    signs: Singles,
    moves: Singles,
    state: Singles,
    odds: Floats,
    shape: Singles,
    gains: Singles,
    weights: Floats,
) -> None:
    """Guess what each candidate's move adds to the density, to second order, and weigh it by its prior odds.

    `shape` is room for the density's slope in each entry, and half of its bend.
    """
    for row in range(len(signs)):
        fit = chance_of(signs[row], state[row])
        shape[0, row], shape[1, row] = signs[row] * (single(1) - fit), single(0.5) * fit * (single(1) - fit)
    for column in range(len(design.means)):
        entry, bend = np.uint64(len(signs) + column), design.precisions[column]
        shape[0, entry], shape[1, entry] = bend * (design.means[column] - state[entry]), bend / 2
    species = np.uint64(len(gains) // 2)
    for plus in range(species):  # a source's two labels share the reading of the shape
        minus, helped, harmed = plus + species, single(0), single(0)
        for place in range(len(state)):
            helped += moves[plus, place] * (shape[0, place] - shape[1, place] * moves[plus, place])
            harmed += moves[minus, place] * (shape[0, place] - shape[1, place] * moves[minus, place])
        gains[plus], gains[minus] = helped, harmed
    for code in range(len(gains)):
        if gains[code] > _TRUSTED:
            excess = max(0.0, gains[code] + np.log(odds[code]) - _TRUSTED)
            gains[code] += 2 * np.log1p(excess / 2) - excess
    for code in range(len(gains)):
        gains[code] = min(max(gains[code], single(-40)), single(40))
        weights[code] = odds[code] * exp(gains[code])


@inner_kernel
def _redraw_term(
    design: Design,
    target: Target,
    term: int,
    state: Singles,
    logs: Singles,
    trial: Singles,
    trial_logs: Singles,
    steps: Singles,
    sums: Singles,
    random: np.random.Generator,
) -> None:
    """Take a random-walk step in each of a term's coefficients at once: no two of them share a transition."""
    rows, columns, weights = len(target.signs), target.columns[term], target.weights[term]
    first, last = design.starts[term], design.starts[term + 1]
    alone = last - first == 1  # then no row has to look up its coefficient
    for column in range(first, last):
        steps[column] = (random.random() - 0.5) * 8 / np.sqrt(target.curvature[column])
        sums[column] = 0
    step, gain = steps[first], single(0)
    for row in range(rows):
        trial[row] = state[row] + (step if alone else steps[np.uint32(columns[row])]) * weights[row]
    log_chances(target.signs, trial, trial_logs)
    for row in range(rows * alone):
        gain += trial_logs[row] - logs[row]
    for row in range(rows * (not alone)):
        sums[np.uint32(columns[row]), np.uint64(row) % np.uint64(_COPIES)] += trial_logs[row] - logs[row]
    for column in range(first, last):
        away = state[rows + column] - design.means[column] + steps[column] / 2
        change = gain - design.precisions[column] * steps[column] * away
        for copy in range(_COPIES):
            change += sums[column, copy]
        steps[column] *= np.log(random.random()) < change
        state[rows + column] += steps[column]
    step = steps[first]
    for row in range(rows):
        taken = single((step if alone else steps[np.uint32(columns[row])]) != 0)
        state[row] += taken * (trial[row] - state[row])
        logs[row] += taken * (trial_logs[row] - logs[row])


@kernel
def _record(
    design: Design,
    target: Target,
    counts: Singles,
    state: Singles,
    logs: Singles,
    parents: Ints,
    out: Output,
    sweep: int,
    chain: int,
    index: int,
) -> None:
    """The strengths' scores are taken along the direction in which the intercept keeps the mean rate."""
    rows, share = len(target.signs), 1 / (out.parents.shape[0] * out.parents.shape[1])
    for slot in range(len(parents)):
        out.parents[sweep, chain, index, slot] = parents[slot]
    for column in range(len(design.means)):
        out.own[sweep, chain, index, column] = state[rows + column]
    for now in range(2):
        mass, pull = design.precisions[now], design.precisions[now] * (design.means[now] - state[rows + now])
        plus = minus = plus_pull = minus_pull = plus_plus = minus_minus = plus_minus = 0.0
        for row in range(rows):
            fit = exp(logs[row])
            miss = np.float64(single(1) - fit) if target.columns[0, row] == now else 0.0
            slope, bend, helped, harmed = target.signs[row] * miss, fit * miss, counts[0, row], -counts[1, row]
            mass, plus, minus = mass + bend, plus + bend * helped, minus + bend * harmed
            pull, plus_pull, minus_pull = pull + slope, plus_pull + slope * helped, minus_pull + slope * harmed
            plus_plus, minus_minus = plus_plus + bend * helped**2, minus_minus + bend * harmed**2
            plus_minus += bend * helped * harmed
        out.scores[sweep, chain, index, now] = plus_pull - pull * plus / mass
        out.scores[sweep, chain, index, 2 + now] = minus_pull - pull * minus / mass
        out.information[now, now] += share * (plus_plus - plus**2 / mass)
        out.information[2 + now, 2 + now] += share * (minus_minus - minus**2 / mass)
        out.information[now, 2 + now] += share * (plus_minus - plus * minus / mass)
        out.information[2 + now, now] = out.information[now, 2 + now]
