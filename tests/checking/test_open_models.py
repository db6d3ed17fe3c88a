"""Models with steps that cannot be computed: open inputs, and terms without a value."""

import pytest

from tests.support.replays import replay
from tests.support.tuning import tune
from wms_symbolic.errors import EvaluationError, Undecided
from wms_symbolic.system.monitor import Monitor

SQUARES = "act get, put: Nat; proc P = sum n: Nat . get(n) . put(n * n) . P; init P;"
DEAF = "act get: Nat; ack; proc P = sum n: Nat . get(n) . ack . P; init P;"
RISING = """
act bid: Int; start;
proc B(top: Int) = sum n: Int . (n > top) -> bid(n) . B(n);
init start . B(500);
"""
PIPE = """
act get, s, r, c, put: Nat; tick;
proc In = sum n: Nat . get(n) . s(n + 1) . In;
     Out = sum m: Nat . r(m) . put(m) . Out;
     Clock(k: Nat) = (k < 3) -> tick . Clock(k + 1);
init hide({c}, allow({get, c, put, tick}, comm({s|r -> c}, In || Out || Clock(0))));
"""
AGREE = """
act s, r, c, put: Nat;
init block({s, r}, comm({s|r -> c}, (sum n: Nat . s(n)) || (sum m: Nat . r(m) . put(m))));
"""
QUEUE = """
sort Mail = struct mail(to: Bool, text: List(Nat));
act push, pop: Mail; pair: Nat # Nat;
proc Q(l: List(Mail)) = sum m: Mail . push(m) . Q(l <| m) + (l != []) -> pop(head(l)) . Q(tail(l))
                      + sum i, j: Nat . pair(i, j + 1) . pop(mail(i < j, [i])) . Q(l);
init Q([]);
"""
DESKS = """
act ask: Nat # Nat; say: Nat;
proc Desk(id: Nat) = sum n: Nat . ask(id, n) . say(id + n) . Desk(id);
init allow({ask, say}, Desk(0) || Desk(1) || Desk(2));
"""
BOTH = "act a, b: Nat; init (sum n: Nat . a(n) . b(n)) || (sum m: Nat . a(m) . b(m + 1));"
BROKEN = """
act step, bad; show: Nat;
proc P(n: Nat, l: List(Nat)) = (n == 2) -> bad . P(n, l)
    + (n < 40 || head(l) > 0) -> (show(n) . P(n, l) + step . P(n + 1, l));
init P(0, []);
"""


