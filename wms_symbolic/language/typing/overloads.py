"""Chooses among the maps, actions or processes of one name, as mCRL2 does.

With `f: Pos -> Nat; f: Pos -> Int`, the action `a: Int` tells which `f` is meant in `a(f(1))`. But
an operand is read on its own, so that `a(-f(1))` and `a(g(f(1)))` are ambiguous. The sort that is
needed reaches only the *surface* of a term: the term, and from there on the elements of an
enumeration, the body of a lambda or a `whr`, and the function of a call.
"""

from collections.abc import Iterable, Sequence

from wms_symbolic.errors import InputError, Position
from wms_symbolic.language.syntax.diagnostics import (
    Ambiguity,
    AmbiguousCall,
    Mismatch,
    counted,
    quoted,
)
from wms_symbolic.language.syntax.untyped import Syntax
from wms_symbolic.language.trees.printing import product_text, sort_text
from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.language.trees.terms import (
    Apply,
    Arrow,
    Builtin,
    Literal,
    Sort,
    Symbol,
    Term,
    Variable,
)
from wms_symbolic.language.trees.upcasts import ANY, agrees, element_of, fits, rank, widens
from wms_symbolic.language.typing.readings import Readings

_LISTED = 6  # declarations in one hint
_ENUMERATIONS = ("list", "set", "bag")


def is_operand(node: Syntax, outer: Syntax) -> bool:
    """Whether `node`, a part of `outer`, is read without regard to the sort that is needed."""
    kind, _, text, parts = outer
    if kind == "operation":
        return text not in _ENUMERATIONS
    return text == "{" if kind == "binder" else node is not parts[0]


def insists(outer: Syntax) -> bool:
    """Whether an operand of `outer` that does not fit is read again, for the needed sort."""
    kind, _, text, parts = outer
    return parts[0][0] != "name" if kind == "apply" else text in (".", "update")


def undoes_an_upcast(call: Term, earlier: Term) -> bool:
    """A second reading of an operand finds its arguments upcast as the first one needed them."""
    match call, earlier:
        case Apply(Symbol(_, Arrow(domain))), Apply(Symbol(_, Arrow(upcast))):
            return not all(map(widens, upcast, domain))
    return False


def shows_overload(checker: Readings, node: Syntax) -> bool:
    """Whether the surface of `node` has a call of an overloaded name."""
    pending = [node] if checker.overloaded else []
    while pending:
        kind, _, text, parts = pending.pop()
        if kind == "apply" and parts[0][0] == "name":
            if parts[0][2] in checker.overloaded:
                return True
        elif kind in ("apply", "where"):
            pending.append(parts[0])
        elif kind == "binder" and text == "lambda":
            pending.append(parts[-1])
        elif kind == "operation" and text in _ENUMERATIONS:
            pending += parts
    return False


def choose_value(checker: Readings, node: Syntax, symbols: Sequence[Symbol], hint: Sort) -> Symbol:
    """For a name without arguments; a constant goes before a function."""
    suitable = [symbol for symbol in symbols if fits(symbol.sort, hint)] or symbols
    for symbol in suitable:
        if len(suitable) == 1 or not isinstance(symbol.sort, Arrow):
            return symbol
    declared = _declared(sort_text(symbol.sort) for symbol in symbols) if symbols else None
    if hint is not ANY and suitable is symbols:
        raise Mismatch(f"no {quoted(node[2])} is {sort_text(hint)}", checker.at(node), declared)
    raise Ambiguity(f"nothing tells which {quoted(node[2])} is meant", checker.at(node), declared)


