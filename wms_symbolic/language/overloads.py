"""Chooses among the maps, actions or processes of one name, as mCRL2 does."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from wms_symbolic.errors import InputError, Position
from wms_symbolic.language.diagnostics import Ambiguity, Mismatch, counted, quoted
from wms_symbolic.language.printing import product_text, sort_text
from wms_symbolic.language.processes import Signature
from wms_symbolic.language.sorts import ANY, agrees, element_of, fits, join
from wms_symbolic.language.syntax import Syntax
from wms_symbolic.language.terms import Apply, Arrow, Literal, Sort, Symbol, Term, Variable

if TYPE_CHECKING:
    from wms_symbolic.language.checker import Checker

_LISTED = 6


def choose_value(checker: Checker, node: Syntax, symbols: Sequence[Symbol], hint: Sort) -> Symbol:
    """For a name without arguments; a constant goes before a function."""
    suitable = [symbol for symbol in symbols if fits(symbol.sort, hint)] or symbols
    for symbol in suitable:
        if len(suitable) == 1 or not isinstance(symbol.sort, Arrow):
            return symbol
    declared = _declared(sort_text(symbol.sort) for symbol in symbols)
    if hint is not ANY and suitable is symbols:
        raise Mismatch(f"no {quoted(node[2])} is {sort_text(hint)}", checker.at(node), declared)
    raise Ambiguity(f"nothing tells which {quoted(node[2])} is meant", checker.at(node), declared)


def choose_function(checker: Checker, node: Syntax, symbols: Sequence[Symbol], hint: Sort) -> Apply:
    """Prefers a function that needs no upcast of its arguments, and then the first declared.

    For an outermost term, a result that needs no upcast counts for more than either.
    """
    head, *nodes = node[3]
    name, at = head[2], checker.at(node)
    arrows = [(s, s.sort) for s in symbols if isinstance(s.sort, Arrow)]
    arrows = [(symbol, arrow) for symbol, arrow in arrows if len(arrow.domain) == len(nodes)]
    if len(arrows) == 1:
        symbol, arrow = arrows[0]
        return Apply(symbol, checker.arguments(nodes, arrow.domain, name), arrow.codomain, at)
    first = _first_readings(checker, nodes)
    calls: list[Apply] = []
    exact: list[Apply] = []
    for symbol, arrow in arrows:
        if (arguments := _matching(checker, nodes, first, arrow.domain)) is not None:
            calls.append(Apply(symbol, arguments, arrow.codomain, at))
            pairs = zip(first, arrow.domain, strict=True)
            if all(term is None or agrees(term.sort, sort) for term, sort in pairs):
                exact.append(calls[-1])
    if not calls:
        for argument in nodes:
            checker.again(argument, ANY)  # an ambiguous argument is the better explanation
        declared = _declared(sort_text(symbol.sort) for symbol in symbols)
        raise Mismatch(f"no {quoted(name)} takes {_given(first)}", at, declared)
    calls = [call for call in calls if fits(call.sort, hint)] or calls
    if node is checker.root:
        calls = [call for call in calls if agrees(call.sort, hint)] or calls
    exact = [call for call in calls if any(call is other for other in exact)]
    if len(exact) > 1:
        exact = [call for call in exact if agrees(call.sort, hint)] or exact[:1]
    if len(exact) > 1 or (not exact and any(not join(c.sort, calls[0].sort) for c in calls)):
        declared = _declared(sort_text(call.head.sort) for call in exact or calls)
        raise Ambiguity(f"nothing tells which {quoted(name)} is meant", at, declared)
    return (exact or calls)[0]


def choose_signature(
    checker: Checker,
    signatures: Sequence[Signature],
    nodes: Sequence[Syntax],
    at: Position,
    widest: bool = False,
) -> tuple[Signature, tuple[Term, ...]]:
    """The one action or process that can take the arguments, with or without upcasts.

    A printed label does not show its sorts. `widest` then takes the signature to which all other
    matches can be upcast: a model cannot name the others without being ambiguous itself.
    """
    name = signatures[0].name
    suitable = [signature for signature in signatures if len(signature.sorts) == len(nodes)]
    if len(suitable) == 1:
        return suitable[0], checker.arguments(nodes, suitable[0].sorts, name, outermost=True)
    declared = _declared(product_text(s.sorts) or "no arguments" for s in signatures)
    if not suitable:
        counts = sorted({len(signature.sorts) for signature in signatures})
        takes = " or ".join([*map(str, counts[:-1]), counted(counts[-1], "argument")])
        hint = declared if counts != [0] else None
        raise InputError(f"{quoted(name)} takes {takes}, not {len(nodes)}", at, hint)
    checker.start()
    first = _first_readings(checker, nodes)
    matches = []
    for signature in suitable:
        if (arguments := _matching(checker, nodes, first, signature.sorts)) is not None:
            matches.append((signature, arguments))
    if not matches:
        raise InputError(f"no {quoted(name)} takes {_given(first)}", at, declared)
    if len(matches) > 1:
        matches = [match for match in matches if _same_elements(*match)] or matches
    if widest:
        tops = [m for m in matches if all(_below(other, m[0]) for other, _ in matches)]
        matches = tops or matches
    if len(matches) > 1:
        declared = _declared(product_text(signature.sorts) for signature, _ in matches)
        hint = f"{declared}; give them different names"
        raise InputError(f"more than one {quoted(name)} takes {_given(first)}", at, hint)
    return matches[0]


def _first_readings(checker: Checker, nodes: Sequence[Syntax]) -> list[Term | None]:
    readings: list[Term | None] = []
    for node in nodes:
        try:
            readings.append(checker.again(node, ANY) if node[3] else checker.infer(node, ANY))
        except Ambiguity:
            readings.append(None)
    return readings


def _matching(
    checker: Checker, nodes: Sequence[Syntax], first: Sequence[Term | None], sorts: Sequence[Sort]
) -> tuple[Term, ...] | None:
    arguments = []
    for node, reading, sort in zip(nodes, first, sorts, strict=True):
        if isinstance(reading, Variable | Literal) and not fits(reading.sort, sort):
            return None
        term = checker.fitting(node, reading, sort)
        if term is None:
            return None
        arguments.append(term)
    return tuple(arguments)


def _same_elements(signature: Signature, arguments: Sequence[Term]) -> bool:
    pairs = zip(arguments, signature.sorts, strict=True)
    return all(agrees(element_of(term.sort), element_of(sort)) for term, sort in pairs)


def _below(first: Signature, second: Signature) -> bool:
    return all(map(fits, first.sorts, second.sorts))


def _given(readings: Sequence[Term | None]) -> str:
    return product_text(term.sort if term else ANY for term in readings)


def _declared(sorts: Iterable[str]) -> str:
    listed = list(sorts)
    return "declared: " + "; ".join(listed[:_LISTED]) + ("; ..." if listed[_LISTED:] else "")
