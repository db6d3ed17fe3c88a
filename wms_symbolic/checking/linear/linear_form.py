"""The normal form of the negation of a linear-time formula.

    G ({req} => F {ack})        becomes        true U ({req} && false R !{ack})

Each temporal node is also the fixpoint that it stands for on a run, so that the analysis of
quantifiers knows it: `f U g` is `mu Z. g || (f && <true>Z)`.
"""

from dataclasses import replace
from typing import Literal, TypeAlias

from wms_symbolic.checking.formulas.normal_form import (
    Call,
    Equation,
    Junction,
    Modal,
    Node,
    Origin,
    Quantified,
)
from wms_symbolic.checking.formulas.normalising import NormalForm, Scope
from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.language.trees import formulas
from wms_symbolic.language.trees.terms import TRUE

# `f M g` is `f R g` where `f` must come, as `f U g` is `f W g` where `g` must.
Operator: TypeAlias = Literal["U", "W", "R", "M"]

_WITH_NEGATION: dict[str, tuple[Operator, Operator]] = {
    **dict.fromkeys("UF", ("U", "R")),
    **dict.fromkeys("RG", ("R", "U")),
    "W": ("W", "M"),
}


class Next(Modal):
    """A run has just one next position, so it is a box as much as a diamond."""


class Temporal(Call):
    def __init__(self, origin: Origin, operator: Operator, left: Node, right: Node, true: Node):
        releases, greatest = operator in "RM", operator in "WR"
        equation = Equation(0, greatest, (), frozenset())
        again = Next(origin, greatest, true, Call(origin, equation, (), False))
        waiting = Junction(origin, not releases, [left, again])
        equation.body = Junction(origin, releases, [right, waiting])
        super().__init__(origin, equation, (), True)
        self.operator: Operator = operator
        self.operands = left, right


class LinearForm(NormalForm):
    """`root` holds on the runs that violate the property. Any other `Modal` than `Next` is `{...}`.

    `conditions` has the left sides of the implications that the property claims, each as it is
    written. `written` is the property's own formula.
    """

    def __init__(self, property: formulas.LinearProperty, evaluator: Evaluator) -> None:
        self.fairness = property.fairness
        self.conditions: dict[Node, formulas.Formula] = {}
        formula = self.written = property.formula
        negation = formulas.Connective(formula.at, formula.end, "!", (formula,))
        super().__init__(negation, evaluator, places=property.places)

    def _formula(self, formula: formulas.Formula, negated: bool, scope: Scope) -> Node:
        origin = Origin(formula, negated)
        match formula:
            case formulas.Connective(operator="X", parts=(part,)):
                true = self._test(origin, TRUE, True, scope)
                return Next(origin, not negated, true, self._formula(part, negated, scope))
            case formulas.Connective(operator=written) if written in _WITH_NEGATION:
                operator = _WITH_NEGATION[written][negated]
                parts = [self._formula(part, negated, scope) for part in formula.parts]
                left = parts[0] if parts[1:] else self._test(origin, TRUE, operator == "U", scope)
                true = self._test(origin, TRUE, True, scope)
                return Temporal(origin, operator, left, parts[-1], true)
            case formulas.Connective(operator="=>") if negated and scope.box is None:
                condition = self._formula(formula.parts[0], False, scope)
                self.conditions[condition] = formula.parts[0]
                claimed = self._formula(formula.parts[1], True, scope)
                return Junction(origin, True, [condition, claimed])
            case formulas.Quantifier(kind=kind) if scope.box is None:
                # It stays where it is written, so that explanations follow the user's text.
                numbers, inner = self._bind(formula.variables, scope)
                node = self._formula(formula.body, negated, inner)
                for number in reversed(numbers):
                    if number in node.mentions:
                        universal, variable = (kind == "forall") != negated, self.variables[number]
                        node = Quantified(origin, universal, variable, number, node)
                return node
            case formulas.Match():  # as in a box, it is worth a note if it never occurs
                scope = scope._replace(box=True)
        return super()._formula(formula, negated, scope)


def with_boxes(formula: formulas.Formula) -> formulas.Formula | None:
    """`[true*]` in place of each `G`, if it has no other temporal operator and no `{...}`."""
    match formula:
        case formulas.Val():
            return formula
        case formulas.Quantifier() if body := with_boxes(formula.body):
            return replace(formula, body=body)
        case formulas.Connective(at=at, end=end, operator=operator) if operator not in "XFUWR":
            parts = [found for part in formula.parts if (found := with_boxes(part))]
            if len(parts) < len(formula.parts):
                return None
            if operator != "G":
                return replace(formula, parts=tuple(parts))
            always = formulas.Regular(at, end, "*", (formulas.Val(at, end, TRUE),))
            return formulas.Modality(at, end, "box", always, parts[0])
    return None
