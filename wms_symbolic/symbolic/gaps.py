"""Conditions under which a term surely has no value.

Guarded evaluation cannot tell a missing value from work left undone, and plain evaluation would
try every table that is too short for `table . 3`. The condition `3 >= #table` covers them at once.
"""

from collections.abc import Collection

from wms_symbolic.data.building import choice, disjunction, number, predicate
from wms_symbolic.language.terms import BOOL, FALSE, NAT, Builtin, Term, Variable, Where
from wms_symbolic.language.traversal import negation


def flag(variable: Variable) -> Variable:
    """The Boolean that says that a variable has no value."""
    return Variable(f"@lacks {variable.name}: {variable.sort}", BOOL)


def gap(term: Term, flagged: Collection[Variable]) -> Term:
    """Where this is true, the term has no value. It may mention the flags of `flagged`."""
    match term:
        case Variable() if term in flagged:
            return flag(term)
        case Where(variables, values, body):
            gaps = tuple(gap(value, flagged) for value in values)
            inner = gap(body, {*flagged, *variables})
            return Where((*variables, *map(flag, variables)), values + gaps, inner, BOOL)
        case Builtin("if", (condition, then, otherwise)):
            chosen = choice(condition, gap(then, flagged), gap(otherwise, flagged), BOOL)
            return _any([gap(condition, flagged), chosen])
        case Builtin("&&" | "||" | "=>"):
            return _undecided(term, flagged)
        case Builtin("|>", (_, items)) | Builtin("<|", (items, _)):
            return gap(items, flagged)
        case Builtin(operator, arguments) if operator not in ("list", "@holds", "@named", "@make"):
            return _any([*(gap(argument, flagged) for argument in arguments), _outside(term)])
    return FALSE


def _undecided(term: Builtin, flagged: Collection[Variable]) -> Term:
    """One side has no value, and the other does not decide."""
    left, right = term.arguments
    p, q = Variable("@left", BOOL), Variable("@right", BOOL)
    left_is_neutral = negation(left) if term.operator == "||" else left
    right_is_neutral = right if term.operator == "&&" else negation(right)
    cases: list[Term] = [
        predicate("&&", p, predicate("||", q, right_is_neutral)),
        predicate("&&", q, left_is_neutral),
    ]
    return Where((p, q), (gap(left, flagged), gap(right, flagged)), _any(cases), BOOL)


def _outside(term: Builtin) -> Term:
    """The arguments have values, for which the operation has none."""
    match term:
        case Builtin(".", (items, index)):
            return predicate(">=", index, Builtin("#", (items,), NAT))
        case Builtin("head" | "tail" | "rhead" | "rtail", (items,)):
            return predicate("==", Builtin("#", (items,), NAT), number(0))
        case Builtin("@field", (value, constructor, _)):
            return negation(predicate("@is", value, constructor))
        case Builtin("/", (_, divisor)):
            return predicate("==", divisor, number(0))
    return FALSE


def _any(conditions: list[Term]) -> Term:
    return disjunction([condition for condition in conditions if condition is not FALSE])
