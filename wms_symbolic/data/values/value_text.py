"""Prints values as mCRL2 does in a label, and terms that hold values."""

from collections import Counter
from collections.abc import Iterable

from wms_symbolic.data.values.building import applied, constant_value, function_body, is_number
from wms_symbolic.data.values.representation import (
    Bag,
    Complement,
    Comprehension,
    Function,
    Opaque,
    Value,
    ordered,
)
from wms_symbolic.data.values.sort_values import Sorts
from wms_symbolic.language.trees import printing
from wms_symbolic.language.trees.terms import (
    BOOL,
    TRUE,
    Apply,
    Arrow,
    Binder,
    Builtin,
    Container,
    Literal,
    Sort,
    Symbol,
    Term,
)
from wms_symbolic.language.trees.traversal import children, with_children
from wms_symbolic.language.trees.upcasts import domain_of, element_of

# `str` refuses numbers of more than a few thousand digits.
_PLAIN_BITS = 2000


def value_text(sorts: Sorts, value: Value, sort: Sort) -> str:
    kind = type(value)
    if kind is Opaque:
        return term_text(sorts, _application(value))
    if kind is Function:
        return term_text(sorts, _function_term(sorts, value, sort))
    if kind is Comprehension:
        return _comprehension_text(sorts, value.function, sort)
    if kind is bool:
        return "true" if value else "false"
    if isinstance(sort, Container):
        if kind is tuple:
            return f"[{_listed(sorts, value, sort.element)}]"
        if kind is frozenset:
            return f"{{{_listed(sorts, ordered(value), sort.element)}}}"
        if kind is Complement:
            others = [e for e in sorts.values(sort.element) if e not in value]
            return f"!{{{_listed(sorts, ordered(others), sort.element)}}}"
        entries = [
            f"{value_text(sorts, e, sort.element)}: {value.count(e)}" for e in ordered(value)
        ]
        return f"{{{', '.join(entries) or ':'}}}"
    if is_number(sort):
        if kind is int:
            return _digits(value)
        return f"{_digits(value.numerator)} / {_digits(value.denominator)}"
    index, *fields = (value,) if kind is int else value
    symbol = sorts.constructors(sort)[index].symbol
    if not fields:
        return symbol.name
    pairs = zip(fields, domain_of(symbol.sort), strict=True)
    return f"{symbol.name}({', '.join([value_text(sorts, f, s) for f, s in pairs])})"


def term_text(sorts: Sorts, term: Term) -> str:
    """Prints a term that may hold constants and the package's own builtins."""
    return printing.term_text(_spelled(sorts, term))


def _digits(number: int) -> str:
    if number.bit_length() <= _PLAIN_BITS:
        return str(number)
    from decimal import Decimal

    return str(Decimal(number))


def _listed(sorts: Sorts, values: Iterable[Value], sort: Sort) -> str:
    return ", ".join([value_text(sorts, value, sort) for value in values])


def _application(made: Opaque) -> Term:
    term: Term = made.symbol
    values = made.arguments
    while values:
        domain = domain_of(term.sort)
        term, values = applied(term, list(map(Literal, values, domain))), values[len(domain) :]
    return term


def _function_term(sorts: Sorts, function: Function, sort: Sort) -> Term:
    assert isinstance(sort, Arrow)
    code = function.code
    if len(sort.domain) > 1 and function.table:
        # mCRL2 has no update for several arguments.
        return Binder("lambda", code.term.variables, function_body(function), sort)
    term: Term = Symbol(code.name, sort) if code.name else code.term
    if code.made:
        term = _application(code.made)
    table: dict[Value, Value] = function.table
    if table and type(code.term.body) is Literal and sorts.is_small_domain(sort.domain):
        # The commonest value makes for the fewest updates.
        table = {key: table[key] for key in sorts.values(sort.domain[0])}
        usual = Counter(table.values()).most_common(1)[0][0]
        term = Binder("lambda", code.term.variables, Literal(usual, sort.codomain), sort)
        table = {key: value for key, value in table.items() if value != usual}
    for key in reversed(ordered(table)):
        update = (term, Literal(key, sort.domain[0]), Literal(table[key], sort.codomain))
        term = Builtin("update", update, sort)
    return term


def _comprehension_text(sorts: Sorts, function: Function, sort: Sort) -> str:
    code = function.code.term
    if code.body == TRUE:
        return f"!{{{_listed(sorts, ordered(function.table), element_of(sort))}}}"
    return term_text(sorts, Binder("set", code.variables, function_body(function), sort))


def _spelled(sorts: Sorts, term: Term) -> Term:
    """The same term in the user's language, with a symbol for the text of each constant."""
    if type(term) is Literal:
        if type(value := term.value) is Function:
            return _spelled(sorts, _function_term(sorts, value, term.sort))
        if not isinstance(value, (int, tuple, frozenset, Bag, Comprehension, Opaque)):
            parts = [Literal(n, term.sort) for n in (value.numerator, value.denominator)]
            return _spelled(sorts, Builtin("/", tuple(parts), term.sort))
        return Symbol(value_text(sorts, value, term.sort), term.sort)
    if type(term) is Builtin and term.operator.startswith("@"):
        return _spelled(sorts, _in_users_words(sorts, term))
    return with_children(term, [_spelled(sorts, child) for child in children(term)])


def _in_users_words(sorts: Sorts, term: Builtin) -> Term:
    values: list[Value] = list(map(constant_value, term.arguments))
    subject = term.arguments[0] if values else term
    match term.operator:
        case "@stuck" | "@opaque":
            return applied(values[0].symbol, term.arguments[1:])
        case "@make":
            return applied(sorts.constructors(term.sort)[values[0]].symbol, term.arguments[1:])
        case "@absent":
            return Apply(Symbol(values[0][0], term.sort), term.arguments[1:], term.sort)
        case "@bounded":
            return term.arguments[1]
        case "@search":
            return Builtin("solutions", term.arguments[1:], term.sort)
        case "@candidates":
            return Builtin("candidates", term.arguments[1:], term.sort)
        case "@named":
            return Builtin(f"is_{values[1].name}", (subject,), BOOL)
        case "@is" | "@field":
            symbol, projections, recogniser = sorts.constructors(subject.sort)[values[1]]
            if term.operator == "@field":
                named = projections[values[2]] or Symbol(f"{symbol.name}_{values[2] + 1}", BOOL)
            elif projections or recogniser:
                named = recogniser or Symbol(f"is_{symbol.name}", BOOL)
            else:
                return Builtin("==", (subject, symbol), BOOL)
            return Apply(named, (subject,), term.sort)
    return Builtin(term.operator[1:], term.arguments, term.sort)
