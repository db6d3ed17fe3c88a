"""Formulas as users give them: in a file or as text, and each of some kind.

as_formula("live.ltl").kind, invariant("Store.status != Lost").kind  # "ltl", "invariant"
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from wms_symbolic.errors import InputError, Source
from wms_symbolic.language.reading import read_source

FormulaKind: TypeAlias = Literal["mu-calculus", "ltl", "invariant"]

_SOURCE_NAMES = {"mu-calculus": "<formula>", "ltl": "<ltl>", "invariant": "<invariant>"}


class Formula(NamedTuple):
    """The text of a formula, the name by which results call it, its file if any, and its kind.

    One that is not `is_read` only names its file.
    """

    name: str
    source: Source
    file: str | None = None
    kind: FormulaKind = "mu-calculus"
    is_read: bool = True

    @classmethod
    def in_file(cls, path: str | os.PathLike[str]) -> Formula:
        """Not yet read. It is linear-time if the name ends in `.ltl`."""
        file = os.fspath(path)
        name = os.path.splitext(os.path.basename(file))[0]
        is_linear = file.lower().endswith(".ltl")
        return cls(name, Source(file, ""), file, "ltl" if is_linear else "mu-calculus", False)

    @classmethod
    def from_text(cls, text: str, kind: FormulaKind = "mu-calculus") -> Formula:
        return cls(" ".join(text.split()), Source(_SOURCE_NAMES[kind], text), None, kind)

    def read(self) -> Formula:
        """Raises InputError."""
        if self.is_read:
            return self
        return self._replace(source=read_source(self.source.name), is_read=True)


FormulaLike: TypeAlias = str | os.PathLike[str] | Formula


def ltl(formula: str | os.PathLike[str], name: str | None = None) -> Formula:
    """A linear-time formula, such as `fair weak; G F {finish}`, for `check` or `sweep`.

    It is text, or a file as for `check`. Results call it `name`, if that is given.
    """
    given = as_formula(formula)
    text = given.source.text
    linear = given._replace(kind="ltl") if given.file else Formula.from_text(text, "ltl")
    return linear._replace(name=name or linear.name)


def invariant(expression: str, name: str | None = None) -> Formula:
    """The property that an expression, as for `StateSet.where`, is true in every reachable state.

    Results call it `name`, by default its text.
    """
    if not isinstance(expression, str):
        raise InputError(f"expected an expression as a str, not a {type(expression).__name__}")
    formula = Formula.from_text(expression, "invariant")
    return formula._replace(name=name or formula.name)


def as_formula(given: FormulaLike) -> Formula:
    """A string is a path if it is one line that ends in `.mcf` or `.ltl`, and otherwise the text of
    a mu-calculus formula. A file is not yet read.
    """
    if isinstance(given, Formula):
        return given
    if isinstance(given, str) and not names_a_file(given):
        return Formula.from_text(given)
    if not isinstance(given, str | os.PathLike):
        hint = "give its text, a Path, ltl(...) or invariant(...); check_all takes several"
        raise InputError(f"a {type(given).__name__} is not a formula", hint=hint)
    return Formula.in_file(given)


def names_a_file(text: str) -> bool:
    return "\n" not in text and text.endswith((".mcf", ".ltl"))


def titles(formulas: Sequence[Formula]) -> list[str]:
    """Their names, but the path of a file that shares its name: `p.mcf, p.ltl, q`."""
    uses = Counter(formula.name for formula in formulas)
    return [f.file if f.file and uses[f.name] > 1 else f.name for f in formulas]


def distinct(names: Iterable[str], key: Callable[[str], str] = str) -> list[str]:
    """A name that is taken gets its number: `a, b, a` become `a, b, a-3`."""
    taken: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        while key(name) in taken:
            name += f"-{number}"
        taken[key(name)] = name
    return list(taken.values())
