"""Phrases that several parts of lacis say."""

from collections.abc import Sequence

NO_WORKER = "no worker is alive"
START_A_WORKER = f"{NO_WORKER}: start one with `lacis worker`"


def waiting(noun: str, name: str) -> str:
    return f"{noun} {name} is waiting, because {START_A_WORKER}."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(items: Sequence[str], most: int = 8) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")
