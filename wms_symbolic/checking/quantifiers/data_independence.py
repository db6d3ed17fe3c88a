"""Variables whose values a formula can tell apart only by equality.

Take a group of variables of one sort that are only compared for equality with each other or with
constants, passed on to each other, and matched against labels. Swapping two values that are no
such constant and match no label changes nothing, so one of those values stands for all.
If numbers are also ordered against constants, this holds within each stretch between those.
"""

from wms_symbolic.checking.formulas.normal_form import (
    ORDERINGS,
    Call,
    Environment,
    Expression,
    Pattern,
    Predicate,
    Quantified,
    Test,
    descendants,
)
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.quantifiers.candidates import Candidates
from wms_symbolic.checking.quantifiers.dependence import Rest, Split
from wms_symbolic.checking.quantifiers.representatives import NUMBERS
from wms_symbolic.errors import EvaluationError


class DataIndependence:
    def __init__(self, form: NormalForm, candidates: Candidates) -> None:
        self._variables = form.variables
        self._candidates = candidates
        self._groups = [{number} for number in range(len(form.variables))]
        self._computed: set[int] = set()
        self._ordered: set[int] = set()
        self._constants: list[tuple[int, Expression]] = []
        self._patterns: list[Pattern] = []
        for node in descendants(form.root):
            match node:
                case Pattern():
                    self._patterns.append(node)
                case Call():
                    for pair in zip(node.equation.parameters, node.arguments, strict=True):
                        self._equate(*pair)
                case Predicate():
                    self._computed |= node.mentions
                case Test():
                    self._compare(node)

    def _compare(self, test: Test) -> None:
        if test.comparison is not None:
            operator, left, right = test.comparison
            for one, other in ((left, right), (right, left)):
                if one.variable is None:
                    continue
                if operator in ORDERINGS:
                    if other.free or one.term.sort not in NUMBERS:
                        break
                    self._ordered.add(one.variable)
                self._equate(one.variable, other)
                return
        self._computed |= test.mentions

    def _equate(self, number: int, other: Expression) -> None:
        if other.variable is not None:
            group = self._groups[number] | self._groups[other.variable]
            for member in group:
                self._groups[member] = group
        elif other.free:
            self._computed |= {number, *other.free}
        else:
            self._constants.append((number, other))

    def split(self, node: Quantified, environment: Environment) -> Split | None:
        """The values outside which all are alike for this quantifier, if that can be shown."""
        group = self._groups[node.number]
        if group & self._computed or len({self._variables[n].sort for n in group}) > 1:
            return None
        found = dict.fromkeys(environment[n] for n in node.free if n in group)
        try:
            found |= dict.fromkeys(c.value({}) for n, c in self._constants if n in group)
        except EvaluationError:
            return None
        for pattern in self._patterns:
            for number in sorted(group & pattern.mentions):
                matched = self._candidates.of_pattern(pattern, number, {})
                if matched is None:
                    return None
                found |= matched
        return Split(found, Rest.ORDERED if group & self._ordered else Rest.ALIKE)
