"""Numbers and lists in sentences and tables: `counted(1200, "state")` is `1,200 states`."""

from collections.abc import Iterable, Sequence

_PLAIN_BITS = 2000  # `str` refuses an int of more digits than a setting that is at least 640
_EXACT_DIGITS = 18


def digits(number: int) -> str:
    """The number in full, however long."""
    if number.bit_length() < _PLAIN_BITS:
        return str(number)
    from decimal import Decimal

    return f"{Decimal(number):f}"


def readable(number: int) -> str:
    """With separators, or if it is very long rounded down to three digits."""
    text = digits(number)
    if len(text) <= _EXACT_DIGITS:
        return f"{number:,}"
    return f"{text[0]}.{text[1:3]}e{len(text) - 1}"


def counted(number: int, noun: str) -> str:
    return f"{readable(number)} {noun}{'' if number == 1 else 's'}"


def table(rows: Iterable[Sequence[object]]) -> list[str]:
    """Indented lines with aligned columns. A column whose last cell is an int is set right."""
    rows = list(rows)
    cells = [[readable(c) if isinstance(c, int) else str(c) for c in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    sides = [">" if isinstance(cell, int) else "<" for cell in rows[-1]]
    columns = [f"{side}{width}" for side, width in zip(sides, widths, strict=True)]
    return ["  ".join(["", *map(format, row, columns)]).rstrip() for row in cells]
