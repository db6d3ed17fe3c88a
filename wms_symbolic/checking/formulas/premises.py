"""The premises about the state on which a formula sets a demand, and that may never be true.

    forall j: Nat. val(j < 2) => [true*](val(j in Pool.s) => f)

has the premise `exists j: Nat. j < 2 && j in Pool.s`.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from wms_symbolic.data.values.building import disjunction, free_in_order
from wms_symbolic.errors import Position
from wms_symbolic.language.trees import formulas
from wms_symbolic.language.trees.terms import BOOL, Binder, Builtin, Term, Variable
from wms_symbolic.language.trees.traversal import conjunction, conjuncts, free_variables, negation


class Premise(NamedTuple):
    """`written` is the premise itself, or the place of its `=>` within a `val`.

    `within` are the premises of the implications round it that are about the same state.
    """

    written: formulas.Formula | Position
    term: Term
    within: tuple[Term, ...]

    def condition(self, state: Collection[Variable]) -> Term:
        """On the state alone: that it is true for some values of the formula's variables."""
        term = conjunction([*self.within, self.term])
        bound = free_in_order(term, bound=tuple(state))
        return Binder("exists", bound, term, BOOL) if bound else term


def state_premises(formula: formulas.Formula, state: Collection[Variable]) -> Iterator[Premise]:
    """Outer ones first. `state` has the variables of the state."""
    pending: list[tuple[formulas.Formula | Term, tuple[Term, ...]]] = [(formula, ())]
    for node, within in pending:
        premise: Premise | None = None
        match node:
            case formulas.Val(term=term):
                pending.append((term, within))
            case Builtin("&&"):
                pending += [(part, within) for part in conjuncts(node)]
            case formulas.Connective(operator="&&", parts=parts):
                pending += [(part, within) for part in parts]
            case Builtin("=>", (term, conclusion)):
                premise = Premise(node.at, term, within)
                pending.append((conclusion, (*within, term)))
            case formulas.Connective(operator="=>", parts=(first, rest)):
                if (known := _as_term(first)) is not None:
                    premise, within = Premise(first, known, within), (*within, known)
                pending.append((rest, within))
            case Binder("forall") | formulas.Quantifier(kind="forall"):
                pending.append((node.body, _without(within, node.variables)))
            case formulas.Modality(kind="box", body=body):
                pending.append((body, _without(within, state)))
            case formulas.Fixpoint(parameters=parameters, body=body):
                pending.append((body, _without(within, [*state, *parameters])))
        if premise and any(variable in state for variable in free_variables(premise.term)):
            yield premise


def _without(terms: Iterable[Term], variables: Collection[Variable]) -> tuple[Term, ...]:
    parts = (part for term in terms for part in conjuncts(term))
    return tuple(part for part in parts if free_variables(part).isdisjoint(variables))


def _as_term(formula: formulas.Formula) -> Term | None:
    """None if it takes a step."""
    if isinstance(formula, formulas.Val):
        return formula.term
    if isinstance(formula, formulas.Quantifier):
        body = _as_term(formula.body)
        return body and Binder(formula.kind, formula.variables, body, BOOL, formula.at)
    if not isinstance(formula, formulas.Connective):
        return None
    terms = [term for part in formula.parts if (term := _as_term(part)) is not None]
    if len(terms) < len(formula.parts):
        return None
    if formula.operator in ("!", "=>"):
        terms[0] = negation(terms[0])
    return conjunction(terms) if formula.operator == "&&" else disjunction(terms)
