"""One species' logistic regression, as the Metropolis sampler holds it.

A chain's state is one vector: the log-odds of every transition, and then the own parameters. A new parent shifts a
species' mean rate, which its baselines have already fitted. So each candidate has a fixed move in that vector: its own
effect, with the change in the baselines that best cancels it.
"""

from typing import NamedTuple

import numpy as np

from lacis.arrays import Floats, Ints, Singles
from lacis.compiled import kernel
from lacis.ldbn.elementary import exp, log, single
from lacis.ldbn.models.base import FLOOR


class Design(NamedTuple):
    columns: Ints  # terms by transitions: the own parameter used. The first term's is the own state.
    weights: Floats
    starts: Ints  # each term's first own parameter, then their number
    means: Floats  # of each own parameter's prior
    precisions: Floats
    strengths: Floats  # [label, own state]


class Target(NamedTuple):
    """One species' transitions, less those that are dropped."""

    signs: Singles  # 1 if it is present next, else -1
    chance: Singles  # sources by rows
    columns: Ints
    weights: Singles
    curvature: Floats  # a guess, for each own parameter, from the data alone


@kernel
def gather_target(design: Design, chance: Singles, kinds: Ints) -> tuple[Target, Floats]:
    """Also return a guess of the variance of each row's outcome."""
    terms, own, count, rows = len(design.columns), len(design.means), 0, np.zeros(len(kinds), np.uint32)
    for row in range(len(kinds)):
        rows[count] = row
        count += kinds[row] >= 0
    signs, kept = np.empty(count, single), np.empty((len(chance), count), single)
    columns, weights = np.empty((terms, count), np.int32), np.empty((terms, count), single)
    for source in range(len(chance)):
        for row in range(count):
            kept[source, row] = chance[source, rows[row]]
    for term in range(terms):
        for row in range(count):
            columns[term, row], weights[term, row] = design.columns[term, rows[row]], design.weights[term, rows[row]]
    seen, second = np.zeros((2, own, 2)), min(1, terms - 1)
    for row in range(count):
        kind = kinds[rows[row]]
        columns[0, row], signs[row] = kind // 2 % 2, 2 * (kind % 2) - 1
        seen[columns[0, row], columns[second, row], kind % 2] += 1
    variances, curvature = np.empty(count), design.precisions.copy()
    for row in range(count):
        state, column = columns[0, row], columns[second, row]
        absent, present = seen[state, column, 0] + 0.3, seen[state, column, 1] + 0.3
        variances[row] = absent * present / (absent + present) ** 2
        for term in range(terms):
            curvature[columns[term, row]] += variances[row] * weights[term, row] ** 2
    return Target(signs, kept, columns, weights, curvature), variances


@kernel
def find_moves(design: Design, target: Target, variances: Floats, room: Singles) -> Singles:
    """Regress each candidate's effect on one term after another. Return the moves, by coded parent and entry."""
    (species, rows), entries = target.chance.shape, len(variances) + len(design.means)
    size = len(design.strengths) * species
    across = room[0, : entries * size].reshape(entries, size)  # so that every candidate is regressed at once
    moves = room[1, : entries * size].reshape(size, entries)
    for row in range(rows):
        for label in range(len(design.strengths)):
            strength, first = single(design.strengths[label, target.columns[0, row]]), np.uint64(label * species)
            for source in range(np.uint64(species)):
                across[row, first + source] = strength * target.chance[source, row]
    across[rows:] = 0
    for term in range(len(target.columns)):
        for row in range(rows):
            column = np.uint64(target.columns[term, row])
            pull = single(-variances[row] * target.weights[term, row] / target.curvature[column])
            own = np.uint64(rows) + column
            for code in range(size):
                across[own, code] += pull * across[row, code]
        for row in range(rows):
            weight, own = target.weights[term, row], np.uint64(rows + target.columns[term, row])
            for code in range(size):
                across[row, code] += weight * across[own, code]
    for start in range(0, entries, 16):  # a cache line of each move at a time
        for code in range(size):
            for entry in range(np.uint64(start), np.uint64(min(start + 16, entries))):
                moves[code, entry] = across[entry, code]
    return moves


@kernel
def count_parents(target: Target, parents: Ints, counts: Singles) -> None:
    """Write N₊ and N₋. A parent that was not surveyed counts for its chance of being present."""
    counts.fill(0)
    for code in parents:
        if code >= 0:
            label, source = np.uint64(code // len(target.chance)), np.uint64(code % len(target.chance))
            for row in range(counts.shape[1]):
                counts[label, row] += target.chance[source, row]


@kernel
def first_state(design: Design, target: Target, own: Floats, counts: Singles, state: Singles) -> None:
    for row in range(len(target.signs)):
        now = target.columns[0, row]
        odds = design.strengths[0, now] * counts[0, row] + design.strengths[1, now] * counts[1, row]
        for term in range(len(target.columns)):
            odds += own[np.uint32(target.columns[term, row])] * target.weights[term, row]
        state[row] = odds
    for column in range(len(own)):
        state[len(target.signs) + column] = own[column]


@kernel
def chance_of(sign: np.float32, odds: np.float32) -> np.float32:
    """Return the probability of what happened in a transition."""
    return single(single(FLOOR) + single(1 - 2 * FLOOR) / (single(1) + exp(-sign * odds)))


@kernel
def log_chances(signs: Singles, state: Singles, logs: Singles) -> None:
    for row in range(len(signs)):
        logs[row] = log(chance_of(signs[row], state[row]))


@kernel
def log_density(design: Design, signs: Singles, state: Singles, logs: Singles) -> float:
    """Refresh `logs`, and return the log-likelihood plus the log prior of the own parameters."""
    log_chances(signs, state, logs)
    total = 0.0
    for row in range(len(signs)):
        total += logs[row]
    for column in range(len(design.means)):
        total -= design.precisions[column] * (state[np.uint64(len(signs) + column)] - design.means[column]) ** 2 / 2
    return total
