"""Recursion through `||`: against the text written out, arithmetic and mCRL2; names; refusals."""

import cProfile
import re
import shutil
import subprocess
import warnings

import pytest

from tests.support.command import answer
from tests.support.crowds import crowd
from tests.support.networks import random_network
from wms_symbolic import InputError, loads, sweep
from wms_symbolic.batch.comparing.written_agents import text_for_mcrl2
from wms_symbolic.errors import Source
from wms_symbolic.language.reading import read_model
from wms_symbolic.network.agents import writing_out
from wms_symbolic.network.network import Network
from wms_symbolic.network.rules import scopes

HEAD = (
    "sort T = struct z | t(T, T); Id = struct id(Nat); map size, open: Nat; eqn size = 3;"
    "act a, b: Nat; c; proc P(i: Nat) = a(i) . b(i) . P(i); Once(i: Nat) = a(i);\n"
)
DOWN = "R(n: Nat) = (n > 0) -> ({} || R(Int2Nat(n - 1)));"
PILOTS = HEAD + DOWN.format("P(n)") + "init R(size);"


def network(text, **constants):
    return Network(read_model(Source("model.mcrl2", text), constants))


def counts(text, engine="oxidd", strategy="auto"):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        space = loads(text).explore(engine=engine, strategy=strategy)
    return space.count(), space.transitions()


@pytest.mark.parametrize("seed", range(120))
def test_the_counts_are_those_of_the_text_written_out(seed):
    recursive, written = crowd(seed)
    expected = counts(written)
    assert counts(recursive, ("oxidd", "cudd")[seed % 2], "chaining") == expected
    assert counts(text_for_mcrl2(Source("model.mcrl2", recursive), {})) == expected


@pytest.mark.parametrize("seed", range(40))
def test_steps_that_skip_the_operators_which_ignore_them_stay_the_same(monkeypatch, seed):
    texts = crowd(seed).recursive, random_network(seed)
    expected = list(map(counts, texts))
    monkeypatch.setattr(scopes, "_DEEP", 0)
    assert list(map(counts, texts)) == expected


@pytest.mark.skipif(not shutil.which("lps2lts"), reason="mCRL2 is not on PATH")
@pytest.mark.parametrize("seed", range(200, 215))
def test_mcrl2_counts_as_many_states_in_the_text_written_out(seed):
    recursive, written = crowd(seed)
    for text in (written, text_for_mcrl2(Source("model.mcrl2", recursive), {})):
        linear = subprocess.run(["mcrl22lps"], input=text.encode(), capture_output=True, check=True)
        done = subprocess.run(["lps2lts", "-v"], input=linear.stdout, capture_output=True)
        assert int(re.findall(rb"(\d+) states? and", done.stderr)[-1]) == counts(recursive)[0]


@pytest.mark.parametrize("size", [0, 1, 2, 70])
def test_the_count_follows_the_constant(size):
    assert loads(PILOTS, {"size": size}).explore().count() == 2**size


@pytest.mark.parametrize(
    ("equation", "ends"),
    [
        ("(n == 1) -> Once(1) <> (Once(n) || R(Int2Nat(n - 1)))", True),
        ("(n == 0) -> delta <> (Once(n) || R(Int2Nat(n - 1)))", False),
        ("(n > 0) -> (Once(n) || R(Int2Nat(n - 1)))", False),
    ],
)
def test_delta_as_the_base_keeps_the_agents_from_terminating(equation, ends):
    assert counts(f"{HEAD} R(n: Nat) = {equation}; init R(3);")[0] == 2**3 + ends


def chain_of_buffers(size):
    return (
        "act put, get, out, inp, move: Bool; proc Cell = sum d: Bool . put(d) . get(d) . Cell;"
        "Chain(n: Pos) = (n == 1) -> Cell <> hide({move}, allow({put, get, move},"
        " comm({out | inp -> move}, rename({get -> out}, Cell)"
        " || rename({put -> inp}, Chain(Int2Pos(n - 1))))));"
        f"init Chain({size});"
    )


