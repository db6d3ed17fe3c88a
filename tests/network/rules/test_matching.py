"""Many pairs in one multi-action: no step is lost, and equivalent matchings make no more rules."""

import random

import pytest

from tests.explicit.test_random_networks import Definition
from tests.support.networks import explicit, network_of
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.network import ports
from wms_symbolic.network.labels import label_text

PAIRS = 30


def many(template, count=PAIRS, separator="|"):
    return separator.join(template.format(i=i, back=count - 1 - i, odd=i % 2) for i in range(count))


def apart(template, count=PAIRS):
    return many(template, count, " || ")


def matched(body, entry="s|r", count=PAIRS):
    return f"allow({{{many('t', count)}}}, comm({{{entry} -> t}}, {body}))"


XS = many("x{i}", separator=", ")
CROSSED = f"{many('s|v')} || {many('r|u')}"
PROCESSES = f"""
    act s, r, t, u, v, w; s, r, t, u, v, w: Nat;
    proc Same(n: Nat) = {many("s(n)")} . Same((n + 1) mod 3);
         Rising(n: Nat) = {many("s(n + {i})")} . Rising((n + 1) mod 3);
         Alike(m: Nat) = {many("r(m)")} . Alike((m + 1) mod 3);
         Falling(m: Nat) = {many("r(m + {back})")} . Falling((m + 1) mod 3);
         Deaf = sum {XS}: Nat . {many("r(x{i})")} . Deaf;
         Total(k: Nat) = sum {XS}: Nat . (k < 480) -> {many("r(x{i})")} . Total({many("x{i}", separator="+")});
         Keeps(l: List(Nat)) = sum {XS}: Nat . (#l < 99) -> {many("r(x{i})")} . Keeps([{XS}]);
         Drops = sum x: Nat . r(x) . Drops;
         Holds(k: Nat) = sum x: Nat . (k < 5) -> r(x) . Holds(x);
"""  # noqa: E501


