"""Millions of names without a Python object for each: as integers, or as bytes of one width."""

import io
import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

_BLOCK = 2**17  # small enough for the temporary arrays to stay in the cache
_LEAST_PART = 2**22  # bytes
_WIDEST = 64  # bytes; past this, Python strings take less memory


class _Part(io.BytesIO):
    """Some of the bytes, without a copy."""

    def __init__(self, data: bytes, begin: int, end: int) -> None:
        super().__init__(data)
        self.seek(begin)
        self._end = end

    def read(self, size: int | None = -1) -> bytes:
        left = self._end - self.tell()
        return super().read(left if size is None or size < 0 else min(size, left))

    read1 = read


def bare_integers(data: bytes, start: int, separator: str, width: int) -> pd.DataFrame | None:
    """Parse lines that hold nothing but plain numbers of up to 8 digits, as most large graphs do, or return None."""
    marks, done = f"{separator * (width - 1)}\n".encode(), 0
    table = np.empty((width, (len(data) - start + 1) // (2 * width)), np.int32)  # what is never filled takes no memory
    for begin, end in _cuts(data, start, 2 * _BLOCK):
        text = data[begin:end].rstrip(b"\r\n")
        text = (text.replace(b"\r\n", b"\n") if b"\r" in text else text) + b"\n" + b"0" * 7
        codes = np.frombuffer(text, np.uint8)
        stops = np.flatnonzero(codes - ord("0") > 9)
        digits, rows = np.diff(stops, prepend=-1) - 1, len(stops) // width
        if codes[stops].tobytes() != marks * rows or digits.min() < 1 or digits.max() > 8:
            return None
        words = np.ndarray(len(text) - 7, "<u8", text, strides=1)[stops - digits]
        if ((words.astype(np.uint8) == ord("0")) & (digits > 1)).any():
            return None
        words <<= (64 - 8 * digits).view(np.uint64)
        for size, mask in ((1, 0x0F0F0F0F0F0F0F0F), (2, 0x00FF00FF00FF00FF), (4, 0x0000FFFF0000FFFF)):
            words = (words & mask) * (1 + (10**size << 8 * size)) >> 8 * size  # joins neighbouring groups of digits
        table[:, done : done + rows] = words.reshape(rows, width).T
        done += rows
    return pd.DataFrame(dict(enumerate(table[:, :done])), copy=False) if done else None


def integers(data: bytes, start: int, columns: Collection[int], parse: Callable[..., Any]) -> pd.DataFrame | None:
    """Parse text from `start`, with these columns as integers. None if that would lose anything.

    pandas uses several cores only on a path, and holds 64 bits for each number, so it is given parts and chunks.
    """

    def part(span: tuple[int, int]) -> list[pd.DataFrame]:
        if not _integers_are_plain(data, *span):
            return []
        frames = []
        for frame in parse(_Part(data, *span), chunksize=_BLOCK):
            own = [frame[column].to_numpy() for column in columns]
            if not all(numbers.dtype == np.int64 and numbers.size and numbers.min() >= 0 for numbers in own):
                return []
            frames.append(frame.astype(dict.fromkeys(columns, np.int32)) if max(map(np.max, own)) < 2**31 else frame)
        return frames

    with ThreadPoolExecutor() as pool:
        parts = list(pool.map(part, _cuts(data, start, max(len(data) // min(os.cpu_count() or 1, 8), _LEAST_PART))))
    return pd.concat(chain(*parts), ignore_index=True) if parts and all(parts) else None


def _cuts(data: bytes, begin: int, size: int) -> Iterator[tuple[int, int]]:
    """Yield the bounds of runs of whole lines."""
    while begin < len(data):
        end = data.find(b"\n", begin + size) + 1 or len(data)
        yield begin, end
        begin = end


def _integers_are_plain(data: bytes, begin: int, end: int) -> bool:
    """Say whether no number in these lines starts with a sign or a spare 0, which an integer would lose."""
    if data.find(b"+", begin, end) >= 0 or re.match(rb"0\d", data[begin : begin + 2]):
        return False
    signed = data.find(b"-", begin, end) >= 0
    for codes in _blocks(memoryview(data)[begin:end]):
        zero, before = codes[1:-1] == ord("0"), codes[:-2]
        opens = before - ord(".") > ord("9") - ord(".")  # neither a digit nor a decimal point
        if (zero & opens & (codes[2:] - ord("0") < 10)).any() or (signed and (zero & (before == ord("-"))).any()):
            return False
    return True


def width_for(data: bytes, separator: str) -> int | None:
    """Return a width, in whole words, that is more than that of any unquoted cell, unless it is too great."""
    longest = 0
    for codes in _blocks(data):
        breaks = np.flatnonzero((codes == ord(separator)) | (codes == ord("\n")))
        longest = max(longest, int(np.diff(breaks, prepend=-1, append=len(codes)).max()) - 1)
    return longest // 8 * 8 + 8 if longest < _WIDEST else None


def categories(columns: Sequence[Any]) -> list[Any] | None:
    """Turn columns of bytes into categories that they share. None if a name was cut, or two have the same hash."""
    words = [np.ascontiguousarray(column).view(np.uint64).reshape(len(column), -1) for column in columns]
    hashes = np.zeros((len(columns), len(columns[0])), np.uint64)
    spans = [slice(start, start + _BLOCK // 8) for start in range(0, hashes.shape[1], _BLOCK // 8)]
    for hashed, names in zip(hashes, words, strict=True):
        for span in spans:
            for word in names[span].T:
                mixed = (hashed[span] ^ word) * np.uint64(0x9E3779B97F4A7C15)
                hashed[span] = mixed ^ (mixed >> np.uint64(32))
    numbers, distinct = pd.factorize(hashes.ravel(), size_hint=2**12)
    codes = numbers.reshape(hashes.shape)
    table, known = np.zeros((len(distinct), words[0].shape[1]), np.uint64), 0
    for own, names in zip(codes, words, strict=True):
        for span in spans:
            if (new := own[span] >= known).any():
                table[own[span][new]], known = names[span][new], own[span].max() + 1
            if not np.array_equal(table.take(own[span], axis=0), names[span]):
                return None
    if table.view(np.uint8)[:, -1].any():
        return None
    texts = pd.Index(list(map(bytes.decode, table.view(columns[0].dtype).ravel().tolist())), dtype="object")
    if (blank := np.flatnonzero(~table.any(axis=1))).size:
        codes[codes == blank[0]] = -1
    kind = pd.CategoricalDtype(texts)
    return [pd.Categorical.from_codes(own, dtype=kind, validate=False) for own in codes]


def _blocks(data: bytes | memoryview) -> Iterator[Any]:
    """Yield the bytes in blocks that overlap by the longest cell of interest."""
    codes = np.frombuffer(data, np.uint8)
    return (codes[start : start + _BLOCK + _WIDEST] for start in range(0, len(codes), _BLOCK))
