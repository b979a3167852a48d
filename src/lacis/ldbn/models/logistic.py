"""Log-odds that add a species' own baselines to `w₊ N₊ - w₋ N₋`, with one pair of strengths for each own state.

A species' own parameters are its two intercepts, for colonisation and survival, then the coefficients of each term.
They have normal priors, whose means and standard deviations are shared parameters.
"""

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.ldbn.baselines import terms
from lacis.ldbn.models.base import Choice, Model, Run, Setting, Task, floored
from lacis.ldbn.parameters import Parameter, Values
from lacis.ldbn.program import Effort, Parents, Program, Restored
from lacis.ldbn.transitions import MISSING, Circumstances, States, Transitions

_STRENGTHS = ("colonisation_plus", "survival_plus", "colonisation_minus", "survival_minus")
_MEANS = {"colonisation": -1.0, "survival": 0.5, "protection": 0.0}
_SPREADS = {"colonisation": 1.2, "survival": 1.2, "site_gradient_1": 0.8, "time_gradient_1": 0.6, "season": 0.8}


class Logistic(Model):
    own_rates = anchored = True

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        none = np.zeros(0, np.int32)
        nowhere = Circumstances(none, none, none, np.zeros((0, len(setting.baselines.centres))))
        found = terms(setting.baselines, nowhere, setting.protection)
        self._starts = np.cumsum([0, 2, *(term.size for term in found)], dtype=np.int32)
        self._names = ["colonisation", "survival", *(term.name for term in found for _ in range(term.size))]
        priors = dict.fromkeys(self._names)
        self.parameters = (
            *(Parameter(name, (0, 6), 1, 0.7) for name in _STRENGTHS),
            *(Parameter(f"{name}_mean", (-10, 10), _MEANS[name], 0.6) for name in priors if name in _MEANS),
            *(Parameter(f"{name}_sd", (0.05, 6), _SPREADS.get(name, 0.4), 1) for name in priors),
        )

    def first_own(self, steps: Transitions) -> Floats:
        own = np.zeros((steps.before.shape[1], len(self._names)))
        for state in range(2):
            absent, present = (((steps.before == state) & (steps.after == after)).sum(0) for after in range(2))
            own[:, state] = np.log((present + 1) / (absent + 1))
        return own

    def run(self, task: Task, random: np.random.Generator) -> Run:
        from lacis.ldbn.metropolis import run_chains
        from lacis.ldbn.regression import Design

        values, steps = self.scale.values(task.point), task.steps
        means = np.array([values.get(f"{name}_mean", 0) for name in self._names], float)
        spreads = np.array([values[f"{name}_sd"] for name in self._names])
        design = Design(*self._design(steps.at), self._starts, means, spreads**-2, _strengths(values))
        parents, own, pulls, curvature, probabilities = run_chains(design, task, random)
        # Each own parameter informs the mean and the standard deviation of its normal prior.
        standard = (own - means) / spreads
        of_mean, of_spread = (
            np.equal.outer([f"{name}_{part}" for name in self._names], self.scale.names) / spreads[:, None]
            for part in ("mean", "sd")
        )
        scores = standard @ of_mean + (standard**2 - 1) @ of_spread
        information = len(task.targets) * (of_mean.T @ of_mean + 2 * of_spread.T @ of_spread)
        scores[..., :4], information[:4, :4] = pulls, curvature
        stretch = self.scale.stretch(task.point)
        information *= np.outer(stretch, stretch)
        return Run(parents, own, scores * stretch, information, np.zeros(1), own.mean((0, 1)), probabilities)

    def forecast(self, values: Values, parents: Ints, own: Floats, now: States, at: Circumstances) -> Floats:
        effects = self._effects(values)
        entries = self.cells(parents, now) + now * np.int32(effects[0].size)
        present = _probability(self._baseline(own, now, at) + effects.take(entries))
        return np.stack([1 - present, present], axis=-1)

    def restore(
        self, steps: Transitions, values: Values, own: Floats, choice: Choice, previous: Parents, effort: Effort
    ) -> Restored:
        from lacis.ldbn.restoration import best_parents

        return best_parents([self.program(steps, values, own, choice)], previous, effort)

    def program(self, steps: Transitions, values: Values, own: Floats, choice: Choice) -> Program:
        """Transitions are of one kind if they have the same baseline, own state and next state."""
        rows = steps.after[:, choice.target] != MISSING
        before, after = steps.before[rows, choice.target], steps.after[rows, choice.target]
        baseline = self._baseline(own[None, None], before[None, :, None], steps.at[rows])[0, :, 0]
        _, first, kinds = np.unique(baseline + 1j * (2 * before + after), return_index=True, return_inverse=True)
        odds = baseline[first, None, None] + self._effects(values)[before[first]]
        tables = np.log(_probability(odds * (2 * after[first, None, None] - 1)))
        return choice.program(tables, kinds, steps.chance[rows])

    def _effects(self, values: Values) -> Floats:
        """Return `w₊ N₊ - w₋ N₋`, by own state, N₊ and N₋."""
        return np.tensordot(_strengths(values).T, np.indices((self.setting.max_parents + 1,) * 2), 1)

    def _design(self, at: Circumstances) -> tuple[Ints, Floats]:
        """Return, by term and row, the own parameter that it uses and its weight. The intercepts come first."""
        found = terms(self.setting.baselines, at, self.setting.protection)
        levels = np.array([np.zeros_like(at.sites), *(term.levels for term in found)], np.int32)
        return levels + self._starts[:-1, None], np.array([np.ones(len(at.sites)), *(term.weights for term in found)])

    def _baseline(self, own: Floats, now: States, at: Circumstances) -> Floats:
        columns, weights = self._design(at)
        design, by_column = np.zeros((len(at.sites), own.shape[-1])), own.transpose(0, 2, 1)
        design[np.arange(len(design)), columns[1:]] = weights[1:]
        return np.asarray(np.where(now == 0, by_column[:, :1], by_column[:, 1:2]) + design @ by_column)


def _strengths(values: Values) -> Floats:
    """Return what one active parent adds to the log-odds, by label and own state."""
    return np.asarray(np.reshape([values[name] for name in _STRENGTHS], (2, 2)) * [[1], [-1]])


def _probability(odds: Floats) -> Floats:
    return floored(0.5 + 0.5 * np.tanh(odds / 2), 2)
