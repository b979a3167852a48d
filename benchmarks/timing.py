"""One measurement: in a process of its own, within a time limit. Peers' environments import this too."""

import multiprocessing
import os
import signal
import time

ENOUGH, REPEATS = 2, 5  # a run is repeated until it has taken so many seconds in all, or run so many times


def use_one_core():
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def end_after(seconds):
    """Have the system end this process, which works inside compiled code too. 0 lifts the limit."""
    signal.setitimer(signal.ITIMER_REAL, seconds)


def timed(run, limit):
    """Return the first run's result, and the least wall time of a few."""
    result, times = None, []
    while sum(times) < ENOUGH and len(times) < REPEATS:
        end_after(limit)
        began = time.perf_counter()
        latest = run()
        times.append(time.perf_counter() - began)
        end_after(0)
        result = latest if len(times) == 1 else result
        del latest
    return result, min(times)


def over(limit):
    return f"over the limit of {limit:g} s"


def apart(function, *arguments, limit, start="spawn"):
    """Return `function(*arguments, limit)` from a new process, or else words that say why there is no result."""
    context = multiprocessing.get_context(start)
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_answer, args=(sender, function, (*arguments, limit)))
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        process.join()
        return over(limit) if process.exitcode == -signal.SIGALRM else "failed"
    finally:
        process.join()


def _answer(sender, function, arguments):
    sender.send(function(*arguments))
