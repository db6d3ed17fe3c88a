"""Small terms that several passes build and recognise.

A value of any sort is held in a Literal, so every pass treats it as a leaf. Only `value_text.py`
can print one that is not a Boolean or a whole number.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import TypeGuard

from wms_symbolic.data.values.representation import Environment, Function, Value, ordered
from wms_symbolic.errors import Position
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.terms import (
    BOOL,
    FALSE,
    INT,
    NAT,
    TRUE,
    Apply,
    Arrow,
    Binder,
    Builtin,
    Container,
    Literal,
    Named,
    Sort,
    Term,
    Variable,
)
from wms_symbolic.language.trees.traversal import conjunction, free_variables, negation
from wms_symbolic.language.trees.upcasts import join

# The number sorts, each of which contains those before it.
NUMBERS = {"Pos": 0, "Nat": 1, "Int": 2, "Real": 3}
LEAST = {"Pos": 1, "Nat": 0}

# `!(a op b)` for numbers.
OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def sort_name(sort: Sort) -> str:
    """The name of a sort, the kind of a container, or `->`."""
    if isinstance(sort, Named):
        return sort.name
    return sort.kind if isinstance(sort, Container) else "->"


def is_number(sort: Sort) -> bool:
    return type(sort) is Named and sort.name in NUMBERS


def is_bool(sort: Sort) -> bool:
    return type(sort) is Named and sort.name == "Bool"


def is_bag(sort: Sort) -> bool:
    return sort_name(sort) in ("Bag", "FBag")


def widest(sorts: Iterable[Sort]) -> Sort:
    """Of sorts that differ only by upcasts, the one in which the others lie."""
    return reduce(lambda one, other: join(one, other) or one, sorts)


def is_operation(term: Term, operator: str) -> TypeGuard[Builtin]:
    return type(term) is Builtin and term.operator == operator


def constant_value(term: Term) -> Value | None:
    return term.value if type(term) is Literal else None


def is_empty_list(term: Term) -> bool:
    return constant_value(term) == () or (is_operation(term, "list") and not term.arguments)


def number(value: int) -> Literal:
    return Literal(value, NAT if value >= 0 else INT)


def predicate(operator: str, *arguments: Term) -> Builtin:
    return Builtin(operator, arguments, BOOL, arguments[0].at)


def choice(condition: Term, then: Term, otherwise: Term, sort: Sort) -> Builtin:
    return Builtin("if", (condition, then, otherwise), sort, condition.at)


def performed(operator: str, action: object, *arguments: Term, sort: Sort, at: Position) -> Builtin:
    """An operation of this package's own, whose value is `action.perform(*arguments)`."""
    return Builtin(operator, (Literal(action, BOOL), *arguments), sort, at)


def balanced(operator: str, terms: Sequence[Term], sort: Sort) -> Term:
    """One or more terms, joined by an associative operator in their order."""
    if len(terms) == 1:
        return terms[0]
    middle = len(terms) // 2
    halves = balanced(operator, terms[:middle], sort), balanced(operator, terms[middle:], sort)
    return Builtin(operator, halves, sort, halves[0].at)


def disjunction(terms: Sequence[Term]) -> Term:
    return balanced("||", terms, BOOL) if terms else FALSE


def membership(operator: str, first: Term, second: Term = TRUE) -> Term:
    """Whether something is in `!a`, `a + b`, `a * b` or `a - b`, from whether it is in each."""
    if operator == "!":
        return negation(first)
    second = negation(second) if operator == "-" else second
    return predicate("||" if operator == "+" else "&&", first, second)


def possibly(term: Term) -> Term:
    """`term`, or true where it is stuck."""
    return predicate("!", predicate("@holds", negation(term)))


def fits(term: Term, sort: Sort, wide: Sort | None = None) -> Term:
    """The condition under which `term`, of its own sort or of `wide`, lies in `sort`."""
    if (wide or term.sort) is sort:
        return TRUE
    have, want = sort_name(wide or term.sort), sort_name(sort)
    tests: list[Term] = []
    if have in NUMBERS and NUMBERS[want] < NUMBERS[have]:
        if have == "Real":
            tests.append(predicate("@whole", term))
        if want in LEAST:
            tests.append(predicate(">=", term, number(LEAST[want])))
    elif (have, want) in (("Set", "FSet"), ("Bag", "FBag")):
        tests.append(predicate("@finite", term))
    if type(source := wide or term.sort) is Container and type(sort) is Container:
        element = Variable("@member", source.element)
        if (inner := fits(element, sort.element)) is not TRUE:
            body = predicate("=>", predicate("in", element, term), inner)
            tests.append(Binder("forall", (element,), body, BOOL, term.at))
    return conjunction(tests)


def applied(head: Term, arguments: Sequence[Term]) -> Term:
    """`head` applied to the arguments, which fill as many curried argument lists as they need."""
    while arguments:
        assert isinstance(head.sort, Arrow)
        count = len(head.sort.domain)
        head = Apply(head, tuple(arguments[:count]), head.sort.codomain, head.at)
        arguments = arguments[count:]
    return head


def parameters(sorts: Iterable[Sort], start: int = 0) -> tuple[Variable, ...]:
    return tuple([Variable(f"x{n}", sort) for n, sort in enumerate(sorts, start)])


def extended(
    scope: Environment, variables: Iterable[Variable], values: Iterable[Value]
) -> Environment:
    return {**scope, **dict(zip(variables, values, strict=True))}


def literals(variables: Iterable[Variable], values: Iterable[Value]) -> dict[Variable, Term]:
    return {v: Literal(value, v.sort) for v, value in zip(variables, values, strict=True)}


def free_in_order(*terms: Term, bound: Iterable[Variable] = ()) -> tuple[Variable, ...]:
    """The free variables apart from `bound`, in an order that is the same in every process."""
    free = {variable for term in terms for variable in free_variables(term)}.difference(bound)
    return tuple(sorted(free, key=lambda variable: (variable.name, sort_text(variable.sort))))


def function_body(function: Function) -> Term:
    """The body of the function's lambda, with an `if` for each update."""
    code = function.code.term
    assert isinstance(code.sort, Arrow)
    body, sort = code.body, code.sort.codomain
    for key in reversed(ordered(function.table)):
        pairs = zip(code.variables, key if len(code.variables) > 1 else [key], strict=True)
        test = conjunction([predicate("==", v, Literal(part, v.sort)) for v, part in pairs])
        body = choice(test, Literal(function.table[key], sort), body, sort)
    return body
