"""A file's content, be it plain, gzipped or a workbook."""

import codecs
import gzip
import re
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


def table_text(
    data: bytes, path: Path, field: str, is_header: Callable[[list[str]], bool], sheet: str | None = None
) -> bytes:
    """Return the checked text of a table, be it in a text file or a workbook."""
    if is_workbook(path):
        from lacis.readers.workbooks import sheet_as_csv

        data = sheet_as_csv(data, path, field, sheet, is_header)
    elif sheet is not None:
        raise InputError("sheet", f"{path} is not a workbook")
    return checked_text(data, path, field)
