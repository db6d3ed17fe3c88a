"""Quantifiers over data alone, such as `forall n: Nat. exists m: Nat. val(m == n + 1)`.

They mean the same as a term of the data language, whose solver can reason about arithmetic.
"""

from math import inf

from wms_symbolic.checking.formulas.normal_form import (
    Environment,
    Expression,
    Quantified,
    condition,
    descendants,
)
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.errors import EvaluationError


class DataQuantifiers:
    def __init__(self, form: NormalForm, tries: int) -> None:
        """Quantifiers within one that the solver gave up on get only so many `tries` each."""
        self._inner_tries = tries
        self._form = form
        self._terms: dict[Quantified, Expression] = {}
        self._tries: dict[object, float] = {}

    def truth(self, node: Quantified, environment: Environment) -> bool | None:
        """None if it is not known. Giving up is slow, so the solver is then not asked again."""
        tries = self._tries.get(node, inf)
        if not node.logical or node.reads or tries == 0:
            return None
        self._tries[node] = tries - 1
        if node not in self._terms:
            scope = {self._form.variables[number]: number for number in node.free}
            self._terms[node] = Expression(condition(node, True), scope, self._form.evaluator)
        try:
            return bool(self._terms[node].value(environment))
        except EvaluationError:
            for inner in descendants(node):
                self._tries[inner] = min(self._tries.get(inner, inf), self._inner_tries)
            self._tries[node] = 0
            return None
