"""Counters are found in the text, held in binary, and mean what they would mean as whole values."""

from math import comb

import pytest

import wms_symbolic
from tests.support.command import ENGINES
from tests.support.networks import explicit, network_of
from tests.support.tuning import tune
from wms_symbolic.errors import EvaluationError
from wms_symbolic.symbolic.encoding.counters import Counters
from wms_symbolic.symbolic.space import Space
from wms_symbolic.system.tuning import TUNING

WALK = """act a, b, c;
    proc P(x: Int, y: Nat) = (x < 40) -> a . P(x = x + 3) + (x > -30) -> b . P(x = x - 7)
                           + (y + 1 < x) -> c . P(y = y + 2);
    init P(0, 0);"""


@pytest.fixture(autouse=True)
def on_diagrams(monkeypatch):
    tune(monkeypatch)


def process(parameters, *summands, data=""):
    """Each parameter is `name: Sort = value`, and each summand a guard and its updates."""
    declared, values = zip(*(p.split(" = ") for p in parameters), strict=True)
    body = " + ".join(f"({guard} -> a . P({updates}))" for guard, updates in summands)
    return f"{data} act a; proc P({', '.join(declared)}) = {body}; init P({', '.join(values)});"


def chosen(text):
    """The width of each variable in binary, and the variable that names its braid."""
    network = network_of(text)

    def name(owner):
        return owner and network.agents[owner[0]].names[owner[1] - 1]

    evident = Counters(network, TUNING).evident().items()
    return {name(o): (s.samples[0].bit_length(), name(s.braid)) for o, s in evident}


def explored(text, **options):
    space = Space(network_of(text), **options)
    space.explore()
    return space


def test_a_counter_to_three_stays_whole():
    assert chosen(process(["x: Nat = 0"], ("(x < 3)", "x + 1"))) == {}


def test_counters_that_are_compared_are_interleaved():
    text = process(
        ["x: Nat = 0", "y: Nat = 0", "z: Nat = 0"],
        ("(x < 1000)", "x = x + 1"),
        ("(y < x)", "y = y + 1"),
        ("true", "z = (z + 1) mod 64"),
    )
    assert chosen(text) == {"x": (10, "x"), "y": (10, "x"), "z": (6, "z")}


def test_places_of_a_net_get_the_width_of_its_tokens_and_stay_apart():
    places = [f"{name}: Nat = {50 * (name == 'p')}" for name in "pqrs"]
    moves = [
        (f"({s} > 0)", f"{s} = Int2Nat({s} - 1), {t} = {t} + 1") for s, t in ("pq", "qr", "rs")
    ]
    text = process(places, *moves, ("(s > 0)", "s = Int2Nat(s - 1)"))
    assert chosen(text) == {name: (6, name) for name in "pqrs"}


def test_an_index_into_a_table_stays_whole():
    step = ("(i < 200 && !f(i))", "i + 1, f[i -> true]")
    assert chosen(process(["i: Nat = 0", "f: Nat -> Bool = lambda n: Nat . false"], step)) == {}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("text", "count"),
    [
        (
            process(
                ["x: Nat = 0", "y: Nat = 0", "z: Nat = 0"],
                ("true", "x = (x + 1) mod 200"),
                ("true", "y = (y + 1) mod 200"),
                ("true", "z = (x + y) mod 200"),
            ),
            200**3,
        ),
        (
            process(
                ["x: Nat = 0", "y: Nat = 0"],
                ("sum n: Nat . (x + y + n <= 100000)", "x = x + n"),
                ("sum n: Nat . (n <= x)", "Int2Nat(x - n), y + n"),
            ),
            comb(100002, 2),
        ),
        (
            process(
                ["s: FSet(Nat) = {}"],
                ("sum i: Nat . (i < 30 && #s < 12)", "s + {i}"),
                ("sum i: Nat . (i in s)", "s - {i}"),
            ),
            sum(comb(30, size) for size in range(13)),
        ),
        (
            process(["b: FBag(Nat) = {:}"], ("sum i: Nat . (i < 12 && #b < 9)", "b + {i: 1}")),
            comb(21, 9),
        ),
        (
            process(
                ["s: Set(Nat) = {}", "t: Set(Nat) = {}"],
                ("sum i: Nat . (i < 20)", "s = s + {i}"),
                ("sum i: Nat . (i in s)", "t = t + {i}"),
            ),
            3**20,
        ),
        (
            process(
                ["v: R = r(0, 0)"],
                ("(x(v) < 600)", "r(x(v) + 1, y(v))"),
                ("(y(v) < x(v))", "r(x(v), y(v) + 1)"),
                data="sort R = struct r(x: Nat, y: Nat);",
            ),
            comb(602, 2),
        ),
    ],
    ids=["adder", "transfers", "set", "bag", "two sets", "record"],
)
def test_large_spaces_take_small_diagrams(engine, text, count):
    space = explored(text, engine=engine)
    assert space.count(space.reached) == count
    assert max(len(slot.values) for slot in space.encoding.slots) < 20


