"""What both samplers share. A species has as many slots as it may have parents; a step redraws one of them."""

from typing import NamedTuple

from lacis.arrays import Floats, Ints
from lacis.compiled import kernel
from lacis.ldbn.models.base import Task


class Slots(NamedTuple):
    """The part of a `Task` that the kernels read."""

    odds: Floats
    fixed: Ints
    parents: Ints
    own: Floats
    sweeps: int
    burn: int

    @classmethod
    def of(cls, task: Task) -> "Slots":
        """The kernels move the chains in place."""
        return cls(task.odds, task.fixed, task.parents.copy(), task.own.copy(), task.sweeps, task.burn)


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
