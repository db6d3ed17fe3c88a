"""Values inside terms.

A value of any sort is held in a Literal, so that every pass over terms treats it as a leaf. Only
`Evaluator.term_text` can print one that is not a Boolean or a whole number.
"""

from wms_symbolic.data.values.representation import Value
from wms_symbolic.language.trees.terms import Literal, Sort, Term


def constant(value: Value, sort: Sort) -> Literal:
    return Literal(value, sort)


def constant_value(term: Term) -> Value | None:
    return term.value if type(term) is Literal else None
