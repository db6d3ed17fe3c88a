"""Models whose dead steps are known: each is written `[cause]action`, or `[cause:words]action`."""

import re

import pytest

from tests.support.command import ENGINES
from tests.support.tuning import tune
from wms_symbolic import StateSpace, loads

ACTIONS = "act a, b, c, d, e, x, y, z; s, r, m, t: Nat; q: Bool;\n"
TALK = "init allow({a, b, c, d, m}, comm({s | r -> m}, P || Q));"
CASES = {
    "nothing dead": "proc P = a . tau . P + b|c . P; init hide({a}, rename({b -> d}, P));",
    "no actions": "init delta;",
    "guard": """proc P(n: Nat) = (n < 2) -> a . P(n + 1)
        + (n > 2) -> [guard:`n` is 0, 1 or 2]b . [unreached:after `b`]tau . [unreached]c . P(0);
        init P(0);""",
    "else": """proc P(n: Nat) = (n == 0) -> a . P(1) <> (n == 1) -> b . P(0)
        <> [guard:true: the negation of `n == 1`]c . P(0); init P(0);""",
    "one part of a guard": """proc P(n: Nat, f: Bool) = a . P((n + 1) mod 9, !f)
        + (f && n > 8) -> [guard:`n > 8` alone never is; there `n` is 0 to 8]b . P(0, f);
        init P(0, true);""",
    "agents by recursion": """proc P(id: Pos) = a . P(id) + (id > 3) -> [guard]b . P(id);
        Ps(n: Pos) = (n == 1) -> P(1) <> (n == 7) -> [guard]c <> (P(n) || Ps(Int2Pos(n - 1)));
        init Ps(3);""",
    "inner guard": """proc P(n: Nat) = (n < 2) -> (a . P(n + 1)
        + (n == 2) -> [guard:true: `n == 2`]b . P(0)); init P(0);""",
    "guard that is decided before the step in front": """
        proc P(n: Nat) = a . ((n > 1) -> [guard:`n > 1`]b . P(0) <> c . P((n + 1) mod 2));
        init P(0);""",
    "guard before a call": """proc P(n: Nat) = a . P((n + 1) mod 2) + (n > 1) -> Q;
        Q = [guard:before a call of `Q`]b . [unreached]c . Q; init P(0);""",
    "constant": """map on: Bool; eqn on = false;
        proc P = a . P + on -> [guard:constants]b . P; init P;""",
    "empty sum": "proc P = a . P + sum n: Nat . (n < 0) -> [guard]t(n) . P; init P;",
    "one instance is enough": """proc P(id: Nat) = (id == 1) -> a . P(id)
        + (id == 3) -> [guard]b . P(id); init P(1) || P(2);""",
    "delta": "init a . delta . [unreached:`delta`]b . [unreached:`delta`]c;",
    "endless call": "proc P = a . P; init P . [unreached:`P` (2:22), which never ends]b;",
    "call that gets stuck": """proc Q(n: Nat) = a . ((n > 0) -> [guard]b);
        init Q(0) . [unreached:after `b`]c;""",
    "call that ends elsewhere": """proc Q(n: Nat) = (n > 0) -> a;
        init Q(1) . b . Q(0) . [unreached]c;""",
    "guard after a call that ends elsewhere": """proc S(n: Nat) = s(n); P = S(1) . a;
        T(n: Nat) = (n < 2) -> [unreached:`S` (4:13) never ends there]b . T(n + 1);
        Q = S(2) . T(0); init allow({a, b, m}, comm({s | r -> m}, P || Q || r(1)));""",
    "constants, after a call that ends elsewhere": """proc Q(n: Nat) = (n > 0) -> a;
        T(n: Nat) = (n < 2) -> [guard:from ending]b . T(n + 1); init Q(1) . Q(0) . T(0);""",
    "never called": "proc P = a . P; Q = [unreached:no call of `Q`]b . Q; init P;",
    "equal equations": "proc P = a . P; Q = [unreached]a . Q; init P;",
    "equal equations that both run": "proc P = a . P; Q = a . Q; init P || Q;",
    "equal equations under different operators": """proc P = [block]a . P; Q = a . Q;
        init allow({a}, block({a}, P) || Q);""",
    "equal summands": "proc P = a . P + a . P; init P;",
    "equal continuations": """proc P(n: Nat) = (n > 1) -> [guard]a . [unreached]b . P(0)
        + c . b . P(0) + d . P(1); init P(0);""",
    "equal continuations with different partners": """
        proc P = a . s(1) . P + x . [partner:at the same time]s(1) . P;
        Q = b . r(1) . Q + y . d . delta;
        init allow({c, d, m, z}, comm({a | b -> c, x | y -> z, s | r -> m}, P || Q));""",
    "allow": "proc P = a . P + [allow:does not list `b`, and no `comm`]b . P; init allow({a}, P);",
    "allow of the result": """proc P = [allow:`s` or `m`]s(1) . P; Q = [allow]r(1) . Q;
        init allow({a}, comm({s | r -> m}, P || Q));""",
    "comm outside allow": """proc P = [allow:is outside it]s(1) . P; Q = [allow]r(1) . Q;
        init comm({s | r -> m}, allow({m}, P || Q));""",
    "allow after rename": """proc P = [allow:does not list `b`]a . P;
        init allow({a}, rename({a -> b}, P));""",
    "hidden before allow": "proc P = a . P; init allow({b}, hide({a}, P));",
    "multi-action": "proc P = [allow:`a|b`]a|[allow]b . P + a . P; init allow({a, b}, P);",
    "only in a multi-action": "proc P = a . P; Q = b . Q; init allow({a|b}, P || Q);",
    "half a multi-action": """proc P = [partner:`allow` (3:21) needs `b`]a . P;
        init allow({a|b}, P);""",
    "block": "proc P = a . P + [block:it lists `b`]b . [unreached]c . P; init block({b}, P);",
    "block in a sequence": "proc Q = a + [block]b; P = block({b}, Q) . P; init P;",
    "block of the result": """proc P = [block]s(1) . P; Q = [block]r(1) . Q;
        init block({s, r, m}, comm({s | r -> m}, P || Q));""",
    "other constants": """proc P = [partner:`s(1)`, and `r(2)` (3:13) only `r(2)`]s(1) . P;
        Q = [partner]r(2) . Q;"""
    + TALK,
    "other values": """proc P = R(0); R(n: Nat) = a . R((n + 1) mod 2)
        + [partner:`s(0)` or `s(1)`, which `r(k)` (4:37) never accepts]s(n) . R(n);
        Q = sum k: Nat . (k > 1) -> [partner:offers only `s(0)` or `s(1)`]r(k) . Q;"""
    + TALK,
    "one of two summands of a port": """proc P = R(0);
        R(n: Nat) = s(n) . R((n + 1) mod 2) + [partner]s(n + 2) . R(n) + (n > 1) -> [guard]s(n) . P;
        Q = sum k: Nat . (k < 2) -> r(k) . Q;"""
    + TALK,
    "never at the same time": """proc P = a . [partner:at the same time]s(1) . P;
        Q = b . delta + [partner:together with `s(1)`]r(1) . Q;
        init allow({c, m}, comm({a | b -> c, s | r -> m}, P || Q));""",
    "no partner": "proc P = [partner:nothing inside]s(1) . P; Q = a . Q;" + TALK,
    "partner in the same agent": """proc P = [partner:same agent]s(1) . P + [partner]r(1) . P;
        Q = a . Q;"""
    + TALK,
    "partner in the same multi-action": """proc P = R(0); Q = a . Q;
        R(n: Nat) = s(n)|r(0) . R(1) + [partner]s(n)|[partner]r(n + 2) . R(0);"""
    + TALK,
    "partner of another sort": """act s, r, m: Bool;
        proc P = [partner:other sorts]s(1) . P; Q = [partner]r(true) . Q;"""
    + TALK,
    "three parties": """proc P = [partner]a . P; Q = [partner]b . Q;
        R(n: Nat) = d . R((n + 1) mod 2) + (n > 1) -> [guard]c . R(0);
        init allow({d, e}, comm({a | b | c -> e}, P || Q || R(0)));""",
    "many equal actions": """proc P(n: Nat) = s(n)|s(n + 1)|s(n + 2)|s(n + 3)|s(n + 4) . P(1);
        init comm({s | r -> m}, P(0));""",
    "term without a value that no step needs": """proc P = R([]); Q = b . Q + c . d . r(7) . Q;
        R(l: List(Nat)) = s(head(l)) . R(l) + x . R([7]) + (#l > 1) -> [guard]s(#l) . R(l);
        init allow({b, d, m, y}, comm({s | r -> m, x | c -> y}, P || Q));""",
    "linear process": """proc P(pc: Pos, f: Bool) = (pc == 1) -> a . P(pc = 2)
        + sum v: Bool . (pc == 2) -> q(if(v, f, !f)) . P(pc = 1, f = v)
        + (pc == 3) -> [guard]tau . P(pc = 1) + delta; init P(1, true);""",
}
MARK = re.compile(r"\[(unreached|guard|partner|allow|block)(?::([^\]]*))?\]")