@pytest.mark.parametrize(
    ("text", "formula", "holds", "trace"),
    [
        (SQUARES, "<get(5)><put(25)>true", True, "get(5) put(25)"),
        (SQUARES, "[get(5).put(25)]false", False, "get(5) put(25)"),
        (SQUARES, "<get(5)><put(24)>true", False, ""),
        (SQUARES, "[get(5).true.get(6)]<put(36)>true", True, ""),
        (SQUARES, "[(get(2) + put(4))*]<get(2) + put(4)>true", True, ""),
        (SQUARES, "[get(5)] mu X. ([!put(25)]X && <true>true)", True, ""),
        (SQUARES, "[get(5)] forall n: Nat. [get(n)]false", True, ""),
        (SQUARES, "forall m: Nat. [get(6).put(m)]val(m mod 2 == 0)", True, ""),
        (SQUARES, "forall n: Nat. val(n < 50) => [get(n)]<put(n * n)>true", True, ""),
        (SQUARES, "forall n: Nat. val(n < 50) => [get(n).put(49)]false", False, "get(7) put(49)"),
        (SQUARES, "[exists n: Nat. get(n) && val(n < 4)][put(16)]false", True, ""),
        (SQUARES, "exists m: Nat. <exists n: Nat. get(n) && val(n == m)>true", True, "get(0)"),
        (SQUARES, "forall m: Nat. [exists n: Nat. get(n) && val(n < m)]false", False, "get(0)"),
        (SQUARES, "exists n: Nat. <get(n).put(900)>true", True, "get(30) put(900)"),
        (SQUARES, "nu X(k: Nat = 0). val(k < 9) => [get(k)]<put(k * k)>X(k + 1)", True, ""),
        (SQUARES, "[true*.put(9)]false", False, "get(3) put(9)"),
        (SQUARES, "[put(3)]false", True, ""),
        (SQUARES, "[forall n: Nat. get(n)]false", True, ""),
        (SQUARES, "val(2 < 1)", False, ""),
        (SQUARES, "forall n: Nat. exists m: Nat. val(m == n + 1)", True, ""),
        (SQUARES, "forall n: Int. exists m: Nat. val(m == n + 1)", False, ""),
        (SQUARES, "forall n: Nat. exists m: Nat. (val(m == n + 1) && [put(0)]false)", True, ""),
        (DEAF, "[true*]<true*.get(5)>true", True, ""),
        (DEAF, "[true*] forall n: Nat. [get(n)]<ack>true", True, ""),
        (DEAF, "[(!get(5))*]<true>true", True, ""),
        (DEAF, "[true*.get(3).true*.get(4)]false", False, "get(3) ack get(4)"),
        (RISING, "<start.bid(503).bid(502)>true", False, ""),
        (RISING, "[start]<exists n: Int. bid(n)>true", True, ""),
        (RISING, "<start>true", True, "start"),
        (PIPE, "<get(1).tau*.put(2)>true", True, "get(1) tau put(2)"),
        (PIPE, "[get(3).(tau + tick)*.exists m: Nat. put(m) && val(m != 4)]false", True, ""),
        (PIPE, "[(!exists n: Nat. get(n))*]<true>true", True, ""),
        (PIPE, "[tick*]<tick>true", False, "tick tick tick"),
        (AGREE, "<c(4).put(4)>true", True, "c(4) put(4)"),
        (AGREE, "<c(4).put(5)>true", False, ""),
        (
            QUEUE,
            "[push(mail(true,[7])).push(mail(true, []))][pop(mail(true, []))]false",
            True,
            "",
        ),
        (QUEUE, "[exists b: Bool. push(mail(b, []))][pop(mail(true, [1]))]false", True, ""),
        (QUEUE, "<pair(2, 3).pop(mail(false, [2]))>true && [pair(2, 0)]false", True, None),
        (DESKS, "forall k: Nat. [ask(k, 5)]<say(k + 5)>true", True, ""),
        (DESKS, "forall n: Nat. val(n < 3) => forall k: Nat. [ask(k, n)]val(k * k < 5)", True, ""),
        (DESKS, "forall k: Nat. [ask(k, 5)]val(k * k < 4)", False, None),
        (BOTH, "[a(1)|a(5)](<b(1)|b(6)>true || <b(2)|b(5)>true)", True, ""),
        (BOTH, "<a(1)|a(5).b(2)|b(5)>true", True, "a(1)|a(5) b(2)|b(5)"),
        (BROKEN, "[true*.bad]false", False, "step step bad"),
        (BROKEN, "[step] forall n: Nat. [show(n)]val(n * n == 1)", True, ""),
        (BROKEN, "[step*.bad]<bad>true || <step*.show(39)>true", True, None),
    ],
)
def test_formula_that_the_known_steps_decide(model, text, formula, holds, trace):
    subject = model(text)
    verdict = subject.check(formula)
    assert verdict.holds is holds
    assert trace is None or subject.labels(verdict.steps or ()) == trace.split()
    assert replay(subject.network, [step.label for step in verdict.steps or ()]).complete


@pytest.mark.parametrize(
    ("text", "formula", "trace"),
    [
        (SQUARES, "[true*]<true>true", []),
        (SQUARES, "[!get(1)][put(1000000)]false", []),
        (SQUARES, "[get(1).true.true]<true>true", []),
        (RISING, "[true*]<true>true", ["start"]),
        (BROKEN, "[true*]<true>true", ["step"] * 40),
        (BROKEN, "[step*]<step>true", ["step"] * 40),
    ],
)
def test_error_that_the_verdict_needs_is_reported(model, text, formula, trace):
    with pytest.raises(EvaluationError) as error:
        model(text).check(formula)
    assert error.value.trace[: len(trace)] == trace


