"""What the checker says of linear-time formulas: runs, explanations, notes and errors."""

import pytest

from tests.support.networks import network_of
from tests.support.tuning import tune
from wms_symbolic import load, ltl
from wms_symbolic.checking.linear import run_search
from wms_symbolic.checking.linear.moments import Moments
from wms_symbolic.checking.linear.runs import Run
from wms_symbolic.errors import EvaluationError, InputError, Undecided
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.network.labels import label_text
from wms_symbolic.system.tracing import Unconfirmed

QUEUE = """
act push, pop: Nat; jam, never;
proc Q(l: List(Nat), stuck: Bool) = !stuck -> (
    sum n: Nat. (n < 3 && #l < 2) -> push(n) . Q(l = l <| n)
  + (#l > 0) -> pop(head(l)) . Q(l = tail(l))
  + (l == [2, 2]) -> jam . Q(stuck = true));
init Q([], false);
"""

LOCK = """
act take, give, enter, drop, back, leave: Nat;
proc Lock = sum i: Nat. (i < 2) -> give(i) . back(i) . Lock;
     User(i: Nat) = take(i) . drop(i) . User();
     Asleep = delta;
init allow({enter, leave}, comm({take | give -> enter, drop | back -> leave},
    Lock || User(0) || User(1) || Asleep));
"""

ENDLESS = """
act tick, ring; show: Nat;
proc Clock(n: Nat) = tick . Clock(n + 1) + (n < 3) -> show(n) . Clock(n);
     Bell(n: Nat) = (n < 2) -> ring . Bell(n + 1);
init allow({tick, ring, show}, Clock(0) || Bell(0));
"""

FAULTY = """
act up, stay;
proc P(n: Nat, l: List(Nat)) = (n < 4) -> up . P(n = n + 1) + stay . P()
                             + (n == 4 && head(l) > 0) -> up . P(0, tail(l));
init P(0, []);
"""


def workers(count):
    agents = " || ".join(f"W({number}, false)" for number in range(count))
    return f"""
    act req, work, ack: Nat;
    proc W(i: Nat, busy: Bool) = !busy -> req(i) . W(busy = true)
                               + busy -> (work(i) . W() + ack(i) . W(busy = false));
    init allow({{req, work, ack}}, {agents});
    """


@pytest.fixture
def check(tmp_path):
    def checked(model, formula, **options):
        (path := tmp_path / "model.mcrl2").write_text(model)
        return load(path).check(ltl(formula), **options)

    return checked


def labels(trace):
    return " ".join(trace)


@pytest.mark.parametrize(
    ("formula", "stem", "said"),
    [
        ("G !{jam}", "push(2) push(2) jam", "`{jam}` holds at step 3.\nThe formula is broken at"),
        ("X G val(head(l) < 2)", "push(2)", "fails after step 1, where Q.l = [2]."),
        ("G forall n: Nat. {pop(n)} => val(n < 2)", "push(2) pop(2)", "For n = 2, `{pop(n)}`"),
        ("G forall j: Nat. val(j < #l) => val(l.j < 2)", "push(2)", "For j = 0, "),
        (
            "G ({push(1)} => X !{pop(1)})",
            "push(1) pop(1)",
            "step 1, and `{pop(1)}` holds at step 2",
        ),
        ("!{pop(0)} W {push(1)}", "push(0) pop(0)", "broken at step 2: every continuation"),
        ("val(#l > 0)", "", "broken in the initial state"),
        ("G {true}", "push(2) push(2) jam", "`{true}` fails in the deadlock"),
        (
            "forall n: Nat. G ({push(n)} => F {pop(n)})",
            "push(2) push(2) jam",
            "For n = 2, `{push(n)}` holds at step 1, but `F {pop(n)}` fails from the start.",
        ),
        ("G F {push(1)} => G val(l != [2, 2])", "push(2) push(2)", "`G F {push(1)}` holds from"),
    ],
)
def test_a_violation_says_what_fails_and_where(check, formula, stem, said):
    result = check(QUEUE, formula)
    assert (result.holds, labels(result.trace)) == (False, stem)
    assert said in result.explanation
    assert bool(result.loop) != ("stays in the deadlock" in result.explanation)


def test_a_detour_is_cut_out_of_a_loop():
    network = network_of(workers(2))
    stepper, steps = Stepper(network), []
    for text in ["req(0)", "req(1)", "work(0)", "ack(0)", "ack(1)"]:
        offered = stepper.steps(steps[-1].target if steps else network.initial)
        steps += [one for one in offered if label_text(one.label, network.evaluator) == text]
    run = Run(network.initial, (), tuple(steps))
    assert run.without_detour(2).loop == (*steps[:2], *steps[3:])
    assert run.without_detour(3) is None
    rest = run.without_detour(0).loop
    assert [step.label for step in rest] == [steps[1].label, steps[4].label]
    assert all(step in stepper.steps(step.source) for step in rest)


def test_a_long_continuation_does_not_bury_the_prefix(check):
    model = "act a; proc P(n: Nat) = (n < 3000) -> a . P(n + 1); init P(0);"
    assert [len(check(model, f"G val(n < {n})").trace) for n in (5, 2990)] == [5, 3000]


