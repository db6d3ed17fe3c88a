"""The SymPy symbols that stand for expressions and values of a model."""

from typing import Any

import sympy  # type: ignore[import-untyped]

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.values.building import is_number
from wms_symbolic.data.values.representation import Opaque, Value
from wms_symbolic.language.trees.terms import Sort

NO_VALUE = "no value"  # which is the text of no mCRL2 term

_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{} "},
        "\\": r"\backslash{}",
        "^": r"\hat{}",
        "~": r"\sim{}",
        "\n": "\\ ",
        **{character: f"{{{character}}}" for character in ":@"},
    }
)


class Name(sympy.Symbol):  # type: ignore[misc]
    """Is the plain Symbol of its name in all but LaTeX, where SymPy would garble mCRL2 text."""

    __slots__ = ()

    def _latex(self, printer: object) -> str:
        return rf"\mathtt{{{self.name.translate(_LATEX)}}}"

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Name):
            return bool(self.name == other.name)
        return bool(sympy.Symbol(self.name) == other)

    def __hash__(self) -> int:
        return hash(sympy.Symbol(self.name))

    def _eval_subs(self, old: Any, new: Any) -> Any:
        return new if self == old else None


class ValueName(Name):
    """A value by its text, which need not be readable without its sort."""

    __slots__ = ()

    def _latex(self, printer: object) -> str:
        return r"\bot" if self.name == NO_VALUE else super()._latex(printer)


def constant(evaluator: Evaluator, value: Value | None, sort: Sort) -> Any:
    """A number as such, and any other value as a symbol."""
    if value is None:
        return ValueName(NO_VALUE)
    if is_number(sort) and not isinstance(value, Opaque):
        return sympy.Rational(value.numerator, value.denominator)
    return ValueName(evaluator.text(value, sort))
