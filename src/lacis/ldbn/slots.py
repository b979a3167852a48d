"""What both samplers share. A species has as many slots as it may have parents; a step redraws one of them."""

from typing import NamedTuple

from lacis.arrays import Floats, Ints
from lacis.compiled import kernel


class Slots(NamedTuple):
    """The part of a `Task` that the kernels read."""

    odds: Floats
    fixed: Ints
    parents: Ints
    own: Floats
    sweeps: int
    burn: int


@kernel
def open_slot(weights: Floats, parents: Ints, slot: int, species: int) -> int:
    """Rule out the sources in the other slots. Return the weight of leaving this one empty: the number of empty slots.

    That weight makes up for the number of ways in which a set of parents can fill the slots.
    """
    empty = 1
    for other in range(len(parents)):
        if other != slot and parents[other] < 0:
            empty += 1
        elif other != slot:
            for code in range(parents[other] % species, len(weights), species):
                weights[code] = 0
    return empty


@kernel
def normalise(weights: Floats, rest: float) -> float:
    """Turn weights into probabilities, where one more outcome has the weight `rest`. Return their sum."""
    total = rest
    for index in range(len(weights)):
        total += weights[index]
    for index in range(len(weights)):
        weights[index] /= total
    return total


@kernel
def pick(probabilities: Floats, uniform: float) -> int:
    """Return an index, or -1 with the probability that is left over."""
    for index in range(len(probabilities)):
        uniform -= probabilities[index]
        if uniform < 0:
            return index
    return -1


@kernel
def exp(power: float) -> float:
    """An exponential that vectorises, for powers within ±40. It is right to about 1e-8 there, and clipped beyond."""
    x = min(max(power, -40.0), 40.0) * (1 / 256)
    y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720 + x * (1 / 5040)))))))
    for _ in range(8):
        y *= y
    return float(y)
