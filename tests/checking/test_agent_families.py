"""`Pilot(p).x` and `Pilot(p)@Point` mean the agent that starts with that argument."""

import pytest

from tests.support.command import ENGINES
from wms_symbolic import EvaluationError, InputError, invariant, loads, ltl

PILOTS = """
map pilots: Pos; eqn pilots = 3;
act ask, grant, take, give, back, free: Pos; run, show: Nat;
proc Pilot(id: Pos) = ask(id) . Busy(id, 0);
     Busy(id: Pos, runs: Nat) = (runs < id) -> run(runs) . Busy(id, runs + 1)
                              + give(id) . Pilot(id);
     Pilots(n: Pos) = (n == 1) -> Pilot(1) <> (Pilot(n) || Pilots(Int2Pos(n - 1)));
     Site(last, busy: Nat) = sum id: Pos . (busy < 2) -> grant(id) . Site(id, busy + 1)
                           + sum id: Pos . (busy > 0) -> back(id) . Site(0, Int2Nat(busy - 1))
                           + show(last) . Site();
init allow({take, run, free, show}, comm({ask | grant -> take, give | back -> free},
       Site(0, 0) || Pilots(pilots)));
"""
LINKS = """
sort Side = struct left | right;
act pass: Side # Nat # Bool; rest;
proc Link(side: Side, n: Nat, up: Bool) =
       pass(side, n, up) . Link(up = !up) + (n == 7) -> rest . Resting;
     Resting = rest . Resting;
init allow({pass, rest}, Link(left, 0, true) || Link(right, 7, false) || Link(left, 7, true));
"""
EVERY = "forall p: Pos . p <= pilots => "


@pytest.mark.parametrize("strategy", ["explicit", "bfs"])
@pytest.mark.parametrize("engine", ENGINES)
def test_sets_are_those_that_a_look_at_each_state_gives(engine, strategy):
    states = loads(PILOTS).explore(engine=engine, strategy=strategy).states

    def runs(state, p):
        return state.get(f"Pilot_{p}.runs")

    def busy(state):
        return [p for p in (1, 2, 3) if state[f"Pilot_{p}"] == "Busy"]

    meanings = {
        "Pilot(2)@Busy": lambda s: 2 in busy(s),
        "!Pilot(last)@Busy": lambda s: s["Site.last"] not in (0, *busy(s)),
        "Pilot(last - 1).runs == 1": lambda s: runs(s, s["Site.last"] - 1) == 1,
        "Pilot(last + 1).runs != 1": lambda s: runs(s, s["Site.last"] + 1) not in (None, 1),
        "Pilot(last).id == last || last == 0": lambda s: True,
        "Pilot(Pilot(3).runs)@Busy": lambda s: runs(s, 3) in busy(s),
        "Pilot(4).runs == Pilot(4).runs": lambda s: False,
        EVERY + "Pilot(p)@Busy => Pilot(p).runs == p": lambda s: all(
            runs(s, p) == p for p in busy(s)
        ),
        "exists p, q: Pos . p < q && q <= 3 && Pilot(p)@Busy && Pilot(q)@Busy": lambda s: (
            len(busy(s)) == 2
        ),
    }
    for text, meaning in meanings.items():
        assert set(states.where(text)) == set(filter(meaning, states)), text


@pytest.mark.parametrize("pilots", [1, 2, 3, 5])
def test_one_property_serves_every_number_of_agents(pilots):
    space = loads(PILOTS, {"pilots": pilots}).explore()
    verdicts = {
        invariant(EVERY + "Pilot(p)@Busy => Pilot(p).runs <= p"): True,
        invariant(EVERY + "Pilot(p)@Busy => Pilot(p).runs < 3"): pilots < 3,
        invariant("pilots >= 2 => !Pilot(2)@Busy"): pilots < 2,
        "[true*] forall p: Pos . [take(p)] val(Pilot(p).runs == 0)": True,
        "forall p: Pos . val(p <= pilots) => <true*> val(Pilot(p)@Busy)": True,
        ltl("forall p: Pos . G ({take(p)} => X val(Pilot(p)@Busy))"): True,
        ltl("forall p: Pos . val(p <= pilots) => F val(Pilot(p)@Busy)"): False,
    }
    assert {formula: space.check(formula).holds for formula in verdicts} == verdicts


