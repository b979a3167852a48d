"""Find good parents, and remove the candidates that provably belong to no better set."""

from dataclasses import dataclass

import numpy as np

from lacis.arrays import Bools, Floats
from lacis.ldbn.program import TOLERANCE, Parents, Program, Solution, as_mask, as_parents
from lacis.ldbn.search import Candidates, Outlook, Rows, branch_and_bound


@dataclass(frozen=True)
class Presolved:
    incumbent: Solution
    open: Bools  # by source and label: the candidates that may belong to a better set


def presolve(program: Program, start: Parents, to_beat: float, work: int) -> Presolved:
    """Search a program whose rows are sorted by kind. The bound and the proofs ignore parents below `to_beat`."""
    parents = climb(program, start if program.allows(start) else program.required)
    still_open = np.zeros(program.costs.shape, bool)
    if not program.allows(parents):
        return Presolved(Solution((), -np.inf, -np.inf), still_open)
    if program.allows(()):
        parents = max(parents, (), key=program.score)
    score = program.score(parents)
    labels, sources = np.argwhere(program.candidates().T).T.astype(np.int32, order="C")
    outlook, empty = _outlook(program), program.score(())

    # A required edge earns a reward that outweighs any other difference between two sets.
    ceiling = outlook.room[0, -1, 0, program.kinds].sum() - program.max_parents * program.costs.min(initial=0)
    reward = 1 + ceiling - (score - empty) if program.required else 0.0
    costs = program.costs - np.where(as_mask(program.required, program.costs), reward, 0)
    base = empty - reward * len(program.required)

    best, undecided, bound = branch_and_bound(
        _bit_sets(program),
        Candidates(sources, labels, costs[sources, labels]),
        outlook,
        -1 if program.needs is None else program.needs,
        float(max(score, to_beat) - base + TOLERANCE),
        work,
    )
    if best[0] >= 0:
        parents = as_parents(np.c_[sources[best], labels[best]])
        score = program.score(parents)
    still_open[sources[undecided], labels[undecided]] = True
    return Presolved(Solution(parents, score, max(score, min(base + bound, empty + ceiling))), still_open)


def climb(program: Program, parents: Parents) -> Parents:
    """Add, drop or swap one parent at a time, while that raises the score."""
    active, score = program.active.astype(float), program.score(parents) if program.allows(parents) else -np.inf
    while True:
        moves = []
        for rest in _with_a_free_slot(program, parents):
            own, joined = _joined(program, active, rest)
            source, label = divmod(int(joined.argmax()), joined.shape[1])
            moves += [(own, rest), (joined[source, label], tuple(sorted((*rest, (source, label)))))]
        top, moved = max(moves, key=lambda move: move[0], default=(score, parents))
        if top <= score + TOLERANCE:
            return parents
        score, parents = top, moved


def promise(program: Program, parents: Parents) -> Floats:
    """Return, by source and label, the best score from adding that candidate or swapping it in."""
    active, best = program.active.astype(float), np.full(program.costs.shape, -np.inf)
    for rest in _with_a_free_slot(program, parents):
        best = np.maximum(best, _joined(program, active, rest)[1])
    return best


def _with_a_free_slot(program: Program, parents: Parents) -> list[Parents]:
    if len(parents) < program.max_parents and not program.allows(parents):
        return [parents]
    dropped = [tuple(other for other in parents if other != one) for one in parents if one not in program.required]
    return [parents] * (len(parents) < program.max_parents) + dropped


def _joined(program: Program, active: Floats, parents: Parents) -> tuple[float, Floats]:
    """Return the score of some parents, alone and with each candidate: minus infinity where that is not allowed."""
    places = program.places(parents)
    now = program.tables.take(places)
    own = program.constant + now.sum() - sum(program.costs[parent] for parent in parents)
    joined = own + active @ (program.tables.take(places + program.strides[:, None]) - now).T - program.costs
    joined[[source for source, _ in parents]] = -np.inf
    if program.allows(parents):
        return own, joined
    joined[:, np.arange(joined.shape[1]) != program.needs] = -np.inf
    return -np.inf, joined


def _bit_sets(program: Program) -> Rows:
    """Pack the rows so that each word holds rows of one kind."""
    sizes = np.bincount(program.kinds, minlength=len(program.tables))
    starts = np.r_[0, np.cumsum(-(-sizes // 64))]
    places = np.arange(len(program.kinds)) + (64 * starts[:-1] - (np.cumsum(sizes) - sizes))[program.kinds]
    bits = np.zeros((len(program.active) + 1, 64 * starts[-1]), bool)
    bits[:-1, places], bits[-1, places] = program.active, True
    words = np.packbits(bits, axis=1).view(np.uint64)
    return Rows(words[:-1], words[-1], starts.astype(np.uint64))


def _outlook(program: Program) -> Outlook:
    """Bound the gains of any table, concave or not, by their largest values over the cells within reach.

    Add a set's parents in order of label: each then gains in a cell that only labels up to its own have moved.
    Entries for cells beyond the parent cap are meaningless, and never read.
    """
    labels, cap = len(program.strides), program.max_parents
    cells = (cap + 1) ** labels
    table = program.tables.reshape(len(program.tables), cells).T
    moved = np.minimum(np.arange(cells) + program.strides[:, None], cells - 1)
    gains = np.ascontiguousarray(table[moved] - table)
    hopes, room = np.zeros((labels, cap + 1, *gains.shape)), np.zeros((labels, cap + 1, *table.shape))
    for lowest in range(labels):
        hopes[lowest, 1], room[lowest, 1] = gains, gains[lowest:].max(0, initial=0)
        for free in range(2, cap + 1):
            hopes[lowest, free] = fewer = hopes[lowest, free - 1]
            for label in range(lowest, labels):
                np.maximum(hopes[lowest, free, label:], fewer[label:, moved[label]], out=hopes[lowest, free, label:])
            room[lowest, free] = (gains[lowest:] + room[lowest, free - 1][moved[lowest:]]).max(0, initial=0)
    return Outlook(gains, hopes, room, program.strides)
