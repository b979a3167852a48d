"""Figures as text, Markdown tables, and their place in the page."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import psutil
from llvmlite.binding import get_host_cpu_name

LIBRARIES = ("lacis", "numba", "numpy", "ortools", "pandas")


def rounded(number):
    """Give three significant digits, with no exponent."""
    return f"{number:,.0f}" if number >= 999.5 else f"{number:.3g}"


def duration(seconds):
    """Words, which stand where there is no figure, pass through."""
    if isinstance(seconds, str):
        return seconds
    return f"{rounded(seconds * 1e3)} ms" if seconds < 0.9995 else f"{rounded(seconds)} s"


def ratio(above, below):
    return "" if isinstance(above, str) or isinstance(below, str) else f"{rounded(above / below)}x"


def table(header, rows):
    lines = [header, ["---"] * len(header), *([*row, *[""] * (len(header) - len(row))] for row in rows)]
    return "\n".join("| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |" for line in lines)


def rewritten(page, section, text):
    """Return the page with this text between the section's two markers."""
    begin, end = f"<!-- {section} -->", f"<!-- end of {section} -->"
    before, _, rest = page.partition(begin)
    _, found, after = rest.partition(end)
    if not found:
        raise ValueError(f"the page lacks {begin} followed by {end}")
    return f"{before}{begin}\n\n{text}\n\n{end}{after}"


def machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    design = get_host_cpu_name()  # a virtual machine gives many generations one model name
    return (
        f"{model[1] if model else 'a processor'} (`{design}`), {len(os.sched_getaffinity(0))} logical cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB; Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    )
