"""Which agents step together, under which label."""

import pytest

from tests.support.networks import explicit, network_of
from wms_symbolic.errors import Undecided
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.network.labels import label_text

DECLARATIONS = "act a, b, c, d, e; s, r, t: Nat; s, r, t: Bool;\n"


def network(init, definitions=""):
    return network_of(f"{DECLARATIONS}{definitions} init {init};")


def first_labels(model):
    steps = Stepper(model).steps(model.initial)
    return {label_text(step.label, model.evaluator) for step in steps}


def side_by_side(template, count):
    return " || ".join(template.format(i=i, next=(i + 1) % count) for i in range(count))


@pytest.mark.parametrize(
    ("init", "labels"),
    [
        ("a || b || a", "a b a|a a|b a|a|b"),
        ("allow({a, a|b}, a || b || c)", "a a|b"),
        ("allow({a}, a || tau)", "a tau"),
        ("allow({a}, hide({b}, a|b || b || c))", "a tau"),
        ("hide({b}, allow({a, b|c}, a || b || c))", "a c"),
        ("block({b}, rename({a -> b, b -> a}, a || b|c))", "a|c"),
        ("allow({a|a}, rename({b -> a}, a || b))", "a|a"),
        ("allow({a}, a || b) || allow({b}, a || b)", "a b a|b"),
        ("allow({a|a}, allow({a}, a || a))", ""),
        ("comm({a|b -> c}, a || b)", "a b c"),
        ("comm({a|b -> c}, a|b|b)", "b|c"),
        ("comm({a|b -> a}, a || b || b)", "a b b|b a|b"),
        ("allow({d}, comm({a|b|c -> d}, a || b || c))", "d"),
        ("allow({d}, comm({c|e -> d}, comm({a|b -> c}, a || b) || e))", "d"),
        ("allow({c}, comm({a|b -> c}, allow({a, b}, a || b)))", ""),
        ("allow({c}, comm({a|b -> c}, allow({a, b, a|b}, a || b)))", "c"),
        ("allow({a|b}, comm({a|b -> c}, a || b))", ""),
        ("block({c}, comm({a|b -> c}, a || b))", "a b"),
        ("hide({a, b}, comm({a|b -> c}, a || b))", "tau c"),
        ("comm({s|r -> t}, s(1) || (r(1) + r(2)))", "s(1) r(1) r(2) t(1) r(2)|s(1)"),
        ("allow({t, s|r}, comm({s|r -> t}, s(1) || r(true)))", "r(true)|s(1)"),
        ("allow({t}, comm({s|r -> t}, (s(1) + s(true)) || sum x: Bool . r(x)))", "t(true)"),
        ("allow({s|r}, comm({s|r -> t}, s(true) || sum x: Bool . r(x)))", "r(false)|s(true)"),
        ("allow({t|t}, comm({s|s -> t}, s(1)|s(2) || s(2) || (s(1) + s(3))))", "t(1)|t(2)"),
        ("comm({s|s -> t}, s(1)|s(1)|s(2)|s(1))", "s(1)|s(2)|t(1)"),
        (
            "comm({s|r -> t}, sum x: Bool . s(x)|r(true))",
            "t(true) r(true)|s(false)",
        ),
        (
            "allow({d|t}, comm({a|b -> d}, comm({s|r -> t}, a|s(1) || sum n: Nat . b|r(n))))",
            "d|t(1)",
        ),
    ],
)
def test_labels_of_the_first_steps(init, labels):
    assert first_labels(network(init)) == set(labels.split())


@pytest.mark.parametrize(
    ("init", "states", "transitions"),
    [
        ("allow({a, b}, tau . b . delta || a . delta)", 6, 8),
        ("hide({c}, allow({a, b, c}, c . b . delta || a . delta))", 6, 7),
        ("hide({a, b}, block({c}, comm({a|b -> c}, a . delta || b . delta)))", 4, 4),
        ("hide({a, b, c}, comm({a|b -> c}, a . delta || b . delta))", 4, 5),
        ("allow({a}, a || tau)", 5, 6),
        ("block({b}, a || b)", 2, 1),
        ("a || b . delta", 4, 5),
    ],
)
def test_silent_steps_join_others_and_termination_joins_none(init, states, transitions):
    space = explicit(network(init))
    assert (len(space.states), len(space.transitions)) == (states, transitions)


def test_an_action_called_terminate_is_an_ordinary_one():
    model = network_of("act a, Terminate; init allow({a|Terminate}, a || Terminate);")
    labels = {label_text(label, model.evaluator) for _, label, _ in explicit(model).transitions}
    assert labels == {"Terminate|a", "Terminate1"}