def test_a_failure_that_recurs_is_shown_in_the_loop(check):
    said = check(QUEUE, "F G val(#l < 1)").explanation
    assert "in each round of the loop `val(#l < 1)` fails after step 1" in said


def test_the_text_says_why_a_loop_is_fair_or_whom_it_starves(check):
    weak = check(LOCK, "fair weak; G F {enter(0)}")
    assert (labels(weak.trace), labels(weak.loop)) == ("", "enter(1) leave(1)")
    assert weak.explanation.splitlines()[1:] == [
        "The loop is weakly fair: Lock and User_1 take part; Asleep cannot move anywhere in it; "
        "User_0 cannot move after step 1.",
        "The loop starves User_0, which could move again and again. "
        "To leave such runs out, start the formula with `fair strong;`.",
    ]
    assert check(LOCK, "fair strong; G F {enter(0)}").holds
    assert "starves" not in check(LOCK, "G !{enter(1)}").explanation
    assert "with `fair weak;`" in check(workers(2), "G F {req(0) || work(0)}").explanation


def test_the_text_is_short_for_many_agents(check):
    assert "W_2 and 26 others, which could" in check(workers(30), "F {req(0)}").explanation
    assert "all 30 agents take part" in check(workers(30), "fair weak; F {ack(0)}").explanation


@pytest.mark.parametrize(
    ("formula", "notes"),
    [
        ("G ({push(1)} => F ({pop(1)} || {jam}))", []),
        ("G ({never} => F {jam})", ["the action `never` never occurs, so what it implies"]),
        ("G ({jam} => !F {push(7)})", ["the action `push(7)` never occurs"]),
        ("G (val(#l > 2) => F {jam})", ["`val(#l > 2)` is never true"]),
        ("G (val(#l > 2) => val(stuck))", ["`val(#l > 2)` is never true"]),
        ("G (val(#l == 0) && {pop(1)} => false)", ["`val(#l == 0) && {pop(1)}` is never true"]),
        ("G (!val(#l <= 2) => F {jam})", ["`!val(#l <= 2)` is never true"]),
        ("!F G !{jam} => G {pop(0)}", ["no run satisfies `!F G !{jam}`"]),
        ("G (G {jam} => X false)", ["`G {jam}` is never true"]),
        ("forall n: Nat. val(n < 9) => G (val(#l == n) => X val(#l < 3))", []),
        ("G F {jam} => G {pop(0)}", ["no run satisfies `G F {jam}`"]),
        ("G F {push(1)} => G !{jam}", []),
        ("G !{never}", []),
        ("forall n: Nat. G !{push(n + 7)}", []),
        ("forall n: Nat. val(n > 6 && n < 9) => G !({push(n)} || {never})", []),
        ("G !{never} && X !{push(7)}", []),
        ("G !({never} && X {jam})", ["the action `never` never occurs"]),
        ("forall n: Nat. val(n < 9) => G ({push(n)} => val(n < 3))", []),
        ("forall b: Bool. val(stuck != b) => val(l == []) => X val(l != [])", []),
        ("G ({never} => {jam}) && (G F {jam} => {jam})", ["never occurs", "no run satisfies"]),
        ("fair weak; G F {pop(0)} => F G !{push(0)} => F {jam}", ["no fair run satisfies `F G"]),
        ("val(2 < 1) => F {push(1)}", ["true whatever the model does"]),
    ],
)
def test_notes_on_a_property_that_holds(check, formula, notes):
    result = check(QUEUE, formula)
    assert (result.holds, len(result.notes)) == (True, len(notes))
    assert all(part in note for part, note in zip(notes, result.notes, strict=True))


@pytest.mark.parametrize(
    ("formula", "trace"),
    [
        ("G val(head(l) < 3)", []),
        ("{push(0)} => X G val(head(l) < 3)", ["push(0)", "pop(0)"]),
        ("G ({push(1)} => X !{pop(head([]))})", ["push(1)"]),
    ],
)
def test_a_needed_term_without_a_value_is_an_error(check, formula, trace):
    with pytest.raises(EvaluationError, match=r"head\(\[\]\) has no value") as caught:
        check(QUEUE, formula)
    assert caught.value.trace == trace


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("G (val(#l > 0) => val(head(l) < 3))", True),
        ("G ({push(1)} => X val(head(l) < 3))", True),
        ("F val(head(l) < 3)", True),
        ("X G val(head(l) < 2)", False),
        ("G F val(head(l) < 2)", False),
    ],
)
def test_a_term_without_a_value_may_not_be_needed(check, formula, holds):
    assert check(QUEUE, formula).holds is holds


def test_the_nearer_of_a_violation_and_a_missing_value_decides_an_invariant(check):
    with pytest.raises(EvaluationError, match="in the initial state"):
        check(QUEUE, "G val(head(l) < 2)")
    assert labels(check(QUEUE, "G val(l != [2] && (#l == 2 => l . 2 == 0))").trace[:1]) == "push(2)"


