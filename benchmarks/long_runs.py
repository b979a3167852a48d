"""The sections that other scripts measure: the service, and a million nodes."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from benchmarks.tables import table
from benchmarks.timing import end_after, over

LIMIT = 600


def _interrupt(*_):
    raise TimeoutError


def service(quick, data):
    from benchmarks.service import measurements

    rows, usual = [], signal.signal(signal.SIGALRM, _interrupt)  # an exception lets the service stop its processes
    end_after(LIMIT)
    try:
        for row in measurements(500) if quick else measurements():
            rows.append(row)
    except TimeoutError:
        rows.append(["The rest", over(LIMIT)])
    finally:
        end_after(0)
        signal.signal(signal.SIGALRM, usual)
    yield table(["Measurement", "Result"], rows)


def million(quick, data):
    script = Path(__file__).with_name("million_nodes.py")
    command = [sys.executable, script, *(["--nodes=5000", "--edges=50000"] if quick else [])]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            process.wait(LIMIT)
            ending = [["The rest", "failed"]] if process.returncode else []
        except subprocess.TimeoutExpired:
            ending = [["The rest", over(LIMIT)]]
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
        yield table(["Degrees", "One start"], [line.strip().split(": ", 1) for line in process.stdout] + ending)
