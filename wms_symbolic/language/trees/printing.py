"""Sorts and terms as mCRL2 text that reads back to the same tree."""

from collections.abc import Iterable, Sequence

from wms_symbolic.language.syntax.priorities import (
    BINDER,
    INFIX,
    POSTFIX,
    PREFIX,
    RIGHT_ASSOCIATIVE,
    WHERE,
)
from wms_symbolic.language.trees.terms import (
    Apply,
    Arrow,
    Binder,
    Builtin,
    Container,
    Literal,
    Named,
    Sort,
    Symbol,
    Term,
    Variable,
    Where,
)


def sort_text(sort: Sort) -> str:
    match sort:
        case Named(name):
            return name
        case Container(kind, element):
            return f"{kind}({sort_text(element)})"
        case Arrow(domain, codomain):
            return f"{product_text(domain)} -> {sort_text(codomain)}"


def product_text(sorts: Iterable[Sort]) -> str:
    """`A # B`, as in the domain of a function or an action; in words if there is no sort."""
    parts = [f"({sort_text(s)})" if isinstance(s, Arrow) else sort_text(s) for s in sorts]
    return " # ".join(parts) or "no arguments"


def variables_text(variables: Iterable[Variable]) -> str:
    return ", ".join([f"{variable.name}: {sort_text(variable.sort)}" for variable in variables])


def called(name: str, arguments: Sequence[str]) -> str:
    """`name(a, b)`, or just the name if there are no arguments."""
    return f"{name}({', '.join(arguments)})" if arguments else name


def term_text(term: Term) -> str:
    return _text(term)[0]


def _operand(term: Term, needed: int) -> str:
    text, priority = _text(term)
    return text if priority >= needed else f"({text})"


def _listed(terms: Iterable[Term]) -> str:
    return ", ".join([term_text(term) for term in terms])


def _text(term: Term) -> tuple[str, int]:
    """The text, and the priority of its outermost operator."""
    match term:
        case Variable(name) | Symbol(name):
            return name, POSTFIX
        case Literal(value):
            text = str(value).lower() if isinstance(value, bool) else str(value)
            return text, PREFIX if text.startswith("-") else POSTFIX
        case Apply(head, arguments):
            return f"{_operand(head, POSTFIX)}({_listed(arguments)})", POSTFIX
        case Builtin(operator, arguments):
            return _builtin_text(operator, arguments)
        case Binder(kind, variables, body):
            declared = variables_text(variables)
            if kind in ("set", "bag"):
                return f"{{ {declared} | {term_text(body)} }}", POSTFIX
            return f"{kind} {declared}. {_operand(body, BINDER)}", BINDER
        case Where(variables, values, body):
            pairs = [f"{v.name} = {term_text(t)}" for v, t in zip(variables, values, strict=True)]
            return f"{term_text(body)} whr {', '.join(pairs)} end", WHERE


def _builtin_text(operator: str, arguments: tuple[Term, ...]) -> tuple[str, int]:
    match operator, arguments:
        case "list", _:
            return f"[{_listed(arguments)}]", POSTFIX
        case "set", _:
            return f"{{{_listed(arguments)}}}", POSTFIX
        case "bag", _:
            pairs = zip(arguments[::2], arguments[1::2], strict=True)
            entries = ", ".join([f"{term_text(e)}: {term_text(count)}" for e, count in pairs])
            return f"{{{entries or ':'}}}", POSTFIX
        case "update", (function, key, value):
            return f"{_operand(function, POSTFIX)}[{term_text(key)} -> {term_text(value)}]", POSTFIX
        case "!" | "-" | "#", (operand,):
            return operator + _operand(operand, PREFIX), PREFIX
        case _, (left, right) if operator in INFIX:
            priority = INFIX[operator]
            to_right = operator in RIGHT_ASSOCIATIVE
            sides = _operand(left, priority + to_right), _operand(right, priority + (not to_right))
            return f" {operator} ".join(sides), priority
    return f"{operator}({_listed(arguments)})" if arguments else operator, POSTFIX
