"""The uses of a job's seed. Each has random streams of its own."""

from enum import IntEnum


class Stream(IntEnum):
    START = 0
    MOVE = 1
    FOLDS = 2
    FOLD_START = 3
    REPLICATE = 4
