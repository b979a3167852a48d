"""How the units of a round are cut into tasks."""

TASK_SECONDS = 0.25  # long enough to hide the cost of a task, short enough for others to get their turn
_SHORTEST_TASK = 0.03


def worth_sharing(seconds: list[float], *, idle_processes: bool) -> bool:
    """Say whether a round should go through the queue, rather than run at once where it was planned."""
    return sum(seconds) > (2 * _SHORTEST_TASK if idle_processes and len(seconds) > 1 else TASK_SECONDS)


def packs(seconds: list[float], processes: int) -> list[range]:
    """Cut a round into runs of units that shrink towards its end, so that all processes finish it together."""
    ranges, start, held, left = [], 0, 0.0, sum(seconds)
    for stop, cost in enumerate(seconds, 1):
        held += cost
        if stop == len(seconds) or held >= min(max(left / (2 * processes), _SHORTEST_TASK), TASK_SECONDS):
            ranges.append(range(start, stop))
            start, held, left = stop, 0.0, left - held
    return ranges