def test_operators_inside_the_recursion_make_a_chain_of_buffers():
    assert loads(chain_of_buffers(30)).explore().count() == 3**30


def test_an_agent_may_still_choose_by_its_state_with_block():
    text = "Q(n: Nat) = (n < 2) -> block({b}, a(n) . Q(n + 1)) <> c . Q(0); init Q(0);"
    assert counts(HEAD + text)[0] == 4  # Q(0) without and with `block`, Q(1) and Q(2)


def test_a_glob_variable_has_its_default_unless_a_parameter_hides_it():
    text = f"{HEAD} {DOWN.format('P(n + m)')} glob n, m: Nat; init R(m + 2);"
    assert [agent.name for agent in network(text).agents] == ["P_2", "P_1"]


def test_an_action_that_the_constant_cuts_off_gets_no_warning():
    text = HEAD + "init allow({a, b, c}, (size > 5) -> (P(1) || c) <> P(1));"
    assert network(text).warnings == []


@pytest.mark.parametrize(
    ("member", "names"),
    [
        ("P(n)", "P_3 P_2 P_1"),
        ("c . P(n)", "P_3 P_2 P_1"),
        ("c . P(0)", "P_3 P_2 P_1"),
        ("a(n)", "R_3 R_2 R_1 delta"),
        ("(n == 2) -> Once(n) <> P(n)", "P_3 Once P_1"),
        ("Plain", "Plain_1 Plain_2 Plain_3"),
        ("Named(id(n))", "Named_3 Named_2 Named_1"),
        ("Named(id(n)) || Named(n)", "Named_6 Named_3 Named_5 Named_2 Named_4 Named_1"),
        ("P(n) || P(n)", "P_3_1 P_3_2 P_2_1 P_2_2 P_1_1 P_1_2"),
    ],
)
def test_agents_are_named_by_their_arguments_and_not_by_their_place(member, names):
    others = "Plain = c . Plain; Named(x: Id) = c . Named(x); Named(k: Nat) = c . Named(k);"
    agents = network(f"{HEAD} {others} {DOWN.format(member)} init R(3);").agents
    assert [agent.name for agent in agents] == names.split()


def test_agents_without_a_telling_argument_are_numbered_from_left_to_right():
    text = "R(l: List(Nat), q: Real) = (l != []) -> (a(head(l)) || R(tail(l), q / 2));"
    agents = network(f"{HEAD} {text} init R([7, 8], 1 / 3);").agents
    assert [agent.name for agent in agents] == ["R_1", "R_2", "delta"]


@pytest.mark.parametrize(("sites", "size"), [(1, 1), (1, 2), (2, 1), (2, 2)])
def test_one_expression_names_an_agent_at_every_size(sites, size):
    space = loads(
        "act a: Nat # Nat;"
        "proc P(s, i: Nat, on: Bool) = a(s, i) . on -> P(on = false) <> P(on = true);"
        "Ps(s, n: Nat) = (n > 0) -> (P(s, n, false) || Ps(s, Int2Nat(n - 1)));"
        f"Sites(s: Nat) = (s > 0) -> (Ps(s, {size}) || Sites(Int2Nat(s - 1))); init Sites({sites});"
    ).explore()
    assert (
        space.states.where("P_1_1.on && P_1_1@P && P_1_1.s + P_1_1.i == 2").count() * 2
        == space.count()
    )
    with pytest.raises(InputError, match=r"unknown name `P_3\.on`"):
        space.states.where("P_3.on")


def test_a_name_that_fits_two_agents_means_neither():
    space = loads(HEAD + "Q(s, i: Nat) = a(s) . b(i) . Q(); init Q(7, 1) || Q(7, 2);").explore()
    with pytest.raises(InputError, match=r"unknown name `Q_7\.i`"):
        space.states.where("Q_7.i == 1")


