"""The states near the initial one give the verdict of all, or none, whatever comes later."""

import pytest

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.arenas.neighbourhoods import Neighbourhood
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.linear.linear_form import LinearForm
from wms_symbolic.checking.linear.linear_question import LinearQuestion
from wms_symbolic.checking.modal.modal_question import ModalQuestion
from wms_symbolic.errors import Source
from wms_symbolic.language.reading import read_linear

# Its label `done(3)` is not known until the last state is explored.
LATE = """
act tick; done: Nat;
proc P(n: Nat) = (n < 12) -> tick . P(n + 1) + (n == 12) -> done(n * n mod 141) . P(n);
init P(0);
"""
TO_THE_END = " . ".join(["tick"] * 12)


def assert_never_wrong(space, new_question, holds):
    near, found = Neighbourhood(space), []
    while not near.is_whole:
        near.grow()
        question = new_question()
        question.decide(Alphabet(near.arena()))
        found.append(question.verdict.holds)
    assert (set(found), found[-1]) == ({None, holds}, holds)


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        (f"[{TO_THE_END}](val(n > 0) && [done(3)]false)", False),
        (f"<{TO_THE_END}>(val(n == 0) || <done(3)>true)", True),
        (f"[{TO_THE_END}](val(n > 0) && forall q: Nat. [done(q)]false)", False),
        ("<true*>(val(n == 12) && [done(3)]false)", False),
        ("[true*](val(n < 12) || <done(3)>true)", True),
        ("forall q: Nat. nu X. (val(q < 2) || (val(n < q + 9) && [true]X))", False),
        ("exists q: Nat. mu X. (val(q > 1) && (val(n >= q + 9) || <true>X))", True),
        ("[true*] exists q: Nat. (val(n < 12) || <done(q)>true)", True),
    ],
)
def test_a_predicate_says_nothing_of_later_steps_and_states(model, formula, holds):
    late = model(LATE)
    read = late.read(formula)
    form = NormalForm(read.formula, late.network.evaluator, places=read.places)
    assert_never_wrong(late.space, lambda: ModalQuestion(formula, form), holds)


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("F exists q: Nat. {done(q)}", True),
        ("G F exists q: Nat. val(n != q) && {done(q)}", True),
        ("F exists q: Nat. val(n == q + 10) && {tick}", True),
        ("F exists q: Nat. val(n == q + 10)", True),
        ("(exists q: Nat. val(q > 0) && X !{done(q)}) U exists q: Nat. {done(q)}", True),
        ("F exists q: Nat. (val(n == q + 9) && {done(q)})", True),
        ("G forall q: Nat. !{done(q)}", False),
        ("G forall q: Nat. {done(q)} => F {tick}", False),
        ("G forall q: Nat. val(n == q + 10) => {tick}", False),
        ("G forall q: Nat. val(n != q + 10)", False),
        ("G F (exists q: Nat. {done(q)}) => G {tick}", False),
        ("F forall q: Nat. val(n == 12) && !{done(q)}", False),
        ("G exists q: Nat. val(n != 12) || {done(q)}", True),
        ("forall q: Nat. G !{done(q)}", False),
        ("exists q: Nat. F {done(q)}", True),
        ("forall q: Nat. G (val(q > 0) => val(n != q + 9))", False),
        ("exists q: Nat. F (val(q > 0) && val(n == q + 9))", True),
        ("forall q: Nat. val(n < q + 9) W val(q < 2)", False),
    ],
)
def test_a_quantifier_waits_for_values_that_come_late(model, formula, holds):
    late = model(LATE)
    network = late.network
    read = read_linear(Source("ltl", formula), network.specification, None, network.names)
    form = LinearForm(read, network.evaluator)
    assert_never_wrong(late.space, lambda: LinearQuestion(formula, form), holds)


def test_a_term_that_has_no_value_yet_does_not_make_numbers_of_another_sort(model):
    late = model(
        """sort Job = struct job(Nat); act run: Job;
        proc P = run(job(0)) . run(job(1)) . sum n: Nat . (n < 2) -> run(job(n)) . R(job(n));
             R(held: Job) = run(held) . P;
        init P;"""
    )
    network, formula = late.network, "exists q: Job. X (val(held < q) || {run(q)})"
    read = read_linear(Source("ltl", formula), network.specification, None, network.names)
    form = LinearForm(read, network.evaluator)
    assert_never_wrong(late.space, lambda: LinearQuestion(formula, form), True)
