"""A Gibbs sampler of parents and own parameters, for any model that is a table.

A parent that was not surveyed is active with a known chance. It is summed over when a slot is redrawn, and drawn
for as long as it holds the slot.
"""

from typing import NamedTuple

import numpy as np

from lacis.arrays import Floats, Ints, Singles
from lacis.compiled import inner_kernel, kernel
from lacis.lanes import WIDTH
from lacis.ldbn.conditionals import Tables, acts, gather_evidence, weigh_parents, weigh_variants
from lacis.ldbn.models.base import Task
from lacis.ldbn.slots import Slots, open_slot, pick
from lacis.ldbn.transitions import ACTIVE

_ROWS_PER_JUMP, _MOST_JUMPS = 100, 3  # in a sweep
_VACATE = 0.25  # the share of jumps that propose an empty slot


class Sources(NamedTuple):
    """The chance that each species is active in each transition."""

    chance: Singles  # sources by rows
    tiles: Singles  # as `Evidence` holds it, for all rows
    unsure: Ints  # whether a source has any chance other than 0 or 1


class Output(NamedTuple):
    parents: Ints
    own: Floats
    scores: Floats
    information: Floats
    shares: Floats  # [target, own state, variant]
    probabilities: Floats


def run_chains(
    table: Floats, slopes: Floats, weights: Floats, strides: Ints, task: Task, random: np.random.Generator
) -> Output:
    """`weights` are the prior of each target's variants."""
    states, draws, chance = weights.shape[1], (task.sweeps, *task.parents.shape[:2]), task.steps.chance
    kinds = task.steps.kinds(task.targets, states)
    own_states = np.arange(table.shape[1], dtype=np.int32) // states % states
    logarithms = np.ascontiguousarray(np.log(table).transpose(1, 2, 0))
    acting = _acting(table, states, task.parents.shape[-1], len(strides))
    tables = Tables(table, logarithms, slopes, acting, strides, own_states)
    out = Output(
        np.zeros((task.sweeps, *task.parents.shape), np.int32),
        np.zeros((*draws, states)),
        np.zeros((*draws, slopes.shape[-1])),
        np.zeros((slopes.shape[-1],) * 2),
        np.zeros(weights.shape),
        np.zeros((*draws[1:], task.odds.shape[1])),
    )
    jumps = min(_MOST_JUMPS, len(chance) // _ROWS_PER_JUMP) * (len(table) > 1)
    leads = _leads(chance, kinds, task.odds, states) if jumps else task.odds
    _run(tables, weights, _sources(task.steps.by_source), kinds, Slots.of(task), leads, jumps, out, random)
    return out


def _acting(table: Floats, states: int, cap: int, labels: int) -> Ints:
    """Say, by variant, own state and label, whether one more active parent changes any probability."""
    grid = table.reshape(len(table), 2, states, states, *[cap + 1] * labels).swapaxes(1, 2)
    changes = [np.diff(grid, axis=axis).reshape(len(table), states, -1).any(-1) for axis in range(4, grid.ndim)]
    return np.stack(changes, -1).astype(np.int32)


def _sources(chance: Singles) -> Sources:
    species, rows = chance.shape
    padded = np.zeros((-(-species // WIDTH) * WIDTH, rows), np.float32)
    padded[:species] = chance
    tiles = padded.reshape(-1, WIDTH, rows).transpose(0, 2, 1).copy()
    return Sources(chance, tiles, np.asarray(((chance > 0) & (chance < 1)).any(1), np.int32))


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
    sources: Sources,
    kinds: Ints,
    slots: Slots,
    leads: Floats,
    jumps: int,
    out: Output,
    random: np.random.Generator,
) -> None:
    chains, targets, cap = slots.parents.shape
    (species, rows), size = sources.chance.shape, slots.odds.shape[1]
    kind_count, cell_count = tables.logarithms.shape[:2]
    cells, moved, held = np.zeros(rows, np.int32), np.zeros(rows, np.int32), np.zeros((cap, rows), np.int32)
    tally, trial_tally = np.zeros((kind_count, cell_count), np.int32), np.zeros((kind_count, cell_count), np.int32)
    variants, trial_variants = np.zeros(weights.shape[1:]), np.zeros(weights.shape[1:])
    drawn, powers = np.zeros(size), np.zeros(size, np.int32)
    for target in range(targets):
        kind, prior, lead = kinds[target], weights[target], leads[target]
        odds, fixed = slots.odds[target], slots.fixed[target]
        evidence = gather_evidence(tables, sources.tiles, kind, prior)
        for chain in range(chains):
            parents, own = slots.parents[chain, target], slots.own[chain, target]
            cells.fill(0)
            held.fill(0)
            for slot in range(2 * cap):  # twice, so that each missing state is drawn knowing all the others
                _lift(cells, held, slot % cap)
                _place(tables, sources, kind, own, parents[slot % cap], cells, held, slot % cap, random)
            for sweep in range(-slots.burn, slots.sweeps):
                here = weigh_variants(tables, kind, cells, prior, tally, variants)
                for _ in range(jumps * (fixed < cap)):
                    slot = cap - 1 - int(random.random() * (cap - fixed))
                    new, ratio = _jump(
                        tables.strides, sources, odds, lead, parents, slot, cells, held, moved, drawn, random
                    )
                    if ratio:
                        there = weigh_variants(tables, kind, moved, prior, trial_tally, trial_variants)
                        if np.log(random.random() / ratio) < there - here:
                            tally, trial_tally, variants, trial_variants = trial_tally, tally, trial_variants, variants
                            parents[slot], here = new, there
                            for row in range(rows):
                                held[slot, row] += moved[row] - cells[row]
                                cells[row] = moved[row]
                for state in range(len(own)):
                    choice = pick(variants[state], random.random())
                    own[state] = choice if choice >= 0 else own[state]
                if sweep >= 0:
                    _record(tables, tally, variants, parents, own, out, sweep, chain, target)
                for place in range(len(evidence.rows) * (fixed < cap)):
                    happened = np.uint32(kind[np.uint32(evidence.rows[place])])
                    variant = int(own[np.uint32(tables.own_states[happened])])
                    evidence.tables[place] = (variant * kind_count + happened) * cell_count
                stale = True
                for slot in range(cap):
                    if parents[slot] >= 0:
                        _lift(cells, held, slot)
                    if slot >= fixed:
                        if stale or parents[slot] >= 0:  # empty slots in a row all face the same choice
                            weigh_parents(tables, evidence, own, cells, odds, parents, slot, drawn, powers)
                        parents[slot] = pick(drawn, random.random())
                        stale = parents[slot] >= 0
                        for label in range(len(tables.strides) * (sweep >= 0)):
                            share = acts(tables, own, label) / slots.sweeps
                            for code in range(np.uint64(label * species), np.uint64((label + 1) * species)):
                                out.probabilities[chain, target, code] += share * drawn[code]
                    _place(tables, sources, kind, own, parents[slot], cells, held, slot, random)


@inner_kernel
def _jump(
    strides: Ints,
    sources: Sources,
    odds: Floats,
    leads: Floats,
    parents: Ints,
    slot: int,
    cells: Ints,
    held: Ints,
    moved: Ints,
    allowed: Floats,
    random: np.random.Generator,
) -> tuple[int, float]:
    """Propose another parent for a slot, to be judged by the likelihood summed over all variants.

    Long series pin the own parameters to the present parents, and then no Gibbs step can change either alone.
    Write the cells with that parent. Return it, and the ratio of the priors over that of the proposals: 0 for no move.
    """
    old, new, species = parents[slot], pick(leads, random.random()), len(sources.chance)
    for code in range(len(odds)):
        allowed[code] = odds[code]
    empty = open_slot(allowed, parents, slot, species) / _VACATE
    ratio = (allowed[new] / leads[new] if new >= 0 else empty) / (allowed[old] / leads[old] if old >= 0 else empty)
    source, stride = np.uint64(new % species), strides[new // species] * (new >= 0)
    for row in range(len(cells)):
        moved[row] = cells[row] - held[slot, row] + stride * (sources.chance[source, row] == 1)
    for row in range(len(cells) * sources.unsure[source]):
        if 0 < sources.chance[source, row] < 1:
            moved[row] += stride * (random.random() < sources.chance[source, row])
    return new, ratio if new != old else 0.0


@kernel
def _lift(cells: Ints, held: Ints, slot: int) -> None:
    for row in range(len(cells)):
        cells[row] -= held[np.uint64(slot), row]
        held[np.uint64(slot), row] = 0


@inner_kernel
def _place(
    tables: Tables,
    sources: Sources,
    kinds: Ints,
    own: Floats,
    code: int,
    cells: Ints,
    held: Ints,
    slot: int,
    random: np.random.Generator,
) -> None:
    """Put a parent in an empty slot, and draw its missing states given what happened next."""
    if code < 0:
        return
    table, species, at = tables.probabilities, len(sources.chance), np.uint64(slot)
    source, stride = np.uint64(code % species), tables.strides[code // species]
    for row in range(len(cells)):
        held[at, row] = stride * (sources.chance[source, row] == 1)
    for row in range(len(cells) * sources.unsure[source]):
        kind, active = kinds[row], sources.chance[source, row]
        if 0 < active < 1 and kind >= 0:
            variant = int(own[tables.own_states[kind]])
            on = active * table[variant, kind, cells[row] + stride]
            held[at, row] = stride * (random.random() * (on + (1 - active) * table[variant, kind, cells[row]]) < on)
    for row in range(len(cells)):
        cells[row] += held[at, row]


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
