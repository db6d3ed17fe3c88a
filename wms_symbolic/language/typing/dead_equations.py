"""Leaves out the equations that apply to no value in mCRL2, with a warning.

mCRL2 evaluates a call's arguments, but not an equation's patterns. So a pattern matches only if it
is written as a value is held: `0`, `[x]` and `pair(x, 1)` are, but `-1`, `n + 1` and `{1}` are not.
"""

import math
from collections.abc import Iterator, Sequence

from wms_symbolic.errors import Position
from wms_symbolic.language.syntax.diagnostics import Errors, quoted
from wms_symbolic.language.trees.printing import sort_text, term_text
from wms_symbolic.language.trees.terms import (
    REAL,
    TRUE,
    Apply,
    Arrow,
    Builtin,
    Container,
    DataSpecification,
    Equation,
    Literal,
    Named,
    Sort,
    Symbol,
    Term,
    Variable,
)
from wms_symbolic.language.trees.traversal import free_variables, spine
from wms_symbolic.language.trees.upcasts import hides_in_conversion


def applicable(data: DataSpecification, errors: Errors) -> tuple[DataSpecification, list[Equation]]:
    """`data` without those equations, and the ones of them that `written_calls` can still use."""
    patterns = _Patterns(data)
    kept, written = [], []
    for equation in data.equations:
        flawed = list(patterns.flawed_arguments(equation.left))
        if not flawed:
            kept.append(equation)
        elif not _is_lemma(flawed[0][0]):
            _warn(errors, equation.left.at, *flawed[0])
            if all(free_variables(part) and not _is_lemma(part) for part, _ in flawed):
                written.append(equation)
    is_whole = len(kept) == len(data.equations)
    return data if is_whole else data._replace(equations=tuple(kept)), written


def _is_lemma(pattern: Term) -> bool:
    """`f(if(c, x, y))` and `f(g(x))` are meant for mCRL2's tools that simplify a process."""
    is_call = isinstance(pattern, Apply) or (
        isinstance(pattern, Builtin) and pattern.operator == "if"
    )
    return is_call and bool(free_variables(pattern))


def _warn(errors: Errors, at: Position, pattern: Term, sort: Sort) -> None:
    text = quoted(term_text(pattern))
    reason = f"{text} is not made of constructors"
    if isinstance(pattern, Variable | Literal):
        reason = f"{text} has to be converted to {sort_text(sort)}"
    message = f"this equation never applies to a value, as in mCRL2: {reason}"
    hint = f"put a variable of sort {sort_text(sort)} there, and test it in a condition"
    errors.warn(message, at, hint)


class _Patterns:
    def __init__(self, data: DataSpecification) -> None:
        self._data = data
        self._constructors = {c.symbol for listed in data.constructors.values() for c in listed}
        # With how few arguments each map has an equation, and those that always reduce.
        self._defined: dict[Term, float] = {}
        self._constants: set[Term] = set()
        for condition, left, _ in data.equations:
            head, arguments = spine(left)
            if isinstance(head, Symbol):
                self._defined[head] = min(len(arguments), self._defined.get(head, math.inf))
                if not arguments and condition == TRUE:
                    self._constants.add(head)

    def flawed_arguments(self, call: Term) -> Iterator[tuple[Term, Sort]]:
        """The patterns within a call that match no value, each with the sort of its place."""
        if isinstance(call, Builtin):
            yield from self._flawed(call.arguments, [part.sort for part in call.arguments])
        while isinstance(call, Apply) and isinstance(call.head.sort, Arrow):
            yield from self._flawed(call.arguments, call.head.sort.domain)
            call = call.head

    def _flawed(
        self, patterns: Sequence[Term], sorts: Sequence[Sort]
    ) -> Iterator[tuple[Term, Sort]]:
        for pattern, sort in zip(patterns, sorts, strict=True):
            match pattern, sort:
                case Variable(), _:
                    if hides_in_conversion(pattern.sort, sort):
                        yield pattern, sort
                case Literal(value), _:
                    if value < 0 or (value == 0 and sort == REAL):
                        yield pattern, sort
                case Builtin("list", elements), Container(_, element):
                    yield from self._flawed(elements, [element] * len(elements))
                case Builtin("|>", parts), Container(_, element):
                    yield from self._flawed(parts, (element, sort))
                case Builtin("set" | "bag", ()), _:
                    pass
                case Symbol() | Apply(), _ if self._may_remain(pattern):
                    yield from self.flawed_arguments(pattern)
                case _:
                    yield pattern, sort

    def _may_remain(self, call: Term) -> bool:
        """Whether a value can be this call: a constructor's, or one that no equation reduces."""
        head, arguments = spine(call)
        if not isinstance(head, Symbol) or head in self._constants:
            return False
        if head in self._constructors or self._defined.get(head, math.inf) > len(arguments):
            return True
        sort = call.sort
        is_abstract = isinstance(sort, Named) and self._data.constructors.get(sort.name) == ()
        return is_abstract or isinstance(sort, Arrow)