def test_the_command_and_python_sweep_the_number_of_agents(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (model := tmp_path / "pilots.mcrl2").write_text(PILOTS)
    rows = answer("sweep", model, "-D", "size=1..2", "--invariant", "P_1.i == 1")["rows"]
    assert [(row["states"], *row["verdicts"].values()) for row in rows] == [(2, True), (4, True)]
    assert [row.states for row in sweep(model, {"size": [0, 5]}).rows] == [1, 32]


@pytest.mark.skipif(not shutil.which("lpsreach"), reason="mCRL2 is not on PATH")
def test_compare_gives_mcrl2_the_agents_written_out():
    report = answer("compare", "-", "-D", "size=4", "-f", "<a(4)>true", model=PILOTS)
    assert report["agree"] is True
    assert report["count"]["mcrl2"]["states"] == 16


def endless(sort, argument, start):
    return f"R(n: {sort}) = (size > 0) -> (P(1) || R({argument})); init R({start});"


@pytest.mark.parametrize(
    ("text", "message", "place", "hint"),
    [
        (endless("Nat", "n", "3"), r"R\(3\) is a part of itself", "R(n)", "nearer"),
        (endless("Nat", "(n + 1) mod 5", "9"), "a part of itself", "R((n", "nearer"),
        (endless("Nat", "n + 1", "1"), r"more than 500 calls, at R\(501\)", "R(n +", "nearer"),
        (endless("Nat", "n * n", "2"), "grows too large", "R(n *", "nearer"),
        (endless("List(Nat)", "n ++ n", "[1]"), "grows too large", "R(n ++", "nearer"),
        (endless("T", "t(n, n)", "z"), "too much computing", "R(t(", "nearer"),
        (endless("Pos", "Int2Pos(n - 1)", "2"), r"Int2Pos\(0\) .* in R\(1\)", "Int2Pos", "`Nat`"),
        (endless("List(Nat)", "tail(n)", "[1]"), r"tail\(\[\]\) has no value", "tail", "not []"),
        (DOWN.format("R(Int2Nat(n - 1))") + "init R(60);", "500 calls", "R(Int", "nearer"),
        (DOWN.format("P(n)") + "init R(open);", "cannot decide open > 0", "> 0", "no equation"),
        (DOWN.format("P(n)") + "init sum k: Nat . R(k);", "inside a sum", "||", "sum at 2:"),
        (DOWN.format("P(n)") + "init R(2) . c;", "inside a sequence", "||", "follows it at 2:"),
        (DOWN.format("P(n)") + "init c + R(2);", "in a choice", "R(2)", "possible too"),
        (DOWN.format("c . R(0)") + "init R(2);", "after an action", "||", "step at 2:"),
        ("R(n: Nat) = (n < 2) -> c . R(n + 1) <> (c || c); init R(0);", "after an", "||", "state"),
        ("R(n: Int) = (n > 0) -> c || R(n - 1); init R(2);", "unbounded", "R(n -", "brackets"),
    ],
)
def test_a_refusal_has_a_position_and_a_hint(monkeypatch, text, message, place, hint):
    monkeypatch.setattr(writing_out, "MAX_CALLS", 500)
    monkeypatch.setattr(writing_out, "MAX_WORK", 200_000)
    with pytest.raises(InputError, match=message) as caught:
        network(HEAD + text)
    assert caught.value.at.line == 2
    assert text[caught.value.at.column - 1 :].startswith(place)
    assert hint in caught.value.hint


def test_thousands_of_agents_are_within_the_limits():
    listed = ", ".join(map(str, range(4000)))
    text = f"R(l: List(Nat)) = (l != []) -> (R(tail(l)) || P(head(l))); init R([{listed}]);"
    assert len(network(HEAD + text).agents) == 4000


@pytest.mark.parametrize(
    "family",
    [
        lambda size: f"{HEAD} {DOWN.format('P(n)')} init R({size});",
        lambda size: (
            f"{HEAD} R(n: Int) = (n > 0) -> hide({{b}}, P(abs(n)) || R(n - 1)); init R({size});"
        ),
        chain_of_buffers,
    ],
    ids=["flat", "hide", "buffers"],
)
def test_the_work_grows_linearly(family):
    def calls(size):
        profile = cProfile.Profile()
        profile.runcall(network, family(size))
        return sum(entry.callcount for entry in profile.getstats())

    assert calls(200) < 4.5 * calls(50)
