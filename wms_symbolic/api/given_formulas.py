"""Formulas as users give them: in a file, or as text."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from wms_symbolic.errors import Source
from wms_symbolic.language.reading import read_source


class Formula(NamedTuple):
    """The text of a formula, the name by which results call it, and its file if it has one."""

    name: str
    source: Source
    file: str | None = None

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Formula:
        return cls(file_title(path), read_source(path), os.fspath(path))

    @classmethod
    def from_text(cls, text: str) -> Formula:
        return cls(text_title(text), Source("<formula>", text))


FormulaLike: TypeAlias = str | os.PathLike[str] | Formula


def as_formula(given: FormulaLike) -> Formula:
    """A string is a path if it is one line that ends in `.mcf`, and otherwise a formula's text."""
    if isinstance(given, Formula):
        return given
    if isinstance(given, str) and ("\n" in given or not given.endswith(".mcf")):
        return Formula.from_text(given)
    return Formula.from_file(given)


def distinct(names: Iterable[str], key: Callable[[str], str] = str) -> list[str]:
    """A name that is taken gets its number: `a, b, a` become `a, b, a-3`."""
    taken: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        while key(name) in taken:
            name += f"-{number}"
        taken[key(name)] = name
    return list(taken.values())


def file_title(path: str | os.PathLike[str]) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def text_title(text: str) -> str:
    return " ".join(text.split())
