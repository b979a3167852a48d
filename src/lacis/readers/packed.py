"""Millions of names without a Python object for each: as integers, or as bytes of one width."""

import io
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

_BLOCK = 2**17  # small enough for the temporary arrays to stay in the cache
_PIECE = 2**21
_WIDEST = 64  # bytes; past this, Python strings take less memory


def integers(
    data: bytes, start: int, columns: Collection[int], parse: Callable[[io.BytesIO], pd.DataFrame]
) -> pd.DataFrame | None:
    """Parse text from `start`, with these columns as integers. None if that would lose anything.

    pandas uses several cores only on a path, and holds 64 bits for each number, so it is given pieces.
    """
    cuts = [start]
    while cuts[-1] < len(data):
        cuts.append(data.find(b"\n", cuts[-1] + _PIECE) + 1 or len(data))

    def piece(begin: int, end: int) -> pd.DataFrame | None:
        if not _integers_are_plain(text := data[begin:end]):
            return None
        frame = parse(io.BytesIO(text))
        own = [frame[column].to_numpy() for column in columns]
        if not all(numbers.dtype == np.int64 and numbers.size and numbers.min() >= 0 for numbers in own):
            return None
        return frame.astype(dict.fromkeys(columns, np.int32)) if max(map(np.max, own)) < 2**31 else frame

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        frames = list(pool.map(piece, cuts, cuts[1:]))
    whole = [frame for frame in frames if frame is not None]
    return pd.concat(whole, ignore_index=True) if whole and len(whole) == len(frames) else None


def _integers_are_plain(data: bytes) -> bool:
    """Say whether no number in the text starts with a sign or a spare 0, which an integer would lose."""
    if b"+" in data or (data[:1] == b"0" and data[1:2].isdigit()):
        return False
    signed = b"-" in data
    for codes in _blocks(data):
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
    numbers, distinct = pd.factorize(hashes.ravel(), size_hint=2**16)
    codes = numbers.reshape(hashes.shape)
    table, known = np.zeros((len(distinct), words[0].shape[1]), np.uint64), 0
    for own, names in zip(codes, words, strict=True):
        for span in spans:
            new = own[span] >= known
            table[own[span][new]], known = names[span][new], max(known, own[span].max() + 1)
            if not np.array_equal(table.take(own[span], axis=0), names[span]):
                return None
    if table.view(np.uint8)[:, -1].any():
        return None
    texts = pd.Index(list(map(bytes.decode, table.view(columns[0].dtype).ravel().tolist())), dtype="object")
    if (blank := np.flatnonzero(~table.any(axis=1))).size:
        codes[codes == blank[0]] = -1
    kind = pd.CategoricalDtype(texts)
    return [pd.Categorical.from_codes(own, dtype=kind, validate=False) for own in codes]


def _blocks(data: bytes) -> Iterator[Any]:
    """Yield the bytes in blocks that overlap by the longest cell of interest."""
    codes = np.frombuffer(data, np.uint8)
    return (codes[start : start + _BLOCK + _WIDEST] for start in range(0, len(codes), _BLOCK))
