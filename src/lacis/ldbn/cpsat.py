"""One species' 0-1 program, for OR-Tools CP-SAT.

There is a variable for each candidate. Rows in which the same candidates are active merge into one pattern, whose
table is the sum of theirs. A table that is linear in the counts needs no more variables; any other, one per cell.
"""

import numpy as np
from ortools.sat.python import cp_model_helper as sat

from lacis.arrays import Bools, Floats, Ints
from lacis.ldbn.program import Parents, Program, Solution, as_mask, as_parents

_SCALE = 1e8  # CP-SAT counts in whole numbers


def solve(program: Program, candidates: Bools, hint: Parents | None, limit: float) -> Solution:
    """Choose among some candidates, within a limit of deterministic time. The bound holds for these candidates."""
    pairs = np.argwhere(candidates).astype(np.int32)
    sources, labels = pairs.T
    model = _Model()
    hinted = as_mask(hint or (), program.costs)[sources, labels]
    chosen = np.array(model.add_booleans(-program.costs[sources, labels], hinted), np.int32)
    model.add_sum(chosen.tolist(), 0, program.max_parents)
    for source in np.flatnonzero(np.bincount(sources) > 1):
        model.add_sum(chosen[sources == source].tolist(), 0, 1)
    if program.required:
        forced = chosen[as_mask(program.required, program.costs)[sources, labels]].tolist()
        model.add_sum(forced, len(program.required), len(program.required))
    if program.needs is not None:
        model.add_sum(chosen[labels == program.needs].tolist(), 1, program.max_parents)
    patterns, tables = _patterns(program, sources)
    _add_patterns(model, program, labels, patterns, tables, hinted)

    response = model.solve(limit, hinted=hint is not None)
    if response.status == sat.INFEASIBLE:
        return Solution((), -np.inf, -np.inf)
    constant = program.constant + tables[:, 0].sum()
    if response.status == sat.UNKNOWN:
        ceiling = (tables.max(1) - tables[:, 0]).sum() - program.max_parents * program.costs.min(initial=0)
        return Solution((), -np.inf, constant + ceiling)
    if response.status not in (sat.OPTIMAL, sat.FEASIBLE):
        raise RuntimeError(f"CP-SAT refused a program: {response.solution_info}")
    parents = as_parents(pairs[[bool(response.solution[variable]) for variable in range(len(pairs))]])
    score = program.score(parents)
    gap = 0 if response.status == sat.OPTIMAL else (response.objective_value - response.best_objective_bound) / _SCALE
    return Solution(parents, score, score + gap)


def pick_one(scores: Floats) -> int:
    """Solve the program that has a variable for each listed set of parents."""
    model, near = _Model(), np.flatnonzero(scores >= scores.max() - 10)
    model.add_sum(model.add_booleans(scores[near] - scores.max(), np.zeros(len(near), bool)), 1, 1)
    response = model.solve(10, hinted=False)
    return int(near[list(response.solution).index(1)])


def _patterns(program: Program, sources: Ints) -> tuple[Bools, Floats]:
    """Return the distinct rows, by candidate, and each one's flat table."""
    active = program.active[sources].T
    packed = np.ascontiguousarray(np.packbits(np.c_[active, np.zeros(len(active), bool)], axis=1))
    _, first, pattern = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True)
    kinds = len(program.tables)
    repeats = np.bincount(pattern * kinds + program.kinds, minlength=len(first) * kinds).reshape(len(first), kinds)
    return active[first], repeats @ program.tables.reshape(kinds, (program.max_parents + 1) ** len(program.strides))


def _add_patterns(
    model: "_Model", program: Program, labels: Ints, patterns: Bools, tables: Floats, hint: Bools
) -> None:
    """Add what each pattern scores above its cell of no active parent."""
    by_label = labels[:, None] == np.arange(len(program.strides))
    counts = np.indices(program.tables.shape[1:]).reshape(len(program.strides), -1)
    within_cap = counts.sum(0) <= program.max_parents
    most, hinted = patterns @ by_label.astype(int), (patterns & hint) @ program.strides[labels]
    for pattern, table, limits, hinted_cell in zip(patterns, tables - tables[:, :1], most, hinted, strict=True):
        cells = np.flatnonzero(within_cap & (counts <= limits[:, None]).all(0))
        slopes = table[program.strides]
        if np.abs(table[cells] - slopes @ counts[:, cells]).max() * _SCALE < 1:
            model.add_rewards(np.flatnonzero(pattern).tolist(), slopes[labels[pattern]])
            continue
        # One variable for each cell: exactly one is true, and its counts are those of the chosen candidates.
        variables = model.add_booleans(table[cells], cells == hinted_cell)
        model.add_sum(variables, 1, 1)
        for label in np.flatnonzero(limits):
            members = np.flatnonzero(pattern & by_label[:, label]).tolist()
            model.add_linear(variables + members, counts[label, cells].tolist() + [-1] * len(members), 0, 0)


class _Model:
    """A maximisation, written straight into CP-SAT's proto: its modelling layer costs more than a small solve."""

    def __init__(self) -> None:
        self._proto = sat.CpModelProto()
        self._rewards: list[float] = []
        self._hints: list[int] = []

    def add_booleans(self, rewards: Floats, hints: Bools) -> list[int]:
        first = len(self._rewards)
        self._rewards += rewards.tolist()
        self._hints += hints.astype(int).tolist()
        return list(range(first, len(self._rewards)))

    def add_rewards(self, variables: list[int], rewards: Floats) -> None:
        for variable, reward in zip(variables, rewards.tolist(), strict=True):
            self._rewards[variable] += reward

    def add_sum(self, variables: list[int], low: int, high: int) -> None:
        self.add_linear(variables, [1] * len(variables), low, high)

    def add_linear(self, variables: list[int], weights: list[int], low: int, high: int) -> None:
        linear = self._proto.constraints.add().linear
        linear.vars.extend(variables)
        linear.coeffs.extend(weights)
        linear.domain.extend((low, high))

    def solve(self, limit: float, *, hinted: bool) -> sat.CpSolverResponse:
        proto, variables = self._proto, range(len(self._rewards))
        proto.merge_text_format("variables{domain:[0,1]}" * len(variables))
        proto.objective.vars.extend(variables)
        proto.objective.coeffs.extend(np.rint(-_SCALE * np.array(self._rewards)).astype(np.int64).tolist())
        if hinted:
            proto.solution_hint.vars.extend(variables)
            proto.solution_hint.values.extend(self._hints)
        settings = sat.SatParameters()
        settings.num_workers, settings.random_seed, settings.max_deterministic_time = 1, 0, limit
        settings.catch_sigint_signal = False  # Ctrl-C belongs to the caller
        # These three slow down both whole programs and presolved ones.
        settings.cp_model_presolve, settings.cp_model_probing_level, settings.symmetry_level = False, 0, 0
        solver = sat.SolveWrapper()
        solver.set_parameters(settings)
        return solver.solve(proto)  # type: ignore[no-any-return, no-untyped-call]
