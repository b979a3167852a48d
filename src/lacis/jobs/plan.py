"""A plan is a generator: it yields a round of independent units, and is sent their outputs.

    def best_start(graph, seed) -> Plan[Start]:
        starts = yield from each(unit(0.1, climb, graph, seed, index) for index in range(10))
        return max(starts, key=lambda start: start.value)

Workers rebuild a plan by replaying it from the stored outputs. So a plan and its units are pure: they change no
argument or output, and read no clock. Heavy work belongs in units, since every worker repeats what a plan does.
"""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, ParamSpec, TypeAlias, TypeVar

import numpy as np

T = TypeVar("T")
P = ParamSpec("P")


@dataclass(frozen=True, slots=True)
class Unit(Generic[T]):
    """A call that any worker can make. The function's return annotation says how its output is decoded."""

    run: "partial[T]"
    seconds: float  # a rough guess, which decides how units are packed and never what they return


Plan: TypeAlias = Generator[list[Unit[Any]], list[Any], T]


def unit(seconds: float, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Unit[T]:
    return Unit(partial(function, *args, **kwargs), seconds)


def each(units: Iterable[Unit[T]]) -> Plan[list[T]]:
    """Run units side by side, and return their outputs in order."""
    listed = list(units)
    return (yield listed) if listed else []


def one(only: Unit[T]) -> Plan[T]:
    return (yield from each([only]))[0]


def gather(plans: Iterable[Plan[T]]) -> Plan[list[T]]:
    """Run plans side by side, merging their rounds, and return their results in order."""
    cursors = [Cursor(plan) for plan in plans]
    while running := [cursor for cursor in cursors if cursor.units]:
        outputs = iter((yield [part for cursor in running for part in cursor.units]))
        for cursor in running:
            cursor.advance([next(outputs) for _ in cursor.units])
    return [cursor.result for cursor in cursors]


class Cursor(Generic[T]):
    """A plan stopped at a round. With no `units` left it has ended, and has a `result`."""

    units: list[Unit[Any]]
    result: T

    def __init__(self, plan: Plan[T]) -> None:
        self._plan = plan
        self.round = -1
        self.advance(None)

    def advance(self, outputs: Any) -> None:
        self.round += 1
        try:
            self.units = self._plan.send(outputs)
        except StopIteration as end:
            self.units, self.result = [], end.value


def generator(seed: int, *identity: int) -> np.random.Generator:
    """Return the random stream of one unit: it depends on the job's seed and the unit's identity alone."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=identity))
