"""Recognises the formulas that say only that some condition is true in every state.

forall j: Nat. val(j < 2) => [true*]val(P.n != j)      says      forall j: Nat. j < 2 => P.n != j
"""

from wms_symbolic.checking.formulas.normal_form import (
    Call,
    Junction,
    Modal,
    Node,
    Quantified,
    Test,
    condition,
)
from wms_symbolic.data.values.building import disjunction
from wms_symbolic.language.trees.terms import BOOL, TRUE, Binder, Term
from wms_symbolic.language.trees.traversal import conjunction


def invariant_condition(node: Node) -> Term | None:
    """None for any other formula."""
    if (inner := _invariant_of(node)) is not None:
        return condition(inner, True) if inner.logical else invariant_condition(inner)
    if node.logical:
        return None if node.reads else condition(node, True)
    if isinstance(node, Quantified) and node.conjunctive:
        body = invariant_condition(node.body)
        return body and Binder("forall", (node.variable,), body, BOOL, node.origin.formula.at)
    if not isinstance(node, Junction):
        return None
    if not node.conjunctive and sum(not part.logical for part in node.parts) > 1:
        return None
    terms = [term for part in node.parts if (term := invariant_condition(part)) is not None]
    if len(terms) < len(node.parts):
        return None
    return conjunction(terms) if node.conjunctive else disjunction(terms)


def _invariant_of(node: Node) -> Node | None:
    """The `f` of `nu X. [true]X && f`, as in `[true*]f`."""
    if not (isinstance(node, Call) and node.enters and node.equation.greatest) or node.arguments:
        return None
    body = node.equation.body
    if not (isinstance(body, Junction) and body.conjunctive and len(body.parts) == 2):
        return None
    for loop, other in (body.parts, body.parts[::-1]):
        is_step = isinstance(loop, Modal) and loop.conjunctive and _is_true(loop.action)
        again = loop.parts[-1] if is_step else None
        if isinstance(again, Call) and not again.enters:
            return other
    return None


def is_deadlock_freedom(node: Node) -> bool:
    """Whether it is `[true*]<true>true`."""
    inner = _invariant_of(node)
    return isinstance(inner, Modal) and not inner.conjunctive and all(map(_is_true, inner.parts))


def _is_true(node: Node | None) -> bool:
    return isinstance(node, Test) and node.expected and node.expression.term == TRUE
