"""`&&`, `||`, `=>` and quantifiers, where an operand may have no value.

As in mCRL2, either operand can decide alone (Kleene's logic):

    head([]) > 0 && false    is false
    head([]) > 0 && true     has no value
"""

from typing import Protocol, Self, TypeVar

from wms_symbolic.language.trees.terms import Binder, Builtin, Term
from wms_symbolic.language.trees.traversal import negation

# The result that one operand can force.
DECISIVE = {"&&": False, "||": True, "=>": True}


class _Condition(Protocol):
    def __and__(self, other: Self, /) -> Self: ...
    def __or__(self, other: Self, /) -> Self: ...


_Where = TypeVar("_Where", bound=_Condition)


def junction(term: Term) -> tuple[bool, Term, Term] | None:
    """The value with which an operand decides the term, and the two. `p => q` is `!p || q`."""
    if type(term) is not Builtin or term.operator not in DECISIVE:
        return None
    left, right = term.arguments
    return DECISIVE[term.operator], negation(left) if term.operator == "=>" else left, right


def witness(quantifier: Binder) -> Term:
    """The condition of which one solution decides the quantifier, whatever other values give."""
    return quantifier.body if quantifier.kind == "exists" else negation(quantifier.body)


def joined(
    decisive: bool, left: tuple[_Where, _Where], right: tuple[_Where, _Where]
) -> tuple[_Where, _Where]:
    """Where a junction is true and where it is false, given the same of its operands."""
    if decisive:
        return left[0] | right[0], left[1] & right[1]
    return left[0] & right[0], left[1] | right[1]