def test_a_counter_is_widened_only_as_far_as_it_gets():
    space = explored(process(["x: Nat = 20"], ("(x mod 7 != 0 || x mod 11 != 0)", "x + 1")))
    assert (space.count(space.reached), space.encoding.width) == (58, 7)


def test_an_unbounded_counter_is_reported_as_growing():
    space = Space(network_of(process(["x: Nat = 0"], ("true", "x + 1"))))
    while space.count(space.reached) < 2000:
        assert not space.explore(1000)
    name, values = space.progress().growing
    assert name == "P.x" and values >= 2000


def test_a_number_without_a_value_is_an_error_only_where_it_is_reached():
    text = process(["x: Nat = 30"], ("(Int2Nat(x - 2) > BOUND)", "Int2Nat(x - 1)"))
    space = explored(text.replace("BOUND", "0"))
    assert space.count(space.reached) == 29
    with pytest.raises(EvaluationError, match="Int2Nat") as raised:
        explored(text.replace("> BOUND", "!= 50"))
    assert len(raised.value.trace) == 29


def test_a_counter_can_hold_a_stuck_term():
    text = (
        process(
            ["x: Nat = 20", "on: Bool = true"],
            ("(on && x > 0)", "x = Int2Nat(x - 1)"),
            ("(on && x < 2)", "Int2Nat(x - 2), false"),
            ("(!on)", "30, true"),
        )
        .replace("(!on) -> a", "(!on) -> b(x)")
        .replace("act a;", "act a; b: Nat;")
    )
    space = explored(text)
    states = explicit(space.network).states
    assert space.encoding.has_cells and len(states) == 33
    assert set(space.states(space.reached)) == set(states)
    assert set(space.ranked(space.reached, range(33))) == set(states)


def test_a_counter_that_is_sent_at_each_step_takes_few_rounds():
    space = explored(
        """act send, take, pass: Nat;
        proc P(x: Nat) = (x < 500) -> send(x) . P(x + 1);
             Q(y: Nat) = sum n: Nat . (n >= y) -> take(n) . Q(n);
        init allow({pass}, comm({send | take -> pass}, P(0) || Q(0)));"""
    )
    assert space.count(space.reached) == 501
    assert space.progress().round < 50


def test_an_expression_may_lack_a_value_in_very_many_states(tmp_path):
    steps = ("(x < 5000)", "x = x + 1"), ("(y < x)", "y = y + 1")
    (path := tmp_path / "pair.mcrl2").write_text(process(["x: Nat = 0", "y: Nat = 0"], *steps))
    states = wms_symbolic.load(path).explore().states
    assert states.where("Int2Nat(y - x) == 0").count() == 5001


def test_ranks_follow_the_numbers():
    space = explored(WALK)
    states = sorted(explicit(space.network).states)
    assert space.encoding.has_cells
    assert list(space.ranked(space.reached, range(len(states)))) == states


def test_users_see_a_number_as_one_slot(tmp_path):
    (path := tmp_path / "walk.mcrl2").write_text(WALK)
    space = wms_symbolic.load(path).explore()
    states = [local[1:] for (local,) in explicit(network_of(WALK)).states]
    some = space.states.where("x + y < 0 || x mod 9 == y")
    wanted = {(x, y) for x, y in states if x + y < 0 or x % 9 == y}
    assert some.count() == len(wanted)
    function, bits = some.to_dd(), space.bits()
    assert bits == space.bits()
    assert list(bits) == ["P", "P.x", "P.y"]

    def value(name, ones):
        return bits[name].values[int("".join(str(int(ones[b])) for b in bits[name].names), 2)]

    rows = function.bdd.pick_iter(function, care_vars=set(function.bdd.vars))
    assert {(value("P.x", row), value("P.y", row)) for row in rows} == wanted
