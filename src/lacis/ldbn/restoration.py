"""Restoration: the best parents of one species, at given parameters."""

import numpy as np

from lacis.ldbn import cpsat
from lacis.ldbn.presolve import presolve, promise
from lacis.ldbn.program import TOLERANCE, Effort, Parents, Program, Restored, Solution, as_mask

ROUGH = Effort(search=0, spare=0, solver=0)
QUICK = Effort(search=3_000_000, spare=0, solver=0.1)
PLAIN = Effort(search=None, spare=0, solver=5.0)


def single(programs: int) -> Effort:
    """The one restoration that follows sampling starts from the likeliest edges, so a long search seldom adds any."""
    return Effort(search=400_000_000 // max(programs, 20), spare=2 * (programs <= 100), solver=0.1)


def thorough(programs: int) -> Effort:
    """Share one allowance between the unproved programs: where there are hundreds, no search would finish anyway."""
    return Effort(search=15_000_000_000 // max(programs, 25), spare=2, solver=0.2)


def best_parents(programs: list[Program], previous: Parents, effort: Effort) -> Restored:
    """Solve the programs of a species' cases. The previous parents stay unless others score more."""
    programs = [program.without_idle_rows() for program in programs]
    solutions = [_settled(program, previous) for program in programs if program.allows(previous)]
    restricted = False
    if effort.search is None:
        solutions += [cpsat.solve(program, program.candidates(), None, effort.solver) for program in programs]
    else:
        searches, to_beat = [], -np.inf
        for program in programs:
            searches.append(presolve(program, previous, to_beat, effort.search))
            to_beat = max(to_beat, searches[-1].incumbent.score)
        for program, search in zip(programs, searches, strict=True):
            incumbent = search.incumbent
            if incumbent.bound < to_beat:  # another case is proved better
                continue
            if not effort.solver:
                restricted = True
                solutions.append(incumbent)
                continue
            kept = as_mask(incumbent.parents, program.costs)
            undecided = search.open & ~kept
            if undecided.sum() > effort.spare:
                restricted = True
                solutions.append(incumbent)  # its bound is the only one that covers the dropped candidates
                ranked = np.argsort(-promise(program, incumbent.parents)[undecided], kind="stable")
                undecided[undecided.copy()] = np.argsort(ranked) < effort.spare
            solved = cpsat.solve(program, kept | undecided, incumbent.parents, effort.solver)
            solutions.append(Solution(solved.parents, solved.score, min(solved.bound, incumbent.bound)))
            solutions.append(_settled(program, incumbent.parents))

    top = max(solution.score for solution in solutions)
    best = next(solution for solution in solutions if solution.score >= top - TOLERANCE)
    gap = max(solution.bound for solution in solutions) - best.score
    if gap <= 2 * TOLERANCE:
        return Restored(best.parents, best.score, 0.0, "optimal")
    return Restored(best.parents, best.score, float(gap), "restricted" if restricted else "feasible")


def _settled(program: Program, parents: Parents) -> Solution:
    score = program.score(parents)
    return Solution(parents, score, score)
