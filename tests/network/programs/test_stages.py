"""Where sum variables get their values, and when a term without a value is an error."""

import pytest

from tests.support.networks import network_of
from wms_symbolic.errors import EvaluationError, Undecided
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.network.labels import label_text

DECLARATIONS = """
sort D = struct d0 | d1 | d2; Box = struct box(Nat, D) | none;
map half: D -> Nat;
eqn half(d0) = 0; half(d1) = 1;
act s, r, t: Nat; si, ri, ti: Int; s, r, t: D; s, r, t: Box; s, r, t: Nat # Nat; a, b, c; out: Nat;
proc Out(n: Nat) = out(n) . Out(n + 1);
"""


def pair(left, right, definitions=""):
    return network_of(
        f"""{DECLARATIONS}{definitions}
        init allow({{t, ti, c, out}}, comm({{s|r -> t, si|ri -> ti, a|b -> c}},
            ({left}) || ({right})));"""
    )


def first_labels(model):
    steps = Stepper(model).steps(model.initial)
    assert {step.target for step in steps} == Stepper(model).successors(model.initial)
    return {label_text(step.label, model.evaluator) for step in steps}


@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize(
    ("left", "right", "labels"),
    [
        ("sum n: Nat . s(n) . Out(n)", "sum m: Nat . (m < 2) -> r(m)", {"t(0)", "t(1)"}),
        ("sum p: Pos . s(p) . Out(p)", "sum m: Nat . (m < 2) -> r(m)", {"t(1)"}),
        ("sum p: Pos . s(p)", "r(0)", set()),
        ("sum n: Nat . si(n) . Out(n)", "ri(-1) + ri(1)", {"ti(1)"}),
        ("sum n: Nat . s(n, n) . Out(n)", "r(1, 2) + r(3, 3)", {"t(3, 3)"}),
        ("sum n: Nat . s(n, n)", "r(1, 2)", set()),
        ("sum n: Nat . s(n + 1, n)", "sum m: Nat . r(m, 4) . Out(m)", {"t(5, 4)"}),
        ("sum n: Nat . s(n, 2) . Out(n)", "sum m: Nat . r(1, m) . Out(m)", {"t(1, 2)"}),
        ("sum n: Nat, d: D . s(box(n, d)) . Out(n)", "r(box(7, d1)) + r(none)", {"t(box(7, d1))"}),
        ("sum n: Nat . (n < 3) -> s(2 * n)", "sum m: Nat . (m < 3) -> r(m + 2)", {"t(2)", "t(4)"}),
        (
            "sum x, y: Nat . (x < 2 && y > x) -> s(x, y)",
            "sum x, y: Nat . (y < 2) -> r(x, y) . Out(x)",
            {"t(0, 1)"},
        ),
        ("sum x: Int . (x > -2) -> si(x)", "sum y: Int . (y < 1) -> ri(y)", {"ti(-1)", "ti(0)"}),
        (
            "sum x, y: Nat . (x == 1) -> s(x, y) + sum x, y: Nat . (y == 2) -> s(x, y)",
            "sum x, y: Nat . (x < 2 && y == x + 2) -> r(x, y)",
            {"t(1, 3)", "t(0, 2)"},
        ),
    ],
)
def test_partners_find_their_common_data(left, right, labels, swapped):
    assert first_labels(pair(right, left) if swapped else pair(left, right)) == labels


def test_each_side_offers_its_state_to_the_other():
    model = pair(
        "L(1)",
        "R(2)",
        """proc L(x: Nat) = sum y: Nat . s(x, y) . L(x + y);
                R(y: Nat) = sum x: Nat . r(x, y) . R(x * y);""",
    )
    assert first_labels(model) == {"t(1, 2)"}
    (rule,) = model.rules
    assert [stage.query.final for stage in model.stages(rule, False)] == [False, True, True]


def test_bounds_that_depend_on_both_states_are_joined():
    model = pair(
        "L(-2)",
        "R(1)",
        """proc L(low: Int) = sum x: Int . (x > low) -> si(x) . L(x);
                R(high: Int) = sum y: Int . (y < high) -> ri(y) . R(high - 1);""",
    )
    assert first_labels(model) == {"ti(-1)", "ti(0)"}


STORE = """
proc Store(n: Nat) = sum k: Nat . s(n + k, k) . Store() + s(n) . Store(n + 1) + out(n) . Store();
     Client(m: Nat) = sum x: Nat . r(x, 1) . Client(x) + sum x: Nat . r(x, 2) . Client(x)
                    + r(m) . Client();
"""


