"""A result on disk: tidy tables for people, a report, a JSON record, and the exact bytes that `lacis.load` reads."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from lacis import wire
from lacis.errors import InputError, LacisError
from lacis.kinds import KINDS
from lacis.results import Result

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
REPORT = "report.html"
_RECORD, _EXACT = "result.json", "result.pb"


def save(result: Result[Any], folder: Path, report: bool) -> Path:
    """Write the result before any drawing, so that no error or interruption in that can lose it."""
    _refuse_taken(folder.expanduser(), [REPORT] * report)
    exact = wire.to_bytes(result.record)
    record = json.dumps({**description(result), "sha256": hashlib.sha256(exact).hexdigest()}, indent=2)
    folder = write(folder, {**csv_files(result.tables()), _EXACT: exact, _RECORD: f"{record}\n".encode()})
    if report:
        try:
            result.report(folder / REPORT)
        except Exception as error:
            logging.getLogger(__name__).warning("The result is saved in %s, but with no report: %r", folder, error)
    return folder


def description(result: Result[Any]) -> dict[str, Any]:
    return {"format": FORMAT, "lacis": result.release, "kind": result.kind, **result.figures()}


def read(folder: Path) -> tuple[str, str, bytes]:
    """Return a saved result's kind, the release that computed it, and its record as proto bytes."""
    folder = folder.expanduser()
    damaged = f"the result in {folder} is damaged"
    try:
        record = json.loads((folder / _RECORD).read_bytes())
        if record["format"] > FORMAT:
            raise InputError("folder", f"{folder} was saved in format {record['format']} by a newer lacis: upgrade")
        kind, release, digest = KINDS[record["kind"]].name, str(record["lacis"]), record["sha256"]
        exact = (folder / _EXACT).read_bytes()
    except OSError as error:
        raise InputError("folder", f"{folder} holds no whole result: {error.filename}: {error.strerror}") from None
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError):
        raise InputError("folder", f"{damaged}: {_RECORD} is not as lacis wrote it") from None
    if hashlib.sha256(exact).hexdigest() != digest:
        raise InputError("folder", f"{damaged}: {_EXACT} does not match its checksum")
    return kind, release, exact


def csv_files(tables: "Mapping[str, pd.DataFrame]") -> dict[str, bytes]:
    files = {}
    for name, table in tables.items():
        texts = {str(title): column.map(_as_text) for title, column in table.items() if column.dtype.kind == "O"}
        safe = table.assign(**texts)
        files[f"{name}.csv"] = safe.rename(columns=_as_text).to_csv(index=False, lineterminator="\n").encode()
    return files


def _as_text(cell: Any) -> Any:
    """Put an apostrophe before what a spreadsheet would run. A lone sign, such as an edge's label, is harmless."""
    runs = isinstance(cell, str) and len(cell) > 1 and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if runs else cell


def _refuse_taken(folder: Path, names: Iterable[str]) -> None:
    if taken := [name for name in names if os.path.lexists(folder / name)]:
        raise InputError("folder", f"{folder / taken[-1]} exists already, and lacis overwrites nothing")


def write_file(path: str | os.PathLike[str], text: str) -> Path:
    file = Path(path)
    return write(file.parent, {file.name: text.encode()}) / file.name


def write(folder: Path, files: Mapping[str, bytes]) -> Path:
    """Write all of the files or none, and replace nothing. In a folder that exists, the last one appears last."""
    folder, placed = folder.expanduser(), []
    _refuse_taken(folder, files)
    exists = os.path.isdir(folder)  # noqa: PTH112 (Path.is_dir raises where it may not look)
    draft = (folder if exists else folder.parent) / f".lacis-{uuid4().hex}"
    try:
        draft.mkdir(parents=True)
        for name, data in files.items():
            (draft / name).write_bytes(data)
        if exists:
            for name in files:
                (folder / name).touch(exist_ok=False)
                placed.append(folder / name)
                (draft / name).replace(folder / name)
            placed.clear()
        else:
            draft.rename(folder)
    except OSError as error:
        raise LacisError(f"cannot write to {folder}: {error.strerror}") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        for path in placed:
            path.unlink()
    return folder
