"""A Metropolis-Hastings sampler of parents and baselines, for the logistic model.

A new parent shifts a species' mean rate, which its baselines have already fitted. So a parent comes and goes together
with the change in the baselines that best cancels that shift. A chain's state is one vector, the log-odds of every
transition and then the own parameters, and each candidate has a fixed move in it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lacis.arrays import Floats, Ints
from lacis.compiled import kernel
from lacis.ldbn.models.base import FLOOR, Task
from lacis.ldbn.slots import Slots, exp, normalise, open_slot, pick

Singles = NDArray[np.float32]

_BLOCK = 48  # probabilities whose product cannot underflow
_TRUSTED = 3.0  # a log-weight above which the quadratic guess is damped, lest a wrong one be proposed for ever
_GUESSES = 10  # the sweeps that the proposals count for beside the visits: they rank edges that are never visited


class Design(NamedTuple):
    columns: Ints  # terms by transitions: the own parameter used. The first term's is the own state.
    weights: Floats
    starts: Ints  # each term's first own parameter, then their number
    means: Floats  # of each own parameter's prior
    precisions: Floats
    strengths: Floats  # [label, own state]


class Target(NamedTuple):
    """One species' transitions, less those that are dropped."""

    rows: Ints
    signs: Floats  # 1 if it is present next, else -1
    columns: Ints
    weights: Floats
    curvature: Floats  # a guess, for each own parameter, from the data alone
    moves: Singles  # the state's entries by coded parents


class Output(NamedTuple):
    parents: Ints
    own: Floats
    scores: Floats  # in the four strengths
    information: Floats
    probabilities: Floats


def run_chains(design: Design, chance: Floats, kinds: Ints, task: Task, random: np.random.Generator) -> Output:
    out = Output(
        np.zeros((task.sweeps, *task.parents.shape), np.int32),
        np.zeros((task.sweeps, *task.own.shape)),
        np.zeros((task.sweeps, *task.own.shape[:2], 4)),
        np.zeros((4, 4)),
        np.zeros((len(task.parents), *task.odds.shape)),
    )
    _run(
        design,
        chance,
        kinds,
        Slots(task.odds, task.fixed, task.parents.copy(), task.own, task.sweeps, task.burn),
        out,
        random,
    )
    return out


@kernel
def _run(design: Design, chance: Floats, kinds: Ints, slots: Slots, out: Output, random: np.random.Generator) -> None:
    chains, targets, cap = slots.parents.shape
    species, size = chance.shape[1], slots.odds.shape[1]
    proposal, gains, scratch = np.zeros(size), np.zeros(size, np.float32), np.zeros((3, len(design.means)))
    room = np.zeros((len(chance) + len(design.means)) * size, np.float32)
    for index in range(targets):
        target = _target(design, chance, kinds[index], room, size * (slots.fixed[index] < cap))
        rows, odds = len(target.rows), slots.odds[index]
        states, fits, counts = np.zeros((3, len(target.moves))), np.zeros((3, rows)), np.zeros((2, rows))
        state, rest, trial, fit, rest_fit, trial_fit = states[0], states[1], states[2], fits[0], fits[1], fits[2]
        for chain in range(chains):
            parents = slots.parents[chain, index]
            _start(design, target, chance, parents, slots.own[chain, index], counts, state)
            for sweep in range(-slots.burn, slots.sweeps):
                _fit(target.signs, state, fit)
                for term in range(len(target.columns)):
                    _redraw_term(design, target, term, state, fit, trial, trial_fit, scratch, random)
                density, stale = _density(design, target, state, fit), True
                share = (sweep >= 0) / (slots.sweeps + _GUESSES)
                for slot in range(slots.fixed[index], cap):
                    old = parents[slot]
                    if stale or old >= 0:  # empty slots in a row all face the same choice
                        _move(target.moves, state, old, -1.0, rest)
                        _fit(target.signs, rest, rest_fit)
                        _propose(design, target, rest, rest_fit, odds, gains, proposal)
                        normalise(proposal, 1.0 * open_slot(proposal, parents, slot, species))
                    new = pick(proposal, random.random())
                    if new != old:
                        _move(target.moves, rest, new, 1.0, trial)
                        there = _density(design, target, trial, trial_fit)
                        unforeseen = there - density - (gains[new] if new >= 0 else 0) + (gains[old] if old >= 0 else 0)
                        if np.log(random.random()) < unforeseen:
                            state, trial, fit, trial_fit, density, parents[slot] = (
                                trial,
                                state,
                                trial_fit,
                                fit,
                                there,
                                new,
                            )
                    stale = parents[slot] >= 0
                    if parents[slot] >= 0:
                        out.probabilities[chain, index, parents[slot]] += share
                    guessed = share * _GUESSES / slots.sweeps
                    for code in range(size):
                        out.probabilities[chain, index, code] += guessed * proposal[code]
                if sweep >= 0:
                    _count(target, chance, parents, counts)
                    _record(design, target, counts, state, fit, parents, out, sweep, chain, index)