def read(case):
    """The model, and by line and column the cause and the words of its reason."""
    text, marks = ACTIONS + case, {}
    while mark := MARK.search(text):
        before = text[: mark.start()]
        marks[before.count("\n") + 1, len(before) - before.rfind("\n")] = mark[1], mark[2] or ""
        text = before + text[mark.end() :]
    return text, marks


@pytest.mark.parametrize("engine", ["listed", *ENGINES])
@pytest.mark.parametrize("case", CASES)
def test_each_dead_step_has_its_cause(case, engine, monkeypatch):
    text, marks = read(CASES[case])
    if engine != "listed":
        tune(monkeypatch)
    space = StateSpace(loads(text), engine=engine.replace("listed", "oxidd"))
    never = {(one.line, one.column): one for one in space.coverage().never}
    assert [(at, one.cause) for at, one in never.items()] == [(at, marks[at][0]) for at in marks]
    for at, (cause, words) in marks.items():
        assert words in never[at].reason
        assert cause.replace("unreached", "control point is never reached") in never[at].reason


def first_causes(text):
    never = loads(ACTIONS + text).explore().coverage().never
    names = {(one.line, one.column): one.action for one in never}
    return {one.action: names.get(one.follows) for one in never}


def test_what_follows_names_the_first_cause_across_agents():
    text = "proc P = x . s(1) . P; Q = r(1) . b . Q;" + TALK
    assert first_causes(text) == {"x": None, "s": "x", "r": "x", "b": "x"}


def test_each_wait_in_a_circle_is_a_first_cause():
    text = """proc P = a . x . e . P; Q = y . b . Q;
        init allow({c, z, e}, comm({a | b -> c, x | y -> z}, P || Q));"""
    assert first_causes(text) == {"a": None, "x": "a", "e": "a", "y": None, "b": "y"}


def test_actions_behind_one_guard_share_their_cause():
    text = "proc P(n: Nat) = a . P(1) + (n > 1) -> (b + c) . P(0) + (n > 2) -> d . P(0); init P(0);"
    assert first_causes(text) == {"b": None, "c": "b", "d": None}
