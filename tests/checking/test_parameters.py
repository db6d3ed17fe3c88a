"""A fixpoint's parameter that does not matter may grow without end."""

import pytest

from tests.support.tuning import tune
from wms_symbolic.errors import Undecided

CLOCK = "act tick, tock; show: Nat; proc C = tick . tock . show(2) . C; init C;"


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("nu X(n: Nat = 0). ([true]X(n + 1) && <true>true)", True),
        ("mu X(n: Nat = 0). [true]X(n + 1)", False),
        ("nu X(n: Nat = 0, m: Nat = 1). [true]X(m, n + m)", True),
        ("nu X(n: Nat = 0). mu Y(l: List(Nat) = [n]). ([tick]X(#l + n) && [!tick]Y(n |> l))", True),
        (
            "nu X(n: Nat = 0, b: Bool = true). ([true]X(n + 1, !b) && [tick]val(b))",
            False,
        ),
        ("nu X(n: Nat = 0, k: Nat = 0). ([true]X(n + k, (k + 1) mod 3) && val(k < 3))", True),
        ("nu X(n: Nat = 0). forall m: Nat. [true]X(n + m * m)", True),
        ("nu X(n: Nat = 0). ([true]X(n + 1) && forall n: Nat. [show(n)]val(n == 2))", True),
        ("nu X(n: Nat = 0). ([true]X(n + 1) && val(true || n > 3))", True),
        ("nu X(n: Nat = head([])). [true]X(n + 1)", True),
        ("forall n: Nat. val(n < 2) => nu X(n: Nat = n). [true]X(n + 1)", True),
        # These parameters do matter, through another.
        ("nu X(n: Nat = 0, m: Nat = 0). ([true]X(n + 1, n) && val(m < 5))", False),
        ("nu X(n: Nat = 0). ([true]X(n + 1) && nu Y(k: Nat = n). [show(k)]false)", False),
    ],
)
def test_idle_parameters_are_dropped(model, formula, holds):
    assert model(CLOCK).check(formula).holds is holds


def test_a_parameter_that_feeds_a_needed_one_is_kept(model, monkeypatch):
    tune(monkeypatch, base_instances=600)
    with pytest.raises(Undecided, match="keep taking new values"):
        model(CLOCK).check("nu X(n: Nat = 0, m: Nat = 0). ([true]X(n + 2, n) && val(m != 7))")