def choose_function(
    checker: Readings, node: Syntax, symbols: Sequence[Symbol], hint: Sort
) -> Apply:
    """The function that takes the arguments and gives `hint`, if need be with upcasts."""
    head, *nodes = node[3]
    name, at = head[2], checker.at(node)
    arrows = [(s, s.sort) for s in symbols if isinstance(s.sort, Arrow)]
    arrows = [(symbol, arrow) for symbol, arrow in arrows if len(arrow.domain) == len(nodes)]
    if len(arrows) == 1:
        symbol, arrow = arrows[0]
        return Apply(symbol, checker.arguments(nodes, arrow.domain, name), arrow.codomain, at)
    first = checker.first_readings(nodes)
    calls: list[tuple[Arrow, Apply]] = []
    for symbol, arrow in arrows:
        if (arguments := _matching(checker, nodes, first, arrow.domain)) is not None:
            calls.append((arrow, Apply(symbol, arguments, arrow.codomain, at)))
    if not calls:
        for argument in nodes:
            checker.again(argument, ANY)  # an ambiguous argument is the better explanation
        declared = _declared(sort_text(symbol.sort) for symbol in symbols)
        raise Mismatch(f"no {quoted(name)} takes {_given(first)}", at, declared)
    given = [term.sort if term else ANY for term in first]
    best = _best([arrow for arrow, _ in calls], given, hint)
    if len(best) > 1 and not checker.takes_any_overload:
        message = f"nothing tells which {quoted(name)} is meant"
        declared = _declared(sort_text(arrow) for arrow in best)
        raise AmbiguousCall(message, at, f"{declared}; give them different names")
    return next(call for arrow, call in calls if arrow is best[0])


def _best(arrows: list[Arrow], given: Sequence[Sort], needed: Sort) -> list[Arrow]:
    """Those that need no upcast; or else the first declared, with any that it cannot be told from.

    An upcast of the arguments goes before one of the result.
    """
    exact = [arrow for arrow in arrows if agrees(arrow.codomain, needed)]
    if found := [arrow for arrow in exact if all(map(agrees, given, arrow.domain))]:
        return found
    fitting = [arrow for arrow in arrows if fits(arrow.codomain, needed)]
    if isinstance(needed, Arrow):
        exact = [arrow for arrow in arrows if widens(needed, arrow.codomain)]
    for group in exact, fitting:
        if found := [arrow for arrow in group if all(map(widens, given, arrow.domain))]:
            break
    first = (found or exact or fitting or arrows)[0]
    alike = [a for a in arrows if a.domain == first.domain and agrees(a.codomain, needed)]
    return alike or [first]


def choose_signature(
    checker: Readings,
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
    declared = _declared(product_text(s.sorts) for s in signatures)
    if not suitable:
        counts = sorted({len(signature.sorts) for signature in signatures})
        takes = " or ".join([*map(str, counts[:-1]), counted(counts[-1], "argument")])
        hint = declared if counts != [0] else None
        raise InputError(f"{quoted(name)} takes {takes}, not {len(nodes)}", at, hint)
    checker.start()
    first = checker.first_readings(nodes)
    matches = []
    leaves = [None if node[3] else term for node, term in zip(nodes, first, strict=True)]
    for signature in suitable:
        if (arguments := _matching(checker, nodes, leaves, signature.sorts)) is not None:
            matches.append((signature, arguments))
    if not matches:
        raise InputError(f"no {quoted(name)} takes {_given(first)}", at, declared)
    if len(matches) > 1:
        matches = [match for match in matches if _as_mcrl2_upcasts(*match)] or matches
    if widest:
        tops = [m for m in matches if all(all(map(fits, s.sorts, m[0].sorts)) for s, _ in matches)]
        matches = tops or matches
    if len(matches) > 1:
        declared = _declared(product_text(signature.sorts) for signature, _ in matches)
        hint = f"{declared}; give them different names"
        raise InputError(f"more than one {quoted(name)} takes {_given(first)}", at, hint)
    return matches[0]


def _matching(
    checker: Readings, nodes: Sequence[Syntax], first: Sequence[Term | None], sorts: Sequence[Sort]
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


def _as_mcrl2_upcasts(signature: Signature, arguments: Sequence[Term]) -> bool:
    """It upcasts neither the elements of a variable, nor what is taken from one or its results."""
    for term, sort in zip(arguments, signature.sorts, strict=True):
        match term:
            case Apply(Variable()) | Builtin(
                "head" | "rhead" | "." | "pick", (Variable() | Symbol(), *_)
            ):
                if rank(sort) is not None and term.sort != sort:
                    return False
        if not agrees(element_of(term.sort), element_of(sort)):
            return False
    return True


def _given(readings: Sequence[Term | None]) -> str:
    return product_text(term.sort if term else ANY for term in readings)


def _declared(sorts: Iterable[str]) -> str:
    listed = list(sorts)
    return "declared: " + "; ".join(listed[:_LISTED]) + ("; ..." if listed[_LISTED:] else "")
