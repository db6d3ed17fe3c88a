"""Conditions under which a term surely has no value.

Guarded evaluation cannot tell a missing value from work left undone, and plain evaluation would
try every table that is too short for `table . 3`. The condition `3 >= #table` covers them at once.
"""

from collections.abc import Collection

from wms_symbolic.data.three_valued import junction
from wms_symbolic.data.values.building import (
    LEAST,
    choice,
    constant_value,
    disjunction,
    number,
    predicate,
    sort_name,
)
from wms_symbolic.language.trees.terms import (
    BOOL,
    FALSE,
    INT,
    NAT,
    TRUE,
    Builtin,
    Literal,
    Term,
    Variable,
    Where,
)
from wms_symbolic.language.trees.traversal import conjunction, free_variables, negation

# The operations of which a part may have a value although an argument has none.
_LENIENT = ("list", "|>", "update", "@holds", "@named", "@argument", "@make")
_LISTED = (tuple, frozenset)


def flag(variable: Variable) -> Variable:
    """The Boolean that says that a variable has no value."""
    return Variable(f"@lacks {variable.name}: {variable.sort}", BOOL)


class Undefined:
    """`variables` may be dead, and the model has equations for the builtins in `completed`."""

    def __init__(self, variables: Collection[Variable], completed: Collection[str]) -> None:
        self._variables = variables
        self._completed = completed

    def of(self, term: Term) -> Term:
        """Where this is true, no part of the term has a value. It mentions variables' flags."""
        match term:
            case Variable():
                return flag(term)
            case Builtin("@absent"):
                return TRUE
            case Where(variables, values, body):
                gaps = tuple(self.of(value) for value in values)
                outer = [variable for variable in self._variables if variable not in variables]
                inner = Undefined(outer, self._completed).of(body)
                return Where((*variables, *map(flag, variables)), values + gaps, inner, BOOL)
            case Builtin(operator, arguments) if operator not in (*_LENIENT, *self._completed):
                return self._builtin(term, [self.of(part) for part in arguments])
        return FALSE

    def _builtin(self, term: Builtin, gaps: list[Term]) -> Term:
        match term.operator, term.arguments:
            case "if", (condition, then, otherwise):
                return _unchosen(condition, then, otherwise, gaps)
            case _ if sides := junction(term):
                return _undecided(*sides, tuple(gaps))
            case "==" | "!=" | "@same" | "<" | "<=" | ">" | ">=", (left, right):
                return self._unequal(left, right, gaps)
            case "in", (_, container) if (
                type(held := constant_value(container)) in _LISTED and held
            ):
                return gaps[0]
            case "in", _:
                return gaps[1]
            case "++" | "<|", _:
                return gaps[0]
        return _any([*gaps, _outside(term)])

    def _unequal(self, left: Term, right: Term, gaps: list[Term]) -> Term:
        """A side has no value, and the other is not the very same stuck term."""
        if Literal in (type(left), type(right)):
            return _any(gaps)
        cases = []
        for side, other, gap in ((left, right, gaps[0]), (right, left, gaps[1])):
            dead = [flag(v) for v in self._variables if v in free_variables(side)]
            cases.append(_both(gap, _any([*dead, predicate("@same", other, other)])))
        if (mine := _excess(left)) and (theirs := _excess(right)):
            beyond = [predicate(">=", excess, number(0)) for excess in (mine, theirs)]
            cases.append(_both(_both(*gaps), conjunction([*beyond, predicate("!=", mine, theirs)])))
        return _any(cases)


def _excess(term: Term) -> Term | None:
    """How far beyond its list's end an index lies: a stuck `.` keeps nothing else."""
    match term:
        case Builtin(".", (items, index)):
            return Builtin("-", (index, Builtin("#", (items,), NAT)), INT)
        case Builtin("@field", (record, _, _)):
            return _excess(record)
    return None


def _undecided(decisive: bool, left: Term, right: Term, gaps: tuple[Term, ...]) -> Term:
    """One side has no value, and the other does not decide."""
    p, q = Variable("@left", BOOL), Variable("@right", BOOL)
    left_is_neutral, right_is_neutral = map(negation, (left, right)) if decisive else (left, right)
    cases = [_both(p, predicate("||", q, right_is_neutral)), _both(q, left_is_neutral)]
    return Where((p, q), gaps, _any(cases), BOOL)


def _unchosen(condition: Term, then: Term, otherwise: Term, gaps: list[Term]) -> Term:
    """The branch that is taken has no value, or the condition has none and that matters.

    The gaps of the branches are named, or nested `if`s would give a term of exponential size.
    """
    p, q = Variable("@then", BOOL), Variable("@otherwise", BOOL)
    differ = _any([p, q, predicate("!=", then, otherwise)])
    cases = [_both(gaps[0], differ), choice(condition, p, q, BOOL)]
    return Where((p, q), tuple(gaps[1:]), _any(cases), BOOL)


def _both(one: Term, other: Term) -> Term:
    return FALSE if one is FALSE else predicate("&&", one, other)


def _outside(term: Builtin) -> Term:
    """The arguments have values, for which the operation has none."""
    match term:
        case Builtin(".", (items, index)):
            return predicate(">=", index, Builtin("#", (items,), NAT))
        case Builtin("head" | "tail" | "rhead" | "rtail", (items,)):
            return predicate("==", Builtin("#", (items,), NAT), number(0))
        case Builtin("@field", (value, constructor, _)):
            return negation(predicate("@is", value, constructor))
        case Builtin("Int2Nat" | "Int2Pos" | "Nat2Pos", (value,)):
            return predicate("<", value, number(LEAST[sort_name(term.sort)]))
        case Builtin("/", (_, divisor)):
            return predicate("==", divisor, number(0))
    return FALSE


def _any(conditions: list[Term]) -> Term:
    return disjunction([condition for condition in conditions if condition is not FALSE])