def test_a_constant_needs_no_stage_and_a_state_is_never_an_input():
    model = pair("Store(0)", "Client(0)", STORE)
    shapes = sorted(
        [(len(stage.inputs), len(stage.outputs)) for stage in model.stages(rule, False)]
        for rule in model.rules
    )
    assert shapes == [[(0, 0)], [(0, 1), (0, 1)], [(0, 1), (1, 0)], [(0, 1), (1, 0)]]
    programs = [
        program
        for rule in model.rules
        for stage in model.stages(rule, False)
        for program in stage.query.programs
    ]
    assert {program.plan.cost for program in programs} == {0}


def test_an_unlabelled_run_reads_nothing_for_the_label():
    model = pair("Store(0)", "Client(0)", STORE)
    (rule,) = [rule for rule in model.rules if len(rule.ports) == 1]
    reads = [model.stages(rule, flag)[0].query.programs[0].reads for flag in (False, True)]
    assert reads == [(), (0,)]


def test_infinitely_many_labels_matter_only_when_they_are_asked_for():
    model = pair("sum n: Nat . s(n)", "sum m: Nat . r(m)")
    assert len(Stepper(model).successors(model.initial)) == 1
    with pytest.raises(EvaluationError, match=r"\b[nm]\b"):
        Stepper(model).steps(model.initial)
    hidden = network_of("act a: Nat; init hide({a}, sum n: Nat . a(n) . delta);")
    assert first_labels(hidden) == {"tau"}


def test_the_error_names_the_variable_that_nothing_bounds():
    model = pair("sum amount: Nat . s(amount) . Out(amount)", "sum m: Nat . r(m)")
    with pytest.raises(EvaluationError, match="amount"):
        Stepper(model).successors(model.initial)


PARTIAL = """
proc Head(l: List(Nat)) = s(head(l)) . Head(tail(l));
     Keep(n: Nat, l: List(Nat)) = s(n) . Keep(head(l), tail(l));
     Index(l: List(Nat)) = sum i: Nat . (i < #l) -> s(head(l), i) . Index(tail(l));
     Want(n: Nat) = r(n) . Want(n + 1);
     WantD(d: D) = r(d) . WantD(d0);
     When(n: Nat) = sum m: Nat . (n > 0) -> r(m) . When(m);
     Both(n: Nat) = sum m: Nat . r(m, n) . Both(m);
"""


@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize(
    ("left", "right", "labels"),
    [
        ("Head([])", "b . When(1)", set()),
        ("Head([])", "When(0)", set()),
        ("Head([])", "When(1)", None),
        ("Head([])", "Want(1)", None),
        ("Keep(1, [])", "Want(2)", set()),
        ("Keep(1, [])", "Want(1)", None),
        ("Index([])", "Both(0)", set()),
        ("sum d: D . s(d) . Out(half(d))", "WantD(d1)", {"t(d1)"}),
        ("sum d: D . s(d) . Out(half(d) + 1)", "WantD(d2)", None),
        ("sum d: D . s(d) . Out(half(d))", "sum e: D . (e != d2) -> r(e)", {"t(d0)", "t(d1)"}),
        ("sum n: Nat . a . Out(n)", "When(0)", set()),
    ],
)
def test_a_missing_value_is_an_error_only_if_the_partner_is_ready(left, right, labels, swapped):
    model = pair(right, left, PARTIAL) if swapped else pair(left, right, PARTIAL)
    if labels is None:
        with pytest.raises(EvaluationError):
            Stepper(model).successors(model.initial)
    else:
        assert first_labels(model) == labels


def test_communication_compares_by_the_equations_of_the_model():
    data = """sort C; cons red, crimson, blue: C; act s, r, t: C;
        eqn red == crimson = true; crimson == red = true; red == blue = false; blue == red = false;
        proc P(c: C) = s(c) . P(blue);"""
    body = "comm({s|r -> t}, P(red) || (r(crimson) . delta + r(blue) . r(blue) . delta))"
    model = network_of(f"{data} init allow({{t}}, {body});")
    (step,) = Stepper(model).steps(model.initial)
    assert Stepper(model).steps(step.target) == []
    with pytest.raises(Undecided, match="own equations"):
        network_of(f"{data} init allow({{s|r}}, {body});")
