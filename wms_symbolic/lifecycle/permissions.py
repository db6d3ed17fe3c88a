"""Reads a table of permitted changes: lines such as `Waiting -> Running, Killed`."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeAlias

from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import InputError, Position, Source
from wms_symbolic.language.reading import read_term
from wms_symbolic.language.syntax.diagnostics import Errors, listed, quoted
from wms_symbolic.language.trees.terms import Sort
from wms_symbolic.network.network import Network

NO_VALUE = "-"
MOST_CHANGES = 1_000_000

Permission: TypeAlias = tuple[Value | None, Value | None]
_Span: TypeAlias = tuple[int, int]

_LINE = re.compile(r"^[^%\n]*", re.MULTILINE)
_MARK = re.compile(r"->|[,()\[\]{}]")
_FORM = "a line is `OLD -> NEW, NEW`, where `-` stands for no value; `%` starts a comment"


def read_permissions(
    source: Source, network: Network, sort: Sort, points: Sequence[str] = ()
) -> list[Permission]:
    """The changes in the order written. A value may always stay, so `a -> a` is left out.

    With `points`, the values are an agent's control points, which the table gives by name.
    """
    known: dict[str, Value | None] = {name: n for n, name in enumerate(points)} or {NO_VALUE: None}
    value, errors = partial(_value, source, network, None if points else sort, known), Errors()
    found: dict[Permission, None] = {}
    for line in _LINE.finditer(source.text):
        if not line.group().strip():
            continue
        try:
            olds, news = ([value(span) for span in side] for side in _sides(source, line))
        except InputError as error:
            errors.add(error)
            continue
        if len(found) + len(olds) * len(news) > MOST_CHANGES:
            message = f"the table has more than {MOST_CHANGES:,} changes"
            raise InputError(message, Position(source, line.start()))
        found.update({(old, new): None for old in olds for new in news if old != new})
    errors.check()
    return list(found)


def _sides(source: Source, line: re.Match[str]) -> list[list[_Span]]:
    """The values before and after the arrow. There may be none after it."""
    sides: list[list[_Span]] = [[]]
    start = line.start()
    for mark in _separators(source, line):
        sides[-1].append((start, mark.start()))
        start = mark.end()
        if mark.group() == "->":
            if len(sides) == 2:
                raise InputError("a line has only one `->`", Position(source, mark.start()), _FORM)
            sides.append([])
    if len(sides) == 1:
        end = Position(source, line.start() + len(line.group().rstrip()))
        raise InputError("expected `->` in this line", end, _FORM)
    if sides[1] or source.text[start : line.end()].strip():
        sides[1].append((start, line.end()))
    return sides


def _separators(source: Source, line: re.Match[str]) -> Iterator[re.Match[str]]:
    """The commas and arrows outside brackets."""
    opened: list[int] = []
    for mark in _MARK.finditer(source.text, line.start(), line.end()):
        if mark.group() in "([{":
            opened.append(mark.start())
        elif mark.group() in ")]}":
            del opened[-1:]
        elif not opened:
            yield mark
    if opened:
        raise InputError("this bracket is not closed on its line", Position(source, opened[0]))


def _value(
    source: Source, network: Network, sort: Sort | None, known: dict[str, Value | None], span: _Span
) -> Value | None:
    """Each distinct text is read once, and then `known`. Without a sort, only those are."""
    start, end = span
    written = source.text[start:end]
    text, start = written.strip(), end - len(written.lstrip())
    if not text:
        raise InputError("expected a value here", Position(source, start), _FORM)
    if text not in known:
        if sort is None:
            message = f"the agent has no control point {quoted(text)}"
            raise InputError(message, Position(source, start), f"choose from {listed(known)}")
        piece = Source(source.name, text)
        try:
            term = read_term(piece, network.specification, {}, sort, printed=True)
            known[text] = network.evaluator.value(term)
        except InputError as error:
            offset = error.at.offset if error.at and error.at.source == piece else 0
            raise InputError(error.message, Position(source, start + offset), error.hint) from None
    return known[text]
