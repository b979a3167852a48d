"""A Gibbs sampler of parents and own parameters, for any model that is a table.

A parent that was not surveyed is active with a known chance. It is summed over when a slot is redrawn, and drawn
for as long as it holds the slot.
"""

from typing import NamedTuple

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.compiled import kernel
from lacis.ldbn.models.base import Task
from lacis.ldbn.slots import Slots, exp, normalise, open_slot, pick
from lacis.ldbn.transitions import ACTIVE

_HUGE = 1e140
_ROWS_PER_JUMP, _MOST_JUMPS = 100, 3  # in a sweep
_VACATE = 0.25  # the share of jumps that propose an empty slot


class Tables(NamedTuple):
    probabilities: Floats  # [variant, kind, cell]
    logarithms: Floats  # [kind, cell, variant]
    slopes: Floats  # [variant, kind, cell, parameter]
    acts: Ints  # [variant, kind, label]: whether such a parent changes anything
    strides: Ints  # what one more active parent of each label adds to the cell
    own_states: Ints  # of each kind


class Output(NamedTuple):
    parents: Ints
    own: Floats
    scores: Floats
    information: Floats
    shares: Floats  # [target, own state, variant]
    probabilities: Floats


def run_chains(
    table: Floats,
    slopes: Floats,
    weights: Floats,
    strides: Ints,
    chance: Floats,
    kinds: Ints,
    task: Task,
    random: np.random.Generator,
) -> Output:
    """`weights` are the prior of each target's variants, and `kinds` go by target and transition."""
    states, draws = weights.shape[1], (task.sweeps, *task.parents.shape[:2])
    grid = table.reshape(*table.shape[:2], *[task.parents.shape[-1] + 1] * len(strides))
    acts = np.stack(
        [np.diff(grid, axis=axis).reshape(*table.shape[:2], -1).any(-1) for axis in range(2, grid.ndim)], -1
    )
    own_states = np.arange(table.shape[1], dtype=np.int32) // states % states
    logarithms = np.ascontiguousarray(np.log(table).transpose(1, 2, 0))
    tables = Tables(table, logarithms, slopes, np.ascontiguousarray(acts, np.int32), strides, own_states)
    out = Output(
        np.zeros((task.sweeps, *task.parents.shape), np.int32),
        np.zeros((*draws, states)),
        np.zeros((*draws, slopes.shape[-1])),
        np.zeros((slopes.shape[-1],) * 2),
        np.zeros(weights.shape),
        np.zeros((*draws[1:], task.odds.shape[1])),
    )
    slots = Slots(task.odds, task.fixed, task.parents.copy(), task.own.copy(), task.sweeps, task.burn)
    jumps = min(_MOST_JUMPS, len(chance) // _ROWS_PER_JUMP) * (len(table) > 1)
    leads = _leads(chance, kinds, task.odds, states) if jumps else task.odds
    _run(tables, weights, chance, kinds, slots, leads, jumps, out, random)
    return out


def _leads(chance: Floats, kinds: Ints, odds: Floats, states: int) -> Floats:
    """Return the chance of proposing each candidate in a jump: more, the more it correlates with what happens next."""
    residuals, active = np.zeros(kinds.shape), kinds % states == ACTIVE
    for own in range(states):
        rows = (kinds >= 0) & (kinds // states % states == own)
        residuals += rows * (active - (rows & active).sum(1, keepdims=True) / rows.sum(1, keepdims=True).clip(1))
    squares = (residuals @ chance) ** 2 / (np.outer((residuals**2).sum(1), chance.var(0)) + 1e-9)
    leads = np.tile((1 + squares.clip(max=30)) ** 2, odds.shape[1] // chance.shape[1]) * (odds > 0)
    return np.asarray((1 - _VACATE) * leads / leads.sum(1, keepdims=True).clip(1))


@kernel
def _run(
    tables: Tables,
    weights: Floats,
    chance: Floats,
    kinds: Ints,
    slots: Slots,
    leads: Floats,
    jumps: int,
    out: Output,
    random: np.random.Generator,
) -> None:
    chains, targets, cap = slots.parents.shape
    (rows, species), size = chance.shape, slots.odds.shape[1]
    cells, held = np.zeros(rows, np.int32), np.zeros((cap, rows), np.int32)
    tally = np.zeros(tables.logarithms.shape[:2], np.int32)
    drawn, logs, variants = np.zeros(size), np.zeros(size), np.zeros(weights.shape[1:])
    for run in range(targets * chains):
        target, chain = run // chains, run % chains
        parents, own, kind = slots.parents[chain, target], slots.own[chain, target], kinds[target]
        cells[:], held[:] = 0, 0
        for slot in range(2 * cap):  # twice, so that each missing state is drawn knowing all the others
            _lift(cells, held[slot % cap])
            _place(tables, chance, kind, own, parents[slot % cap], cells, held[slot % cap], random)
        for sweep in range(-slots.burn, slots.sweeps):
            free = cap - slots.fixed[target]
            for _ in range(jumps * (free > 0)):
                slot = cap - 1 - int(random.random() * free)
                odds, prior = slots.odds[target], weights[target]
                _jump(tables, chance, kind, prior, odds, leads[target], parents, slot, cells, held[slot], random)
            _tally(kind, cells, tally)
            _weigh_variants(tables, tally, weights[target], variants)
            for state in range(len(own)):
                choice = pick(variants[state], random.random())
                own[state] = choice if choice >= 0 else own[state]
            if sweep >= 0:
                _record(tables, tally, variants, parents, own, out, sweep, chain, target)
            stale = True
            for slot in range(cap):
                _lift(cells, held[slot])
                if slot >= slots.fixed[target]:
                    if stale or parents[slot] >= 0:  # empty slots in a row all face the same choice
                        _weigh_parents(tables, chance, kind, own, cells, slots.odds[target], parents, slot, drawn, logs)
                    parents[slot] = pick(drawn, random.random())
                    stale = parents[slot] >= 0
                    for label in range(len(tables.strides) * (sweep >= 0)):
                        share = _acts(tables, own, label) / slots.sweeps
                        for code in range(label * species, (label + 1) * species):
                            out.probabilities[chain, target, code] += share * drawn[code]
                _place(tables, chance, kind, own, parents[slot], cells, held[slot], random)


@kernel
def _jump(
    tables: Tables,
    chance: Floats,
    kinds: Ints,
    prior: Floats,
    odds: Floats,
    leads: Floats,
    parents: Ints,
    slot: int,
    cells: Ints,
    held: Ints,
    random: np.random.Generator,
) -> None:
    """Propose another parent for a slot, and accept it by the likelihood summed over all variants.

    Long series pin the own parameters to the present parents, and then no Gibbs step can change either alone.
    """
    old, new, allowed = parents[slot], pick(leads, random.random()), odds.copy()
    empty = open_slot(allowed, parents, slot, chance.shape[1]) / _VACATE
    ratio = (allowed[new] / leads[new] if new >= 0 else empty) / (allowed[old] / leads[old] if old >= 0 else empty)
    if new == old or ratio == 0:
        return
    moved, tally, variants = cells.copy(), np.zeros(tables.logarithms.shape[:2], np.int32), np.zeros(prior.shape)
    for row in range(len(cells)):
        moved[row] -= held[row]
        active = chance[row, new % chance.shape[1]] * (new >= 0)
        if active == 1 or (active > 0 and random.random() < active):
            moved[row] += tables.strides[new // chance.shape[1]]
    _tally(kinds, cells, tally)
    here = _weigh_variants(tables, tally, prior, variants)
    _tally(kinds, moved, tally)
    if np.log(random.random() / ratio) < _weigh_variants(tables, tally, prior, variants) - here:
        parents[slot] = new
        for row in range(len(cells)):
            held[row] += moved[row] - cells[row]
            cells[row] = moved[row]


@kernel
def _acts(tables: Tables, own: Floats, label: int) -> int:
    """A parent that changes nothing under the present own parameters is no edge."""
    acts = 0
    for kind in range(len(tables.own_states)):
        acts |= tables.acts[int(own[tables.own_states[kind]]), kind, label]
    return acts


@kernel
def _lift(cells: Ints, held: Ints) -> None:
    for row in range(len(cells)):
        cells[row] -= held[row]
        held[row] = 0


@kernel
def _place(
    tables: Tables,
    chance: Floats,
    kinds: Ints,
    own: Floats,
    code: int,
    cells: Ints,
    held: Ints,
    random: np.random.Generator,
) -> None:
    if code < 0:
        return
    table, source, stride = tables.probabilities, code % chance.shape[1], tables.strides[code // chance.shape[1]]
    for row in range(len(cells)):
        kind, active = kinds[row], chance[row, source]
        if 0 < active < 1 and kind >= 0:
            variant = int(own[tables.own_states[kind]])
            on, off = (
                active * table[variant, kind, cells[row] + stride],
                (1 - active) * table[variant, kind, cells[row]],
            )
            active = 1.0 * (random.random() * (on + off) < on)
        held[row] = stride * (active == 1)
        cells[row] += held[row]


@kernel
def _weigh_parents(
    tables: Tables,
    chance: Floats,
    kinds: Ints,
    own: Floats,
    cells: Ints,
    odds: Floats,
    parents: Ints,
    slot: int,
    weights: Floats,
    logs: Floats,
) -> None:
    """Write each candidate's chance of filling an empty slot. Likelihood ratios multiply until they may overflow."""
    table, species, reach, spilled = tables.probabilities, chance.shape[1], 1.0, False
    for code in range(len(odds)):
        weights[code], logs[code] = odds[code], 0
    empty = 1.0 * open_slot(weights, parents, slot, species)
    for row in range(len(cells)):
        kind = kinds[row]
        if kind < 0:
            continue
        variant, widest = int(own[tables.own_states[kind]]), 1.0
        for label in range(len(tables.strides)):
            if tables.acts[variant, kind, label]:
                ratio = table[variant, kind, cells[row] + tables.strides[label]] / table[variant, kind, cells[row]]
                widest, first = max(widest, ratio, 1 / ratio), np.uint64(label * species)
                for source in range(np.uint64(species)):
                    weights[first + source] *= 1 + chance[row, source] * (ratio - 1)
        reach *= widest
        if reach > _HUGE:
            reach, spilled = 1.0, True
            for code in range(len(weights)):
                logs[code] += np.log(weights[code])
                weights[code] = 1
    if spilled:
        top = 0.0
        for code in range(len(weights)):
            top = max(top, logs[code])
        for code in range(len(weights)):
            weights[code] *= np.exp(logs[code] - top)
        empty *= np.exp(-top)
    normalise(weights, empty)


@kernel
def _tally(kinds: Ints, cells: Ints, tally: Ints) -> None:
    tally[:] = 0
    for row in range(len(cells)):
        if kinds[row] >= 0:
            tally[kinds[row], cells[row]] += 1


@kernel
def _weigh_variants(tables: Tables, tally: Ints, prior: Floats, posterior: Floats) -> float:
    """Write each variant's probability, by own state. Return the log-likelihood, summed over them all."""
    posterior[:], evidence = 0, 0.0
    for kind in range(tally.shape[0]):
        state = tables.own_states[kind]
        for cell in range(tally.shape[1]):
            count = tally[kind, cell]
            if count:
                for variant in range(prior.shape[1]):
                    posterior[state, variant] += count * tables.logarithms[kind, cell, variant]
    for state in range(len(prior)):
        top = -np.inf
        for variant in range(prior.shape[1]):
            top = max(top, posterior[state, variant]) if prior[state, variant] > 0 else top
        for variant in range(prior.shape[1]):
            posterior[state, variant] = prior[state, variant] * exp(posterior[state, variant] - top)
        evidence += top + np.log(normalise(posterior[state], 0.0))
    return evidence


@kernel
def _record(
    tables: Tables,
    tally: Ints,
    variants: Floats,
    parents: Ints,
    own: Floats,
    out: Output,
    sweep: int,
    chain: int,
    target: int,
) -> None:
    share, slopes = 1 / (out.parents.shape[0] * out.parents.shape[1]), tables.slopes
    for slot in range(len(parents)):
        out.parents[sweep, chain, target, slot] = parents[slot]
    for state in range(len(own)):
        out.own[sweep, chain, target, state] = own[state]
        for variant in range(variants.shape[1]):
            out.shares[target, state, variant] += share * variants[state, variant]
    for kind in range(tally.shape[0]):
        variant = int(own[tables.own_states[kind]])
        for cell in range(tally.shape[1]):
            count = tally[kind, cell]
            if count:
                for one in range(slopes.shape[3]):
                    pull = count * slopes[variant, kind, cell, one]
                    out.scores[sweep, chain, target, one] += pull
                    for other in range(slopes.shape[3]):
                        out.information[one, other] += share * pull * slopes[variant, kind, cell, other]
