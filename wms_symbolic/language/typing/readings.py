"""Reads a term again and again, at different sorts, until one fits its context.

Sorts flow up from the leaves, and a *hint* of what the context wants flows down: it settles empty
containers, lambdas and overloads. In `[] == l`, the `[]` is read again once `l` has told its sort.
Those readings are remembered per subterm and hint, so nesting never multiplies them.
"""

from collections.abc import Sequence
from typing import cast

from wms_symbolic.errors import Position, Source
from wms_symbolic.language.syntax.diagnostics import Ambiguity, Mismatch, counted, quoted
from wms_symbolic.language.syntax.untyped import Syntax
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.terms import REAL, Arrow, Container, Sort, Term
from wms_symbolic.language.trees.upcasts import (
    ANY,
    element_of,
    fits,
    is_open,
    is_settled,
    join,
    rank,
)


class Readings:
    """What the rules for operations and overloads ask of a type checker, which adds `infer`.

    `overloaded` are the names of the maps among which an operand must choose on its own.
    """

    takes_any_overload = False
    """For a term of which only the text matters, which is the same for every overload."""

    def __init__(self, source: Source, overloaded: set[str]) -> None:
        self.source = source
        self.overloaded = overloaded
        self._readings: dict[tuple[int, Sort], Term | Mismatch] = {}
        self._unhinted: dict[int, Term] = {}  # operands that show an overloaded call

    def infer(self, node: Syntax, hint: Sort) -> Term:
        """The term; its sort need not fit `hint`."""
        raise NotImplementedError

    def at(self, node: Syntax) -> Position:
        return Position(self.source, node[1])

    def start(self) -> None:
        """Comes before each outermost term, since readings are remembered by identity."""
        if self._readings or self._unhinted:
            self._readings, self._unhinted = {}, {}

    def whole(self, node: Syntax, sort: Sort, role: str = "") -> Term:
        """Checks an outermost term."""
        self.start()
        return self.check(node, sort, role)

    def check(self, node: Syntax, sort: Sort, role: str = "") -> Term:
        term = self.infer(node, sort)
        if term.sort is sort or fits(term.sort, sort):
            return term
        raise self.mismatch(node, term.sort, sort, role)

    def tentative(self, node: Syntax, hint: Sort) -> Term | None:
        try:
            return self.again(node, hint) if self._readings else self.infer(node, hint)
        except Ambiguity:
            return None

    def again(self, node: Syntax, hint: Sort) -> Term:
        """`infer`, remembered."""
        key = id(node), hint
        reading = self._readings.get(key)
        if reading is None:
            try:
                reading = self.infer(node, hint)
            except Mismatch as mismatch:
                reading = mismatch
            self._readings[key] = reading
        if isinstance(reading, Mismatch):
            raise reading.with_traceback(None)
        return reading

    def settle(self, node: Syntax, term: Term | None, sort: Sort, role: str = "") -> Term:
        """`term`, an earlier reading of `node`, if it is right for `sort`; otherwise a new one."""
        if term is not None and is_settled(term.sort, sort):
            return term
        try:
            reading = self.again(node, sort)
        except Mismatch:
            if term is None or is_open(term.sort) or not fits(term.sort, sort):
                raise
            return term
        if not fits(reading.sort, sort):
            raise self.mismatch(node, reading.sort, sort, role)
        return reading

    def fitting(self, node: Syntax, term: Term | None, sort: Sort) -> Term | None:
        try:
            return self.settle(node, term, sort)
        except Mismatch:
            return None

    def one_of(self, node: Syntax, sorts: Sequence[Sort]) -> Term:
        """The reading of an ambiguous `node` at the first of `sorts` for which it has one."""
        for sort in sorts:
            if term := self.fitting(node, None, sort):
                return term
        return self.again(node, ANY)

    def alike(self, nodes: Sequence[Syntax], hint: Sort, role: str) -> tuple[list[Term], Sort]:
        """Reads terms that must have one sort, and gives the least such sort."""
        readings = [self.tentative(node, hint) for node in nodes]
        sort: Sort = ANY
        uniform = True
        for node, term in zip(nodes, readings, strict=True):
            if term is None:
                uniform = False
            elif term.sort is not sort:
                uniform = uniform and term is readings[0] and term.sort is not ANY
                common = join(sort, term.sort)
                if common is None and not self.fitting(node, None, sort):
                    sorts = f"{sort_text(sort)} and {sort_text(term.sort)}"
                    message = f"{role} have different sorts: {sorts}"
                    raise Mismatch(message, self.at(node), conversion_hint(node, term.sort, sort))
                sort = common or sort
        if uniform and sort is not ANY:
            return cast(list[Term], readings), sort
        terms = []
        for node, term in zip(nodes, readings, strict=True):
            if term is None and rank(sort) is not None:
                term = self.one_of(node, (sort, REAL))
                sort = join(sort, term.sort) or sort
            terms.append(self.settle(node, term, sort))
        return terms, sort

    def mismatch(self, node: Syntax, found: Sort, needed: Sort, role: str = "") -> Mismatch:
        if role:
            message = f"{role} must be {sort_text(needed)}, not {sort_text(found)}"
        else:
            subject = quoted(node[2]) if node[0] in ("name", "literal") else "this"
            message = f"expected {sort_text(needed)}, but {subject} is {sort_text(found)}"
        return Mismatch(message, self.at(node), conversion_hint(node, found, needed))

    def first_readings(self, nodes: Sequence[Syntax]) -> list[Term | None]:
        readings: list[Term | None] = []
        for node in nodes:
            try:
                readings.append(self.again(node, ANY) if node[3] else self.infer(node, ANY))
            except Ambiguity:
                readings.append(None)
        return readings

    def arguments(
        self, nodes: Sequence[Syntax], sorts: Sequence[Sort], name: str, outermost: bool = False
    ) -> tuple[Term, ...]:
        terms: list[Term] = []
        for node, sort in zip(nodes, sorts, strict=True):
            if outermost:
                self.start()
            term = self.again(node, sort) if self._readings else self.infer(node, sort)
            if term.sort is not sort and not fits(term.sort, sort):
                role = f"argument {len(terms) + 1}" + (f" of {quoted(name)}" if name else "")
                raise self.mismatch(node, term.sort, sort, role)
            terms.append(term)
        return tuple(terms)


def conversion_hint(node: Syntax, found: Sort, needed: Sort) -> str | None:
    if rank(found) is not None and rank(needed) is not None and node[0] != "literal":
        conversion = f"{sort_text(found)}2{sort_text(needed)}"
        return f"use {conversion}(...) if the value is always a {sort_text(needed)}"
    if isinstance(needed, Container) and "Bag" in needed.kind and node[2:] == ("set", ()):
        return "the empty bag is written `{:}`"
    if isinstance(needed, Container) and needed.kind == "List" and fits(found, element_of(needed)):
        return "a list of one element is written `[x]`"
    if isinstance(found, Arrow) and not isinstance(needed, Arrow):
        return f"it is a function: give it {counted(len(found.domain), 'argument')}"
    return None
