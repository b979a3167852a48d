"""A file's content, be it plain, gzipped or a workbook."""

import codecs
import gzip
import io
import re
import warnings
import zlib
from collections.abc import Callable
from pathlib import Path

from lacis.errors import InputError

_OTHER_FORMATS = {".bz2", ".json", ".ods", ".parquet", ".rda", ".rdata", ".rds", ".xls", ".xz", ".zip"}


def unzipped(path: str | Path) -> Path:
    """Return a path without its `.gz`."""
    path = Path(path)
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def read_bytes(path: Path, field: str) -> bytes:
    if (suffix := unzipped(path).suffix.lower()) in _OTHER_FORMATS:
        raise InputError(field, f"{path}: lacis does not read {suffix} files; save the table as CSV or xlsx")
    try:
        data = path.expanduser().read_bytes()
        return data if unzipped(path) == path else gzip.decompress(data)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(field, f"{path} is not a whole gzip file") from None
    except OSError as error:
        raise InputError(field, f"cannot read {path}: {error.strerror}") from None


def checked_text(data: bytes, path: Path, field: str) -> bytes:
    """Refuse what is not UTF-8. The text stays in bytes, which is how pandas parses it."""
    try:
        if not data.isascii():
            data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(field, f"{path}, line {line}: the text is not UTF-8; save it as CSV UTF-8") from None
    if b"\0" in data:
        raise InputError(field, f"{path}: the file is not UTF-8 text; save it as CSV UTF-8")
    data = data.removeprefix(codecs.BOM_UTF8)
    return re.sub(rb"\r+\n?", b"\n", data) if re.search(rb"\r[^\n]", data[: 2**16]) else data


def is_workbook(path: Path) -> bool:
    return unzipped(path).suffix.lower() in (".xlsx", ".xlsm")


def sheet_as_csv(
    data: bytes, path: Path, field: str, sheet: str | None, is_header: Callable[[list[str]], bool]
) -> bytes:
    """Return a sheet, row for row. Unless it is named, it is the only one with cells, or with a known header."""
    import pandas as pd

    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and other parts that hold no data
            sheets = pd.read_excel(
                io.BytesIO(data), None, header=None, dtype=object, na_filter=False, engine="openpyxl"
            )
    except Exception as error:  # the zip, XML and workbook layers each have errors of their own
        raise InputError(field, f"{path} cannot be read as an xlsx workbook: {error}") from None
    filled = [name for name, frame in sheets.items() if frame.size] or list(sheets)[:1]
    if sheet is not None:
        chosen = [name for name in sheets if name.casefold() == sheet.casefold()]
    else:
        tops = {name: sheets[name].head(12).to_numpy(str).tolist() for name in filled}
        chosen = [name for name in filled if any(map(is_header, tops[name]))] or filled
    if len(chosen) != 1:
        fix = "name one with --sheet" if field in ("graph", "series") else "save the one to read as a file of its own"
        raise InputError(field, f"{path} has the sheets {', '.join(map(repr, filled))}: {fix}")
    return sheets[chosen[0]].to_csv(header=False, index=False, lineterminator="\n").encode()