def test_the_explanation_reads_only_the_agent_that_is_meant():
    model = loads(PILOTS)
    told = model.check(invariant(EVERY + "Pilot(p)@Busy => Pilot(p).runs < 3")).explanation
    assert told.endswith("fails for p = 3, where Pilot_3 is at Busy, Pilot_3.runs = 3.")
    told = model.check(invariant("last > 0 => Pilot(last).runs < 3")).explanation
    assert told.endswith("fails, where Site.last = 3, Pilot_3.runs = 3.")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Pilot(last)@Pilot", "there is no agent `Pilot(0)`"),
        ("exists p: Nat . p < 2 && Pilot(p).id != p", "no agent `Pilot(0)` with a variable `id`"),
        ("Pilot(2).runs == 0", "`Pilot_2.runs` has no value here, since its agent is not using it"),
    ],
)
def test_a_verdict_never_rests_on_an_agent_that_is_not_there(text, message):
    with pytest.raises(EvaluationError) as caught:
        loads(PILOTS).check(invariant(text))
    assert caught.value.message.endswith(message) and caught.value.at.offset == text.index("Pilot")


def test_several_arguments_of_any_sort_choose_an_agent():
    space = loads(LINKS).explore()
    where = space.states.where
    assert where("Link(left, 7).up") == where("Link_left_7.up")
    assert where("Link(right, 7)@Resting") == where("Link_right_7@Resting") != where("false")
    assert where("!Link(left, 0)@Resting") == space.states
    assert not where("Link(right, 0).up || !Link(right, 0).up")


def test_a_map_with_the_name_of_a_process_is_still_called():
    maps = "map P: Nat -> List(Nat); n: Nat; var k: Nat; eqn P(k) = [k, 9]; n = 1;"
    space = loads(maps + "act a: Nat; proc P(n: Nat) = a(n) . P(); init P(4);").explore()
    assert space.check(invariant("P(4) . n == 9 && P(4)@P")).holds


@pytest.mark.parametrize(
    ("model", "text", "message", "hint"),
    [
        (LINKS, "Link(left).up", "do not tell `Link_left_0` and `Link_left_7`", "more arguments"),
        (PILOTS, "Pilot(1, 2)@Busy", "`Pilot` starts with 1 argument, not 2", None),
        (PILOTS, "Pilot(true)@Busy", "must be Int, not Bool", None),
        (PILOTS, "Pilot(1).run == 0", "`Pilot` has no variable `run`", "`runs`?"),
        (PILOTS, "Pilot(1)@run", "no control point `run`", "`Pilot`, `Busy`"),
        (PILOTS, "Pilto(1)@Busy", "no agent `Pilto`", "`Pilot`?"),
        (PILOTS, "Pilot(1)", "unknown name `Pilot`", "`Pilot(...)@Point`"),
        (PILOTS, "Pilot@Busy", "no agent `Pilot`", "say which: `Pilot_3`"),
        (PILOTS, "Pilot_4@Busy", "no agent `Pilot_4`", "`Pilot(4)`"),
        (PILOTS, "Pilot_4.runs == 0", "unknown name `Pilot_4.runs`", "`Pilot(4)`"),
    ],
)
def test_a_wrong_name_is_explained(model, text, message, hint):
    with pytest.raises(InputError) as caught:
        loads(model).check(invariant(text))
    assert message in caught.value.message
    assert hint is None or hint in caught.value.hint


def test_an_action_formula_cannot_read_an_agent():
    with pytest.raises(InputError, match="cannot be read here"):
        loads(PILOTS).check("[run(Pilot(1).runs)]false")


def test_a_long_chain_of_choices_is_not_copied_at_each_link():
    names = [f"c{n}" for n in range(40)]
    agents = " || ".join(f"Lamp({name})" for name in names)
    text = f"""
    sort Colour = struct {" | ".join(names)};
    act flip, press, off, lift, turn: Colour;
    proc Lamp(c: Colour) = flip(c) . On(c); On(c: Colour) = off(c) . Lamp(c);
         Hand = sum c: Colour . press(c) . Holding(c); Holding(c: Colour) = lift(c) . Hand;
    init allow({{turn}}, comm({{flip | press -> turn, off | lift -> turn}}, Hand || {agents}));
    """
    assert loads(text).explore(strategy="bfs").states.where("Lamp(Hand.c)@On").count() == 40


@pytest.mark.parametrize("pilots", [1, 2])
def test_the_lifecycle_of_an_agent_is_that_of_its_control_points(pilots, tmp_path):
    space, table = loads(PILOTS, {"pilots": pilots}).explore(), tmp_path / "table"
    table.write_text("Pilot -> Busy\n")
    found = space.lifecycle("Pilot_1", table)
    assert [(change.ends, change.permitted) for change in found.changes] == [
        (("Pilot", "Busy"), True),
        (("Busy", "Pilot"), False),
    ]
    assert tuple(found.traces["Busy", "Pilot"]) == ("take(1)", "free(1)")
    table.write_text("Pilot -> 1\n")
    with pytest.raises(InputError, match="no control point `1`"):
        space.lifecycle("Pilot_1", table)
