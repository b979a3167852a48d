"""Branch and bound over a species' sets of parents, with rows as bit sets.

A node is a set of parents. It holds, for each cell (N_1..N_L), the rows in that cell, and the candidates that may
still join it. Candidates join in order of label, which is what makes the bounds of `presolve._outlook` tight.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from lacis.arrays import Floats, Ints
from lacis.compiled import kernel

Words = NDArray[np.uint64]

_NODE_WORK = 100  # what a node costs besides its words, in words


class Rows(NamedTuple):
    active: Words  # sources by words
    every: Words  # the bits that stand for a row
    starts: Words  # each kind's first word, then the number of words


class Candidates(NamedTuple):
    sources: Ints
    labels: Ints  # in rising order
    costs: Floats


class Outlook(NamedTuple):
    """What one row can gain. The leading indices are the lowest label that may still join, and the free slots."""

    gains: Floats  # [label, cell, kind]: from one more active parent
    hopes: Floats  # [lowest, free, label, cell, kind]: the most that this gain can become as the slots fill
    room: Floats  # [lowest, free, cell, kind]: from filling the slots in the best way for this row
    strides: Ints


@intrinsic  # type: ignore[untyped-decorator]
def _popcount(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@kernel
def branch_and_bound(
    rows: Rows, candidates: Candidates, outlook: Outlook, needs: int, to_beat: float, work: int
) -> tuple[Ints, Ints, float]:
    """Look for the parents that add most to the score of none, if that is more than `to_beat`.

    `needs` is a label that some parent must have, or -1. Returns the best candidates found (or just -1), those that
    may belong to a better set still (none, unless the work ran out), and a bound on such a set.
    """
    sources, labels, costs = candidates
    cap, cells, size = outlook.hopes.shape[1] - 1, outlook.gains.shape[1], len(sources)
    masks = np.zeros((cap, cells, len(rows.every)), np.uint64)
    occupied, occupancy = np.zeros((cap, cells), np.int32), np.ones(cap, np.int32)
    live, count, place = np.zeros((cap, size), np.int32), np.zeros(cap, np.int32), np.zeros(cap, np.int32)
    gain, hope, reach = np.zeros((cap, size)), np.zeros((cap, size)), np.zeros((cap, size, 2))
    score, satisfied, top = np.zeros(cap), np.full(cap, needs < 0), np.zeros(cap)
    path, best, found = np.zeros(cap, np.int32), np.full(cap, -1, np.int32), 1
    for word in range(len(rows.every)):
        masks[0, 0, word] = rows.every[word]
    for candidate in range(size):
        live[0, candidate] = candidate
    count[0] = size

    depth, fresh = 0, True
    while depth >= 0:
        free = cap - depth
        if fresh:
            fresh, place[depth] = False, 0
            listed, filled = live[depth, : count[depth]], occupied[depth, : occupancy[depth]]
            _weigh(rows, candidates, outlook, masks[depth], filled, listed, free, gain[depth], hope[depth])
            work -= _NODE_WORK + (len(listed) + 2) * len(filled) * (len(rows.every) + 4 * len(rows.starts))
            for candidate in listed:
                total = score[depth] + gain[depth, candidate]
                if total > to_beat and (satisfied[depth] or labels[candidate] == needs):
                    to_beat, path[depth], found = total + 1e-9, candidate, depth + 1
                    for slot in range(found):
                        best[slot] = path[slot]
            if free == 1:
                depth -= 1
                continue
            _rank(listed, labels, hope[depth], top[: free - 1], reach[depth])
        if place[depth] == count[depth]:
            depth -= 1
            continue
        if work < 0:
            break

        chosen = live[depth, place[depth]]
        place[depth] += 1
        total, label = score[depth] + gain[depth, chosen], labels[chosen]
        if total + reach[depth, chosen, 0] <= to_beat or (label > needs and not satisfied[depth]):
            continue
        child, kept, rebate = depth + 1, 0, 0.0
        for later in live[depth, place[depth] : count[depth]]:
            if total + hope[depth, later] + reach[depth, chosen, 1] > to_beat and sources[later] != sources[chosen]:
                live[child, kept] = later
                kept, rebate = kept + 1, max(rebate, -costs[later])
        work -= count[depth]
        if kept == 0:
            continue
        occupancy[child] = _split(
            masks, occupied, occupancy, depth, rows.active[sources[chosen]], outlook.strides[label]
        )
        room = outlook.room[labels[live[child, 0]], free - 1]
        ceiling = _sum_rows(rows, masks[child], occupied[child, : occupancy[child]], room)
        if total + ceiling + rebate * (free - 1) > to_beat:
            path[depth], count[child], score[child] = chosen, kept, total
            satisfied[child] = satisfied[depth] or label == needs
            depth, fresh = child, True

    bound, first_open = -np.inf, size
    if depth >= 0:
        for position in range(size - 1, place[0] - 1 - (depth > 0), -1):
            total = gain[0, live[0, position]] + reach[0, live[0, position], 0]
            if total > to_beat:
                bound, first_open = max(bound, total), position
    return best[:found], live[0, first_open:], bound


@kernel
def _weigh(
    rows: Rows,
    candidates: Candidates,
    outlook: Outlook,
    masks: Words,
    cells: Ints,
    listed: Ints,
    free: int,
    gain: Floats,
    hope: Floats,
) -> None:
    """Write what each listed candidate adds now, and the most that it can add beside others."""
    active, starts, gains, hopes = rows.active, rows.starts, outlook.gains, outlook.hopes
    for candidate in listed:
        source, label, lowest = (
            candidates.sources[candidate],
            candidates.labels[candidate],
            candidates.labels[listed[0]],
        )
        now = later = -candidates.costs[candidate]
        for cell in cells:
            for kind in range(len(starts) - 1):
                both = np.uint64(0)
                for word in range(starts[kind], starts[kind + 1]):
                    both += _popcount(masks[cell, word] & active[source, word])
                now += both * gains[label, cell, kind]
                later += both * hopes[lowest, free, label, cell, kind]
        gain[candidate], hope[candidate] = now, later


@kernel
def _rank(listed: Ints, labels: Ints, hope: Floats, top: Floats, reach: Floats) -> None:
    """Sort by label and falling hope. Write the most that later candidates add in `len(top)` slots, and in one less."""
    for end in range(1, len(listed)):
        moved, place = listed[end], end
        while place and labels[listed[place - 1]] == labels[moved] and hope[listed[place - 1]] < hope[moved]:
            listed[place] = listed[place - 1]
            place -= 1
        listed[place] = moved
    top[:] = 0
    for place in range(len(listed) - 1, -1, -1):
        candidate, total, carried = listed[place], 0.0, hope[listed[place]]
        for slot in range(len(top)):
            reach[candidate, 1] = total
            total += top[slot]
            top[slot], carried = max(top[slot], carried), min(top[slot], carried)
        reach[candidate, 0] = total


@kernel
def _split(masks: Words, occupied: Ints, occupancy: Ints, depth: int, active: Words, stride: int) -> int:
    """Write the next depth's cells, where a new parent moves its active rows by `stride`. Return their number."""
    child, size = depth + 1, occupancy[depth]
    for slot in range(size):
        cell = occupied[child, slot] = occupied[depth, slot]
        for word in range(len(active)):
            masks[child, cell, word] = masks[depth, cell, word] & ~active[word]
    for slot in range(occupancy[depth]):
        cell, known = occupied[depth, slot], False
        for other in range(occupancy[depth]):
            known |= occupied[depth, other] == cell + stride
        for word in range(len(active)):
            stayed = masks[child, cell + stride, word] if known else np.uint64(0)
            masks[child, cell + stride, word] = stayed | (masks[depth, cell, word] & active[word])
        if not known:
            occupied[child, size] = cell + stride
            size += 1
    return int(size)


@kernel
def _sum_rows(rows: Rows, masks: Words, cells: Ints, table: Floats) -> float:
    total = 0.0
    for cell in cells:
        for kind in range(len(rows.starts) - 1):
            inside = np.uint64(0)
            for word in range(rows.starts[kind], rows.starts[kind + 1]):
                inside += _popcount(masks[cell, word])
            total += inside * table[cell, kind]
    return total