def test_an_infinite_model(check, monkeypatch):
    tune(monkeypatch, first_turn=20_000)
    late = check(ENDLESS, "fair weak; G val(Clock.n < 6)")
    assert (len(late.trace), len(late.loop)) == (6, 0)
    assert late.explanation.endswith("step 6: every continuation violates it.")
    assert labels(check(ENDLESS, "fair weak; G F {tick}").loop) == "show(0)"
    assert check(ENDLESS, "X X val(Clock.n < 3)").holds
    with pytest.raises(EvaluationError, match="has no value"):
        check(ENDLESS, "G val([1, 2, 3] . (Clock.n) > 0)")


def test_an_error_of_the_model_is_reported_unless_a_violation_comes_first(check):
    assert labels(check(FAULTY, "G val(n < 4)").trace) == "up up up up"
    assert labels(check(FAULTY, "F {up}").loop) == "stay"
    with pytest.raises(EvaluationError, match="head"):
        check(FAULTY, "G val(n < 5)")


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("(forall j: Nat. val(j < 10) => G F {ack(j)}) => G F {req(3)}", True),
        ("(forall j: Nat. G F {work(j)} => G F {ack(j)}) => G F {exists j: Nat. req(j)}", True),
        ("(forall j: Nat. G ({req(j)} => F {ack(j)})) => G ({work(3)} => F {ack(3)})", True),
        ("(forall j: Nat. G ({req(j)} => F {work(j)})) => G F {exists j: Nat. work(j)}", True),
        (
            "(forall j: Nat. G ({req(j)} => F {work(j)}))"
            " => forall j: Nat. G ({req(j)} => X F {work(j)})",
            True,
        ),
        ("fair weak; (forall j: Nat. G ({req(j)} => F {work(j)})) => F G !{ack(1)}", False),
        ("exists j: Nat. val(j < 10) && G !{work(j)}", False),
        ("G ({req(0)} => " + "X " * 60 + "!{ack(0)})", False),
        (" U ".join(["{req(0)}", "{ack(0)}", "{work(1)}"] * 20), False),
        ("!(" + " U ".join(["{req(0)}", "{ack(0)}", "{work(1)}"] * 20) + ")", True),
    ],
    ids=lambda value: str(value)[:60],
)
def test_testers_stay_small(check, monkeypatch, formula, holds):
    tune(monkeypatch, tester_work=20_000)
    assert check(workers(10), formula).holds is holds


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        (
            "forall j: Nat. val(j < 600) => G ({push(j mod 3)} => F {pop(j)} || X val(#l < j))",
            "parts",
        ),
        ("G ({push(0)} => " + "X " * 30 + "{pop(0)}) => G F {pop(1)}", "its tester takes more"),
        ("forall n: Nat. G ({push(n mod 2)} => F !{pop(n mod 7 + 3)})", "quantifier over `n`"),
    ],
    ids=["parts", "tester", "quantifier"],
)
def test_refusals(check, monkeypatch, formula, said):
    tune(monkeypatch, tester_work=5000, linear_parts=4000, samples=4)
    with pytest.raises(Undecided, match=said):
        check(QUEUE, formula)


def test_a_formula_that_is_too_long_is_refused_as_it_is_read(check):
    with pytest.raises(InputError, match=r":50001:1: .*more than 50,000 parts"):
        check(QUEUE, "true ||\n" * 60_000 + "syntax error")


def test_many_obligations_without_a_choice_are_joined_by_halves(check, monkeypatch):
    sizes, both = [], Moments.both
    monkeypatch.setattr(Moments, "both", lambda a, b: sizes.append(len(a | b)) or both(a, b))
    assert not check(QUEUE, " || ".join(f"X {{push({n})}}" for n in range(1, 513))).holds
    assert 512 < sum(sizes) < 512 * 40


@pytest.mark.parametrize(
    ("formula", "fault", "said"),
    [
        ("F G !{ack(0)}", lambda run: run._replace(loop=run.loop[:1]), "do not fit together"),
        ("F G !{work(0)}", lambda run: Run(run.start, ()), "does not violate the formula"),
        ("fair weak; F {req(0)} => F {ack(0)}", lambda run: Run(run.start, run.steps), "not fair"),
    ],
)
def test_a_faulty_run_is_never_a_verdict(check, monkeypatch, formula, fault, said):
    looped = run_search.RunSearch._looped
    monkeypatch.setattr(run_search.RunSearch, "_looped", lambda *given: fault(looped(*given)))
    with pytest.raises(Unconfirmed, match=said):
        check(workers(2), formula)


@pytest.mark.parametrize(
    ("stem", "loop", "kept", "expected"),
    [
        ("ab", "cab", 0, ("", "abc")),
        ("xabab", "abab", 0, ("x", "ab")),
        ("xbab", "ab", 2, ("xb", "ab")),
        ("xy", "aba", 0, ("xy", "aba")),
        ("xy", "", 0, ("xy", "")),
    ],
)
def test_a_lasso_is_shortened_to_the_same_run(stem, loop, kept, expected):
    assert Run((), stem, loop).shortened(kept)[1:3] == expected
