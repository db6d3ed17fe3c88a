"""The exit codes."""

from collections.abc import Iterable

DONE = 0
FAILS = 1
BAD_INPUT = 2
LIMIT = 3
INTERNAL_ERROR = 70
INTERRUPTED = 130
BROKEN_PIPE = 141


def worst(codes: Iterable[int]) -> int:
    """The code of a run that has several answers."""
    return max(codes, key=(DONE, FAILS, LIMIT, BAD_INPUT).index)