@kernel
def _target(design: Design, chance: Floats, kinds: Ints, room: Singles, size: int) -> Target:
    """Gather a species' transitions, and regress each candidate's effect on one term after another."""
    terms, own, species, count = len(design.columns), len(design.means), chance.shape[1], 0
    rows = np.zeros(len(kinds), np.int32)
    for row in range(len(kinds)):
        rows[count] = row
        count += kinds[row] >= 0
    signs, variances, seen = np.zeros(count), np.zeros(count), np.zeros((2, own, 2))
    columns, weights, curvature = np.zeros((terms, count), np.int32), np.zeros((terms, count)), design.precisions.copy()
    moves, second = room[: (count + own) * size].reshape(count + own, size), min(1, terms - 1)
    for row in range(count):
        kind = kinds[rows[row]]
        for term in range(terms):
            columns[term, row], weights[term, row] = design.columns[term, rows[row]], design.weights[term, rows[row]]
        columns[0, row], signs[row] = kind // 2 % 2, 2 * (kind % 2) - 1
        seen[columns[0, row], columns[second, row], kind % 2] += 1
        for label in range(size // species):
            strength, first = design.strengths[label, columns[0, row]], np.uint64(label * species)
            for source in range(np.uint64(species)):
                moves[row, first + source] = strength * chance[rows[row], source]
    for row in range(count):
        state, column = columns[0, row], columns[second, row]
        absent, present = seen[state, column, 0] + 0.3, seen[state, column, 1] + 0.3
        variances[row] = absent * present / (absent + present) ** 2
    moves[count:] = 0
    for term in range(terms):
        for row in range(count):
            curvature[columns[term, row]] += variances[row] * weights[term, row] ** 2
        for row in range(count):
            pull = -variances[row] * weights[term, row] / curvature[columns[term, row]]
            _add(moves[count + columns[term, row]], moves[row], pull)
        for row in range(count):
            _add(moves[row], moves[count + columns[term, row]], weights[term, row])
    return Target(rows[:count], signs, columns, weights, curvature, moves)


@kernel
def _add(total: Singles, part: Singles, factor: float) -> None:
    single = np.float32(factor)
    for index in range(len(total)):
        total[index] += single * part[index]


@kernel
def _count(target: Target, chance: Floats, parents: Ints, counts: Floats) -> None:
    """Write N₊ and N₋. A parent that was not surveyed counts for its chance of being present."""
    counts[:] = 0
    for code in parents:
        if code >= 0:
            label, source = code // chance.shape[1], code % chance.shape[1]
            for row in range(len(target.rows)):
                counts[label, row] += chance[target.rows[row], source]


@kernel
def _start(
    design: Design, target: Target, chance: Floats, parents: Ints, own: Floats, counts: Floats, state: Floats
) -> None:
    _count(target, chance, parents, counts)
    for row in range(len(target.rows)):
        now = target.columns[0, row]
        state[row] = design.strengths[0, now] * counts[0, row] + design.strengths[1, now] * counts[1, row]
        for term in range(len(target.columns)):
            state[row] += own[target.columns[term, row]] * target.weights[term, row]
    for column in range(len(own)):
        state[len(target.rows) + column] = own[column]


@kernel
def _move(moves: Singles, state: Floats, code: int, direction: float, moved: Floats) -> None:
    for entry in range(len(state)):
        moved[entry] = state[entry] + (direction * moves[entry, code] if code >= 0 else 0.0)


@kernel
def _fit(signs: Floats, state: Floats, fit: Floats) -> None:
    """Write the probability of what happened in each transition."""
    for row in range(len(signs)):
        fit[row] = FLOOR + (1 - 2 * FLOOR) / (1 + exp(-signs[row] * state[row]))


@kernel
def _density(design: Design, target: Target, state: Floats, fit: Floats) -> float:
    """Refresh `fit`, and return the log-likelihood plus the log prior of the own parameters."""
    _fit(target.signs, state, fit)
    total = 0.0
    for first in range(0, len(fit), _BLOCK):
        product = 1.0
        for row in range(np.uint64(first), np.uint64(min(first + _BLOCK, len(fit)))):
            product *= fit[row]
        total += np.log(product)
    for column in range(len(design.means)):
        total -= design.precisions[column] * (state[len(fit) + column] - design.means[column]) ** 2 / 2
    return total


@kernel
def _propose(
    design: Design, target: Target, state: Floats, fit: Floats, odds: Floats, gains: Singles, weights: Floats
) -> None:
    """Guess what each candidate's move adds to the density, to second order, and weigh it by its prior odds."""
    moves, rows = target.moves, len(fit)
    gains[:] = 0
    for entry in range(len(state)):
        if entry < rows:
            slope, bend = target.signs[entry] * (1 - fit[entry]), fit[entry] * (1 - fit[entry])
        else:
            bend = design.precisions[entry - rows]
            slope = bend * (design.means[entry - rows] - state[entry])
        single_slope, half_bend = np.float32(slope), np.float32(bend / 2)
        for code in range(len(gains)):
            gains[code] += moves[entry, code] * (single_slope - half_bend * moves[entry, code])
    for code in range(len(gains)):
        if gains[code] > _TRUSTED:
            excess = max(0.0, gains[code] + np.log(odds[code]) - _TRUSTED)
            gains[code] += 2 * np.log1p(excess / 2) - excess
    for code in range(len(gains)):
        gains[code] = min(max(gains[code], -40), 40)
        weights[code] = odds[code] * exp(np.float64(gains[code]))


@kernel
def _redraw_term(
    design: Design,
    target: Target,
    term: int,
    state: Floats,
    fit: Floats,
    trial: Floats,
    trial_fit: Floats,
    scratch: Floats,
    random: np.random.Generator,
) -> None:
    """Take a random-walk step in each of a term's coefficients at once: no two of them share a transition."""
    rows, columns, weights = len(fit), target.columns[term], target.weights[term]
    steps, products, logs = scratch[0], scratch[1], scratch[2]
    for column in range(design.starts[term], design.starts[term + 1]):
        step = (random.random() - 0.5) * 8 / np.sqrt(target.curvature[column])
        away = state[rows + column] - design.means[column]
        steps[column], products[column], logs[column] = step, 1, -design.precisions[column] * step * (away + step / 2)
    for row in range(rows):
        trial[row] = state[row] + steps[np.uint32(columns[row])] * weights[row]
    _fit(target.signs, trial, trial_fit)
    for row in range(rows):
        level = np.uint32(columns[row])
        products[level] *= trial_fit[row] / fit[row]
        if not 1e-200 < products[level] < 1e200:
            logs[level] += np.log(products[level])
            products[level] = 1
    for column in range(design.starts[term], design.starts[term + 1]):
        steps[column] *= np.log(random.random() / products[column]) < logs[column]
        state[rows + column] += steps[column]
    for row in range(rows):
        taken = steps[np.uint32(columns[row])] != 0
        state[row], fit[row] = trial[row] if taken else state[row], trial_fit[row] if taken else fit[row]


@kernel
def _record(
    design: Design,
    target: Target,
    counts: Floats,
    state: Floats,
    fit: Floats,
    parents: Ints,
    out: Output,
    sweep: int,
    chain: int,
    index: int,
) -> None:
    """The strengths' scores are taken along the direction in which the intercept keeps the mean rate."""
    rows, share = len(fit), 1 / (out.parents.shape[0] * out.parents.shape[1])
    for slot in range(len(parents)):
        out.parents[sweep, chain, index, slot] = parents[slot]
    for column in range(len(design.means)):
        out.own[sweep, chain, index, column] = state[rows + column]
    for now in range(2):
        mass, pull = design.precisions[now], design.precisions[now] * (design.means[now] - state[rows + now])
        plus = minus = plus_pull = minus_pull = plus_plus = minus_minus = plus_minus = 0.0
        for row in range(rows):
            miss = (target.columns[0, row] == now) * (1 - fit[row])
            slope, bend, helped, harmed = target.signs[row] * miss, fit[row] * miss, counts[0, row], -counts[1, row]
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
