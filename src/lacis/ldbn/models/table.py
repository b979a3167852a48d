"""Models that are a table `P[variant, protection, own, next, N_1..N_L]`: N_l counts active parents of label l.

A variant is a point on a grid of own parameters. A species has one for each of its own states.
"""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.ldbn.models.base import Choice, Model, Run, Task, floored
from lacis.ldbn.parameters import Values, log_slopes, nudged
from lacis.ldbn.program import Effort, Parents, Program, Restored
from lacis.ldbn.transitions import MISSING, Circumstances, States, Transitions


class TableModel(Model):
    @abstractmethod
    def probabilities(self, values: Values, counts: Floats) -> Floats:
        """Return `P[variant, protection, own, next, cell]`, where `counts[l, cell]` is N_l."""

    def groups(self) -> Ints:
        """Return each species' row of the mixture."""
        return np.zeros(len(self.setting.levels), np.int32)

    def mixture(self) -> Floats:
        """Return the weights by group, own state and variant."""
        return np.ones((1, self.states, 1))

    def table(self, values: Values) -> Floats:
        """Return the probabilities by variant, kind of transition and cell. Cells beyond the cap are never read."""
        labels = len(self.setting.labels)
        counts = np.indices((self.setting.max_parents + 1,) * labels, float).reshape(labels, -1)
        table = floored(self.probabilities(values, counts), self.states)
        return table.reshape(len(table), -1, counts.shape[1])

    def first_own(self, steps: Transitions) -> Floats:
        return np.array(self.mixture().argmax(-1)[self.groups()], float)

    def run(self, task: Task, random: np.random.Generator) -> Run:
        from lacis.ldbn.gibbs import run_chains

        table, slopes = log_slopes([self.table(self.scale.values(point)) for point in nudged(task.point)])
        groups, variants = self.groups()[task.targets], len(table)
        parents, own, scores, information, shares, probabilities = run_chains(
            table, slopes, task.mixture[groups], self.strides, task, random
        )
        usage = np.zeros((len(task.mixture), self.states, variants))
        np.add.at(usage, groups, shares)
        return Run(parents, own, scores, information, usage, shares.argmax(-1).astype(float), probabilities)

    def forecast(self, values: Values, parents: Ints, own: Floats, now: States, at: Circumstances) -> Floats:
        table, by_state = self.table(values), own.astype(np.int32).transpose(2, 0, 1)[:, :, None]
        table = table.reshape(len(table), 2, self.states, self.states, -1).swapaxes(3, 4)
        entries = ((np.choose(now, by_state) * 2 + at.protected[:, None]) * self.states + now) * table.shape[3]
        entries += self.cells(parents, now)
        return np.asarray(table.reshape(-1, self.states).take(entries, axis=0))

    def restore(
        self, steps: Transitions, values: Values, own: Floats, choice: Choice, previous: Parents, effort: Effort
    ) -> Restored:
        from lacis.ldbn.restoration import best_parents

        return best_parents(self.programs(steps, values, own, choice), previous, effort)

    def programs(self, steps: Transitions, values: Values, own: Floats, choice: Choice) -> list[Program]:
        """Return programs of which exactly one allows any given parents."""
        table, kinds = self.table(values), steps.kinds(np.array([choice.target]), self.states)[0]
        every = np.arange(table.shape[1])
        tables = np.log(table[own.astype(int)[every // self.states % self.states], every])
        shape = (self.setting.max_parents + 1,) * len(self.setting.labels)
        return [choice.program(tables.reshape(-1, *shape), kinds[kinds != MISSING], steps.chance[kinds != MISSING])]


def two_states(colonisation: Floats, survival: Floats, unprotected: float) -> Floats:
    """Lay out rates that go by variant and cell."""
    table = np.empty((len(survival), 2, 2, 2, survival.shape[1]))
    table[:, 1, 0, 1], table[:, 1, 1, 1] = colonisation, survival
    table[:, 0, :, 1] = unprotected * table[:, 1, :, 1]
    table[:, :, :, 0] = 1 - table[:, :, :, 1]
    return table


def without_label(program: Program, label: int) -> Program:
    """Forbid a label, other than on required edges."""
    costs = program.costs.copy()
    costs[np.isin(np.arange(len(costs)), [source for source, _ in program.required], invert=True), label] = np.inf
    return replace(program, costs=costs)