def test_constant_arguments_say_who_talks_to_whom():
    count = 300
    model = network_of(
        f"""act get, put, up, down, lock, free: Nat # Nat;
        proc Phil(n, m: Nat) = get(n, n) . get(n, m) . put(n, n) . put(n, m) . Phil();
             Fork(n: Nat) = sum p: Nat . up(p, n) . down(p, n) . Fork();
        init allow({{lock, free}}, comm({{get|up -> lock, put|down -> free}},
            {side_by_side("Phil({i}, {next}) || Fork({i})", count)}));"""
    )
    pairs = {frozenset(port.agent for port in rule.ports) for rule in model.rules}
    forks = [(i, fork % count) for i in range(count) for fork in (i, i + 1)]
    assert pairs == {frozenset((2 * i, 2 * fork + 1)) for i, fork in forks}
    assert len(model.rules) == 4 * count
    assert model.exact_rules() == model.rules


RING = "proc P(i, j: Nat) = s(j) . r(i) . P();"


@pytest.mark.parametrize(
    ("template", "rules"),
    [
        ("{}", 200),
        ("comm({{s|r -> t}}, {})", 200),
        ("hide({{t}}, comm({{s|r -> t}}, {}))", 200),
        ("block({{s, r}}, comm({{s|r -> t}}, {}))", 100),
        ("allow({{t, t|t, t|t|t}}, comm({{s|r -> t}}, {}))", 100),
    ],
)
def test_steps_that_split_make_no_rules_and_too_many_exact_ones_are_refused(template, rules):
    model = network(template.format(side_by_side("P({i}, {next})", 100)), RING)
    assert len(model.rules) == rules
    with pytest.raises(Undecided, match="add `allow`"):
        model.exact_rules()


def test_hidden_steps_are_companions_and_not_sets_of_rules():
    template = "hide({{t}}, block({{s, r}}, comm({{s|r -> t}}, {})))"
    assert (
        len(network(template.format(side_by_side("P({i}, {next})", 60)), RING).exact_rules()) == 60
    )

    # Each of the 10 links of a ring can fire if its neighbours do not: the Lucas number, less one.
    ring = "proc P(i, j: Nat) = (s(j) + r(i)) . P();"
    model = network(template.format(side_by_side("P({i}, {next})", 10)), ring)
    assert len(Stepper(model).steps(model.initial)) == 123 - 1


def test_a_barrier_of_many_parties_is_one_rule():
    parties = 60
    entry = "|".join(["a"] * parties)
    model = network(f"allow({{b}}, comm({{{entry} -> b}}, {side_by_side('a . delta', parties)}))")
    assert [len(rule.ports) for rule in model.rules] == [parties]
    model = network(f"allow({{{entry}}}, {side_by_side('a . delta', parties)})")
    assert [len(rule.ports) for rule in model.rules] == [parties]


def test_warns_of_an_allowed_action_that_cannot_occur():
    model = network("allow({a, t, a|a, b|c}, comm({s|r -> t}, (a + b) || c . s(1) || r(2)))")
    assert [warning.splitlines()[0] for warning in model.warnings] == [
        "model.mcrl2:2:17: warning: `t` is allowed, but can never occur",
        "model.mcrl2:2:20: warning: `a|a` is allowed, but can never occur",
    ]


def test_does_not_warn_if_another_instance_has_the_action():
    definitions = "proc Q(n: Nat) = allow({t}, comm({s|r -> t}, s(1) || r(n)));"
    assert network("Q(1) || Q(2)", definitions).warnings == []
    assert len(network("Q(3) || Q(2)", definitions).warnings) == 1


def test_a_pipeline_that_hides_each_link_has_a_rule_per_step():
    init = "P(0, 1)"
    for i in range(1, 30):
        init = f"hide({{t}}, allow({{s, r, t}}, comm({{s|r -> t}}, {init} || P({i}, {i + 1}))))"
    model = network(init, RING)
    assert len(model.exact_rules()) == len(model.rules) == 30 + 30 + 29


def test_does_not_warn_of_an_action_that_a_constant_turns_off():
    definitions = "map on: Bool; eqn on = false; proc Q = on -> a . Q + d . Q; Unused = e . Unused;"
    (warning,) = network("allow({c, d, e}, comm({a|b -> c}, Q || b))", definitions).warnings
    assert "`e` is allowed" in warning
