"""What the Gibbs sampler draws from: a slot's parent given all else, and the own parameters given the parents.

A row is one of the target's transitions. Its kind says what happened, and its cell counts its active parents.
"""

from typing import NamedTuple

import numpy as np

from lacis.arrays import Floats, Ints, Singles
from lacis.compiled import inner_kernel, kernel
from lacis.lanes import WIDTH, frexp, load, spread, store
from lacis.ldbn.elementary import LOG_2, exp, single
from lacis.ldbn.slots import normalise, open_slot

_RUN = 4  # likelihood ratios whose product fits in a float32, since no probability is below the models' floor


class Tables(NamedTuple):
    probabilities: Floats  # [variant, kind, cell]
    logarithms: Floats  # [kind, cell, variant]
    slopes: Floats  # [variant, kind, cell, parameter]
    acts: Ints  # [variant, own state, label]: whether such a parent changes anything
    strides: Ints  # what one more active parent of each label adds to the cell
    own_states: Ints  # of each kind


class Evidence(NamedTuple):
    """The rows in which a parent can matter, and room for weighing them."""

    rows: Ints
    tables: Ints  # where each one's table begins in the flat probabilities, under the present own parameters
    tiles: Singles  # [tile of sources, row, source]: the chance of being active
    ratios: Singles
    products: Singles  # significands, and below them exponents


@kernel
def gather_evidence(tables: Tables, tiles: Singles, kinds: Ints, prior: Floats) -> Evidence:
    """Leave out the rows of an own state in which no parent acts. Rows of ratio 1 fill the last run."""
    matters = np.zeros(len(prior), np.int32)
    for state in range(len(prior)):
        for variant in range(prior.shape[1]):
            for label in range(len(tables.strides)):
                matters[state] |= tables.acts[variant, state, label]
    rows, count = np.zeros(len(kinds), np.int32), 0
    for row in range(len(kinds)):
        rows[count] = row
        count += kinds[row] >= 0 and matters[tables.own_states[kinds[row]]] > 0
    own = np.zeros((len(tiles), -(-count // _RUN) * _RUN, WIDTH), np.float32)
    for tile in range(len(tiles)):
        for place in range(count):
            store(own, tile, place, load(tiles, tile, rows[place]))
    ratios, products = np.ones(own.shape[1], np.float32), np.zeros((2, len(tiles) * WIDTH), np.float32)
    return Evidence(rows[:count], np.zeros(count, np.int32), own, ratios, products)


@kernel
def acts(tables: Tables, own: Floats, label: int) -> int:
    """A parent that changes nothing under the present own parameters is no edge."""
    found = 0
    for state in range(len(own)):
        found |= tables.acts[int(own[state]), state, label]
    return found


@inner_kernel
def weigh_parents(
    tables: Tables,
    evidence: Evidence,
    own: Floats,
    cells: Ints,
    odds: Floats,
    parents: Ints,
    slot: int,
    weights: Floats,
    powers: Ints,
) -> None:
    """Write each candidate's chance of filling an empty slot: its odds, times its likelihood ratio in every row."""
    table, species = tables.probabilities.reshape(-1), len(odds) // len(tables.strides)
    for code in range(len(odds)):
        weights[code], powers[code] = odds[code], 0
    empty = open_slot(weights, parents, slot, species)
    for label in range(len(tables.strides)):
        if acts(tables, own, label):
            stride, first = np.uint32(tables.strides[label]), np.uint64(label * species)
            for place in range(len(evidence.rows)):
                entry = np.uint32(evidence.tables[place] + cells[np.uint32(evidence.rows[place])])
                evidence.ratios[place] = np.float32(table[entry + stride]) / np.float32(table[entry])
            _multiply(evidence.tiles, evidence.ratios, evidence.products)
            for source in range(np.uint64(species)):
                powers[first + source] = np.int32(evidence.products[1, source]) * (weights[first + source] > 0)
                weights[first + source] *= evidence.products[0, source]
    top = np.int32(0)
    for code in range(len(odds)):
        top = max(top, powers[code])
    for code in range(len(odds)):
        weights[code] *= exp(single(LOG_2) * single(np.int32(powers[code] - top)))
    normalise(weights, empty * np.float64(exp(single(-LOG_2 * top))))


@kernel
def _multiply(tiles: Singles, ratios: Singles, products: Singles) -> None:
    """Write, for each source, the product over rows of `1 - chance + chance * ratio`."""
    one = spread(np.float32(1))
    for tile in range(len(tiles)):
        significand, exponent = one, one - one
        for first in range(0, len(ratios), _RUN):
            run = one
            for row in range(_RUN):
                chance = load(tiles, tile, first + row)
                run = run * (one - chance + chance * spread(ratios[np.uint64(first + row)]))
            significand, carry = frexp(significand * run)
            exponent = exponent + carry
        store(products, 0, tile * WIDTH, significand)
        store(products, 1, tile * WIDTH, exponent)


@kernel
def weigh_variants(tables: Tables, kinds: Ints, cells: Ints, prior: Floats, tally: Ints, posterior: Floats) -> float:
    """Count the rows by kind and cell, and write each variant's probability, by own state.

    Return the log-likelihood, summed over all variants.
    """
    tally.fill(0)
    posterior.fill(0.0)
    for row in range(len(cells)):
        if kinds[row] >= 0:
            tally[np.uint32(kinds[row]), np.uint32(cells[row])] += 1
    for kind in range(tally.shape[0]):
        own = np.uint32(tables.own_states[kind])
        for cell in range(tally.shape[1]):
            count = tally[kind, cell]
            if count:
                for variant in range(prior.shape[1]):
                    posterior[own, variant] += count * tables.logarithms[kind, cell, variant]
    evidence = 0.0
    for state in range(len(prior)):
        top = np.int32(-(2**31))  # a whole number, whose maximum vectorises
        for variant in range(prior.shape[1]):
            top = max(top, np.int32(posterior[state, variant]) if prior[state, variant] > 0 else np.int32(-(2**31)))
        for variant in range(prior.shape[1]):
            posterior[state, variant] = prior[state, variant] * exp(single(posterior[state, variant] - top))
        evidence += top + np.log(normalise(posterior[state], 0.0))
    return evidence
