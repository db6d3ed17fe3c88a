"""The interpreter and the logic on conditions agree where operands have no value."""

from itertools import product

import pytest

from tests.data.workbench import Workbench
from wms_symbolic.data.three_valued import joined, junction
from wms_symbolic.errors import EvaluationError

OPERANDS = ["true", "false", "head(tail([true]))"]


@pytest.mark.parametrize(
    ("left", "operator", "right"), [*product(OPERANDS, ["&&", "||", "=>"], OPERANDS)]
)
def test_a_junction_is_what_its_operands_make_it(left, operator, right):
    bench = Workbench()

    def truth(term):
        try:
            value = bench.evaluator.value(term)
        except EvaluationError:
            return False, False
        return value, not value

    term = bench.term(f"{left} {operator} {right}")
    decisive, *sides = junction(term)
    assert (
        truth(term) == truth(bench.evaluator.simplify(term)) == joined(decisive, *map(truth, sides))
    )