@pytest.mark.parametrize(
    "formula",
    [
        "forall n: Nat. [get(n).put(1000000)]false",
        "forall n: Nat. [get(n) && val(n mod 1001 == 1000)]false",
        "nu X(k: Nat = 0). [get(k).true]X(k + 1)",
    ],
)
def test_endlessly_many_inputs_are_refused(model, monkeypatch, formula):
    tune(monkeypatch, instance_work=1500)
    with pytest.raises(Undecided):
        model(SQUARES).check(formula)


def test_error_is_reported_though_the_rest_of_the_model_is_infinite(model, monkeypatch):
    tune(monkeypatch, spare_layers=30)
    text = "act a, b; proc P(n: Nat) = a . P(n + 1) + (n == 3 && head([])) -> b . P(n); init P(0);"
    with pytest.raises(EvaluationError) as error:
        model(text).check("[true*]<true>true")
    assert error.value.trace == ["a"] * 3


def test_error_is_reported_if_it_takes_too_much_work_to_come_near_it(model, monkeypatch):
    tune(monkeypatch, approach_nodes=40)
    assert model(BROKEN).check("[true*.bad]false").holds is False
    with pytest.raises(EvaluationError):
        model(BROKEN).check("<true*.show(39)>true")


def test_state_with_an_unknown_step_is_not_called_a_deadlock(model):
    verdict = model(RISING).check("[start]<start>true")
    assert (verdict.holds, "deadlock" in verdict.explanation) == (False, False)


def test_trace_says_if_unknown_steps_might_shorten_it(model):
    assert "may be shorter" in model(PIPE).check("<true*.put(8)>true").notes[0]
    assert not model(PIPE).check("<true*.get(8)>true").notes


def test_formula_without_modalities_takes_no_step(model):
    subject = model("act a; proc P(n: Nat) = a . P(n + 1); init P(0);")
    assert subject.check("nu X(k: Nat = 0). val(k < 3) => X(k + 1)").holds
    assert subject.space.count(subject.space.reached) == 1


@pytest.mark.parametrize("first_turn", [300, 10**9])
def test_outcomes_do_not_depend_on_when_the_error_shows(model, monkeypatch, first_turn):
    tune(monkeypatch, first_turn=first_turn, early_share=1000)
    subject = model(BROKEN, monitor=Monitor(timeout=60))
    verdicts = subject.check_all("[true*.bad]false", "<true*.show(39)>true", "[true*]<true>true")
    assert [(v.holds, len(v.steps)) for v in (next(verdicts), next(verdicts))] == [
        (False, 3),
        (True, 40),
    ]
    with pytest.raises(EvaluationError):
        next(verdicts)


def test_label_that_one_formula_cannot_list_does_not_fail_later_questions(model):
    subject = model(DEAF)
    assert subject.check("exists n: Nat. <get(n)>val(n > 2)").holds
    assert subject.space.deadlocks() == subject.space.empty
    assert subject.space.all_steps().enabled(subject.space.reached) == subject.space.reached


def test_label_that_one_formula_cannot_list_does_not_fail_the_next_formula(model, monkeypatch):
    tune(monkeypatch, approach_nodes=50)
    subject = model("""
        act get: Nat; up;
        proc P(k: Nat) = (k < 99) -> up . P(k + 1) <> sum n: Nat . get(n) . P(k);
        init P(0);
    """)
    verdicts = subject.check_all("forall n: Nat. [get(n)]val(n > 2)", "[up*]<true>true")
    assert [verdict.holds for verdict in verdicts] == [True, True]


def test_time_limit_while_going_around_an_error_gives_no_answer(model, monkeypatch):
    tune(monkeypatch, spare_layers=10**9, spare_local_states=10**9, spare_states=10**9)
    text = "act a, b; proc P(n: Nat) = a . P(n + 1) + (n == 3 && head([])) -> b . P(n); init P(0);"
    verdict = model(text, monitor=Monitor(timeout=0.5)).check("[true*]<true>true")
    assert verdict.holds is None
    assert "time limit" in verdict.explanation
