"""One species' 0-1 program, against every set of parents."""

from itertools import combinations, product

import numpy as np
import pytest

from lacis.ldbn import cpsat
from lacis.ldbn.baselines import no_baselines
from lacis.ldbn.models.base import Setting
from lacis.ldbn.models.shared import Shared
from lacis.ldbn.presolve import presolve
from lacis.ldbn.program import Effort, Program
from lacis.ldbn.restoration import PLAIN, best_parents, thorough


def random_program(seed, sources=None):
    """Tables of any shape, or of the shared model; negative costs; forbidden, required and needed edges."""
    random = np.random.default_rng(seed)
    sources, cap, rows = sources or random.integers(1, 7), random.integers(1, 5), random.choice([0, 5, 40, 200])
    if seed % 3:
        labels = random.integers(1, 4)
        tables = random.normal(size=(random.integers(1, 6), *[cap + 1] * labels))
        tables[0] *= seed % 2
    else:
        model = Shared(Setting(np.zeros(1), cap, ("+", "-"), True, no_baselines(1)))
        labels, values = 2, {parameter.name: random.uniform(0.1, 0.9) for parameter in model.parameters}
        tables = np.log(model.table(values)[seed % 2]).reshape(-1, cap + 1, cap + 1)
    costs = random.normal(1, 1.5, (sources, labels))
    costs[random.random(costs.shape) < 0.2] = np.inf
    possible = [tuple(pair) for pair in np.argwhere(np.isfinite(costs)).tolist()]
    required, needs = (), None
    if possible and random.random() < 0.3:
        required = (possible[random.integers(len(possible))],)
    if possible and random.random() < 0.3:
        needs = possible[random.integers(len(possible))][1]
    kinds = random.integers(len(tables), size=rows, dtype=np.int32)
    return Program(
        tables, kinds, random.random((sources, rows)) < random.random((sources, 1)), costs, 1.5, required, needs
    )


def every_score(program):
    sources, labels = program.costs.shape
    scores = {}
    for size in range(program.tables.shape[1]):
        for chosen, labelled in product(combinations(range(sources), size), product(range(labels), repeat=size)):
            parents = tuple(zip(chosen, labelled, strict=True))
            counts = np.zeros((labels, len(program.kinds)), int)
            for source, label in parents:
                counts[label] += program.active[source]
            cost = sum(program.costs[parent] for parent in parents)
            if cost < np.inf and set(program.required) <= set(parents) and program.needs in (None, *labelled):
                scores[parents] = program.constant + program.tables[program.kinds, *counts].sum() - cost
    return scores


@pytest.mark.parametrize(("effort", "cases"), [(thorough(1), 300), (PLAIN, 60)], ids=["presolve", "plain"])
def test_the_program_equals_brute_force(effort, cases):
    solved = 0
    for program in map(random_program, range(cases)):
        if scores := every_score(program):
            found = best_parents([program], (), effort)
            assert found.score == pytest.approx(max(scores.values()), abs=1e-5)
            assert scores[found.parents] == pytest.approx(found.score)
            assert (found.status, found.gap) == ("optimal", 0)
            solved += 1
    assert solved > 0.9 * cases


def test_the_search_finds_the_best_parents_with_no_help_from_the_climb(monkeypatch):
    for program in map(random_program, range(300, 500)):
        if scores := every_score(program):
            worst = min(scores, key=scores.get)
            monkeypatch.setattr("lacis.ldbn.presolve.climb", lambda *_, start=worst: start)
            found = presolve(program.without_idle_rows(), (), -np.inf, 10**9)
            assert scores[found.incumbent.parents] == pytest.approx(max(scores.values()), abs=1e-6)
            assert not found.open.any()


def test_a_search_that_is_cut_short_keeps_every_better_set_and_bounds_it(monkeypatch):
    cut_short = 0
    for seed in range(100):
        program = random_program(seed, sources=6)
        if scores := every_score(program):
            worst = min(scores, key=scores.get)
            monkeypatch.setattr("lacis.ldbn.presolve.climb", lambda *_, start=worst: start)
            for work in (0, 700, 3000):
                found = presolve(program.without_idle_rows(), (), -np.inf, work)
                better = [parents for parents, score in scores.items() if score > found.incumbent.score + 1e-6]
                assert all(found.open[parent] for parents in better for parent in parents)
                assert found.incumbent.bound >= max(scores.values()) - 1e-6
                cut_short += bool(better)
    assert cut_short > 30


@pytest.mark.parametrize(
    ("effort", "status"),
    [(Effort(0, 1, 1), "restricted"), (Effort(None, 0, 1e-4), "feasible"), (Effort(0, 99, 5), "optimal")],
)
def test_status_and_gap_are_honest(effort, status):
    statuses = set()
    for seed in range(25):
        program = random_program(seed, sources=5)
        if scores := every_score(program):
            found = best_parents([program], min(scores, key=scores.get), effort)
            assert scores[found.parents] == pytest.approx(found.score)
            assert found.score + found.gap >= max(scores.values()) - 1e-5
            assert (found.status == "optimal") == (found.gap == 0)
            statuses.add(found.status)
    assert statuses | {"optimal"} == {status, "optimal"}


def test_a_program_with_no_solution_says_so():
    program = Program(np.zeros((1, 2)), np.zeros(0, np.int32), np.zeros((1, 0), bool), np.full((1, 1), np.inf), needs=0)
    assert cpsat.solve(program, program.candidates(), None, 1).bound == -np.inf
    assert presolve(program.without_idle_rows(), (), -np.inf, 100).incumbent.bound == -np.inf
