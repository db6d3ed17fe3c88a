"""Recognises the formulas that say only that some condition is true in every state.

forall j: Nat. val(j < 2) => [true*]val(P.n != j)      says      forall j: Nat. j < 2 => P.n != j
"""

from wms_symbolic.checking.formulas.normal_form import (
    Junction,
    Node,
    Quantified,
    condition,
    invariant_of,
)
from wms_symbolic.data.values.building import disjunction
from wms_symbolic.language.trees.terms import BOOL, Binder, Term
from wms_symbolic.language.trees.traversal import conjunction


def invariant_condition(node: Node) -> Term | None:
    """None for any other formula."""
    if (inner := invariant_of(node)) is not None:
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