@pytest.mark.parametrize(
    ("init", "states"),
    [
        (matched(f"{many('s')} || {many('r')}"), 3),
        (matched(f"{many('s({odd})')} || {many('r({odd})')}"), 3),
        (matched(f"{many('s({i})')} || {many('r({back})')}"), 3),
        (f"comm({{s|r -> t}}, {many('s')} || {many('r')})", 5),
        (matched("Same(0) || Alike(0)"), 3),
        (matched("Same(0) || Alike(1)"), 1),
        (matched("Rising(0) || Falling(0)"), 3),
        (matched(f"Rising(0) || {many('r({back})')}"), 2),
        (matched("Deaf || Rising(0)"), 3),
        (matched("Rising(0) || Total(0)"), 4),
        (matched("Keeps([]) || Same(0)"), 4),
        (matched(f"{many('s')} || {many('r')} || {many('u')}", "s|r|u"), 3),
        (matched(f"{many('s')} || {many('s')}", "s|s"), 3),
        (matched(f"{many('s')} || {apart('r')}"), 3),
        (matched(f"Rising(0) || {apart('Drops')}"), 3),
        (matched(f"Same(0) || {apart('Holds(0)')}"), 4),
        (matched(apart("s || r")), 3),
        (matched(apart("s({odd}) || r({odd})")), 3),
        (matched(apart("s({i}) || Drops")), 2),
        (matched(apart("s|s || r|r", PAIRS // 2)), 3),
        (matched(apart("s || r || u", 12), "s|r|u", 12), 3),
        (f"allow({{{many('t|w')}}}, comm({{s|r -> t, u|v -> w}}, {CROSSED}))", 3),
    ],
    ids=range(22),
)
def test_equivalent_matchings_are_one_rule(init, states):
    network = network_of(f"{PROCESSES} init {init};")
    assert len(network.rules) <= 4
    assert len(explicit(network).states) == states


def random_model(chance):
    """A few agents with one multi-action each, in which names and arguments repeat."""
    has_data = chance.random() < 0.8
    entry = chance.choice(["s|r", "s|r", "s|r", "s|s", "s|r|u", "s|r|r"])
    names = entry.split("|")
    longest = chance.choice([1, 2, 4])
    processes = []
    for index in range(chance.randint(2, 6 if longest < 4 else 3)):
        own = names if chance.random() < 0.3 else [names[index % len(names)]]
        styles = ["{c}", "at(n)", "at(n + {i})", "x{i}", "x{i}", "x0", "d0"]
        styles = chance.sample(styles, chance.choice([1, 1, 2]))
        count = chance.randint(1, longest)
        arguments = [
            chance.choice(styles).format(c=chance.choice(["d0", "d1"]), i=i) for i in range(count)
        ]
        actions = "|".join(chance.choice(own) + (f"({a})" if has_data else "") for a in arguments)
        summed = sorted({a for a in arguments if a[0] == "x"})
        kept = chance.choice([[], [], summed, summed[:1]])
        factors = chance.choice(["1111", "1248"])
        update = " + ".join(["n + 1", *[f"{f} * of({x})" for f, x in zip(factors, kept)]])  # noqa: B905
        head = f"sum {', '.join(summed)}: D . " if summed else ""
        processes.append(f"P{index}(n: Nat) = (n < 99) -> {head}{actions} . P{index}({update});")
    body = " || ".join(f"P{i}({chance.randrange(2)})" for i in range(len(processes)))
    body = f"comm({{{entry} -> t}}, {body})"
    if chance.random() < 0.2:
        body = f"comm({{t|{chance.choice('tr')} -> w}}, {body})"
    allowed = [["t"] * chance.randint(1, 4) + chance.choice([[], [], ["s"], ["w"]]) for _ in "ab"]
    entries = ", ".join({"|".join(sorted(names)): None for names in allowed})
    outside = chance.choice([f"allow({{{entries}}}, ", "block({s, r}, ", "hide({w}, "])
    return f"""sort D = struct d0 | d1; map at: Nat -> D; of: D -> Nat; var n: Nat;
        eqn at(n) = if(n mod 3 == 1, d1, d0); of(d0) = 0; of(d1) = 1;
        act s, r, u, t, w{": D" if has_data else ""};
        proc {" ".join(processes)} init {outside}{body});"""


def check_random_model(seed):
    text = random_model(random.Random(seed))
    network = network_of(text)
    definition = Definition(network)
    if definition.effort(network.initial) <= 600:
        found = {(step.label, step.target) for step in Stepper(network).steps(network.initial)}
        assert found == definition.transitions(network.initial), text


def test_random_multi_actions_have_the_steps_that_the_operators_define(monkeypatch):
    monkeypatch.setattr(ports, "_MANY_ACTIONS", 2)
    for seed in range(80):
        check_random_model(seed)


@pytest.mark.parametrize(
    "merged", ["rename({u -> s}, Both(0))", "comm({u|v -> s}, Both(0) || Hears(0))"]
)
def test_actions_that_get_one_name_are_matched_in_any_order(merged):
    both = f"{many('s(n + 2 * {i})', 5)}|{many('u(n + 2 * {i} + 1)', 5)}"
    network = network_of(f"""
        act s, r, t, u, v: Nat;
        proc Both(n: Nat) = {both} . Both((n + 1) mod 3);
             Hears(n: Nat) = {many("v(n + 2 * {i} + 1)", 5)} . Hears((n + 1) mod 3);
             Takes(n: Nat) = {many("r(n + {i})", 10)} . Takes((n + 1) mod 3);
        init {matched(f"{merged} || Takes(0)", count=10)};""")
    assert len(explicit(network).states) == 3


def test_constants_tell_the_partners_of_a_long_multi_action_apart():
    network = network_of(f"""
        act s, r, t: Nat # Nat;
        proc Clock(n: Nat) = {many("s({i}, n)")} . Clock((n + 1) mod 3);
             Node(id, k: Nat) = sum x: Nat . (k < 9) -> r(id, x) . Node(id, x);
        init {matched(f"Clock(0) || {apart('Node({i}, 2)')}")};""")
    assert len(network.rules) == 1
    assert len(explicit(network).states) == 3


def test_the_port_that_meets_all_others_is_joined_first():
    network = network_of(f"""{PROCESSES}
        proc Counts(n: Nat) = r(n) . Counts((n + 1) mod 3);
        init {matched(f"{apart('Counts(0)')} || Same(0)")};""")
    (rule,) = network.rules
    assert network.stages(rule, False)[0].port.agent == PAIRS
    assert len(explicit(network).states) == 3


def test_a_long_multi_action_that_meets_nobody_shows_a_term_without_a_value():
    network = network_of(f"""
        map f: Nat -> Nat; eqn f(0) = 1; act s: Nat;
        proc P(n: Nat) = (n < 2) -> {many("s(n + {i})", 4)}|s(f(n)) . P(n + 1);
        init P(1);""")
    (step,) = Stepper(network).steps(network.initial)
    assert label_text(step.label, network.evaluator) == "s(1)|s(2)|s(3)|s(4)|s(f(1))"
