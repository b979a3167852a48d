"""Results go to standard output or a folder; progress, notes and errors go to standard error."""

import json
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lacis.errors import InputError, LacisError

if TYPE_CHECKING:
    from lacis.results import Result

_MOST_REPORTS = 5  # for one command: drawing a small result takes longer than fitting it


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def complain(error: LacisError, about: str | None = None) -> int:
    """Print an error, and return its exit code."""
    note(f"error: {about}: {error}" if about and about not in str(error) else f"error: {error}")
    return 2 if isinstance(error, InputError) else 1


class _Notes(logging.Handler):
    """Looks up standard error for each note, so that notes print above a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        note(self.format(record))


def show_notes() -> None:
    logger = logging.getLogger("lacis")
    logger.handlers, logger.propagate = [_Notes()], False
    logger.setLevel(logging.INFO)


@contextmanager
def progress() -> Iterator[Callable[[str, float], None]]:
    """Yield a function of the stage and the fraction done: a bar on a terminal, and silence in a pipe."""
    if not sys.stderr.isatty():
        yield lambda stage, fraction: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task("reading", total=1)
        yield lambda stage, fraction: bar.update(task, description=stage, completed=fraction)


def check_out(folder: Path | None) -> None:
    """Refuse, before any work is done, a folder that could not take the result."""
    if folder is None:
        return
    folder = folder.expanduser().absolute()
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError("out", f"{nearest} is not a folder")
    if not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        raise InputError("out", f"there is no permission to write in {nearest}")
    if nearest == folder and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise InputError("out", f"{folder} is not empty, and lacis overwrites nothing: name a new folder")


def show(result: "Result[Any]", out: Path | None, as_json: bool, source: str | None = None) -> None:
    """Save a result if asked, and print its summary or one line of JSON. `source` tells it from others."""
    where = out and _save(result, out, one_of_several=bool(source))
    if as_json:
        print(json.dumps(({"input": source} if source else {}) | _as_json(result)), flush=True)
    else:
        print(f"{source}\n{result.summary()}\n" if source else result.summary(), flush=True)
    if where:
        note(where)


def _save(result: "Result[Any]", out: Path, *, one_of_several: bool) -> str:
    """Save a result, and return words that say where."""
    from lacis.saving import REPORT

    earlier = out.expanduser().parent.glob(f"*/{REPORT}") if one_of_several else ()
    saved = result.save(out, report=len(list(earlier)) < _MOST_REPORTS)
    if (saved / REPORT).exists():
        return f"Saved in {saved}. Open {saved / REPORT}"
    return f"Saved in {saved}. In Python, lacis.load(folder).report(file) draws its report."


def _as_json(result: "Result[Any]") -> dict[str, Any]:
    from lacis.saving import description

    tables = {
        name: table.astype(object).where(table.notna(), None).to_dict("records")
        for name, table in result.tables().items()
    }
    return {**description(result), "tables": tables}
