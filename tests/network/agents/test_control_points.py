"""Which control points and variables a process has, by the state counts that mCRL2 gives."""

import shutil
import subprocess

import pytest

from tests.support.networks import aut_text, explicit, network_of

DECLARATIONS = """
sort D = struct u | v | w;
map next: D -> D;
eqn next(u) = v; next(v) = w; next(w) = u;
act a, b, c; d, e: D; n: Nat;
"""

COUNTS = {
    "a sum variable lives while it is mentioned": (
        8,
        "proc P = sum x: D. d(x).a.e(x).b.P; init P;",
    ),
    "a call keeps a parameter that is only passed on": (
        6,
        "proc P(x: D) = a.Q(x); Q(x: D) = b.P(next(x)); init P(u);",
    ),
    "a call drops a parameter that the body never mentions": (
        2,
        "proc P = sum x: D. d(x).Q(x); Q(x: D) = a.P; init P;",
    ),
    "a call evaluates its arguments": (
        3,
        "proc P = sum x: D. d(x).Q(x == u); Q(y: Bool) = y -> a.P <> b.P; init P;",
    ),
    "a sequence keeps variables, not values": (
        4,
        "proc P = sum x: D. d(x).e(if(x == u, u, v)).P; init P;",
    ),
    "a constant condition in an argument frees a variable": (
        2,
        "proc P = sum x: D. d(x).e(if(1 < 2, u, x)).P; init P;",
    ),
    "a false condition in an equation keeps a variable": (
        4,
        "proc P = sum x: D. d(x).Q(x); Q(x: D) = a.P + false -> e(x).P; init P;",
    ),
    "a false condition under a sum does not": (
        2,
        "proc P = sum x: D. d(x).(a.P + false -> e(x).P); init P;",
    ),
    "a condition is decided before its prefix": (
        3,
        "proc P = sum x: D. d(x).((x == u) -> a.P <> b.P); init P;",
    ),
    "but not inside a longer sequence": (
        7,
        "proc P = sum x: D. d(x).c.((x == u) -> a.P <> b.P); init P;",
    ),
    "and not under another condition": (
        3,
        "proc P = sum x: D. (x != w) -> d(x).((x == w) -> a.P <> b.P); init P;",
    ),
    "a missing else is not a written delta": (
        3,
        "proc P = a.delta + sum x: D. d(x).((x == u) -> P); init P;",
    ),
    "equal remainders are one point": (3, "proc P = a.c.c.P + b.c.c.P; init P;"),
    "a remainder is one with an equal equation": (2, "proc P = a.c.P + b.Q; Q = c.P; init P;"),
    "differently named variables keep points apart": (
        7,
        "proc P = sum x: D. d(x).e(x).P + sum y: D. d(y).e(y).P; init P;",
    ),
    "a sum that hides a variable gets its own": (
        5,
        "proc P(x: D) = d(x).e(x).P(u) + sum x: D. d(x).e(x).P(u); init P(u);",
    ),
    "mirrored equations are one": (2, "proc P = a.Q + b.R; Q = c.Q; R = c.R; init P;"),
    "an alias is no point": (2, "proc P = a.Q + b.R(u); Q = R(u); R(x: D) = d(x).P; init P;"),
    "an alias that is returned to is a point": (2, "proc P = Q(u); Q(x: D) = d(x).P; init P;"),
    "unguarded calls are unfolded": (
        6,
        "proc P(x: D) = Q(next(x)) + a.P(next(x)); Q(y: D) = d(y).e(y).P(y); init P(u);",
    ),
    "a caller's variables survive a call": (
        15,
        "proc T(x: D) = d(x).e(next(x)); P(x: D) = T(u).T(x).d(x).P(next(x)); init P(u);",
    ),
    "a callee's sum captures nothing": (
        24,
        "proc T(y: D) = sum x: D. d(x).e(y).e(x); P(x: D) = T(x).d(x).P(next(x)); init P(u);",
    ),
    "a loop returns to its caller": (
        6,
        "proc L = a.L + b; P(x: D) = L.d(x).P(next(x)); init P(u);",
    ),
    "a loop with constant arguments is unrolled": (
        4,
        "proc L(x: D) = (x != w) -> d(x).L(next(x)) <> a; P = L(u).b.P; init P;",
    ),
    "constants can bound a call stack": (
        4,
        "proc T(k: Nat) = (k > 0) -> a.T(0).T(0) <> b; P = T(1).c.P; init P;",
    ),
    "a tail that is never reached is dropped": (
        3,
        "proc P = sum x: D. d(x).Q.e(x); Q = a.b.P; init P;",
    ),
    "termination is a step": (4, "init a.(b + c);"),
    "termination ends in delta": (3, "init a + b.delta;"),
    "agents terminate together": (7, "init a.b || c;"),
    "a terminating process may recur": (12, "proc P(x: D) = e(x) + sum x: D. b.P(x); init P(w);"),
    "a multi-action is one step in any order": (2, "proc P = a.(b|c).P + b.(c|b).P; init P;"),
    "the start keeps an unused argument": (
        5,
        "proc P(x: D) = sum y: D. d(y).Q(y); Q(x: D) = e(x).P(x); init P(v);",
    ),
    "unless that is the default": (
        4,
        "proc P(x: D) = sum y: D. d(y).Q(y); Q(x: D) = e(x).P(x); init P(u);",
    ),
    "a blocked action keeps nothing alive": (
        2,
        "proc P = sum x: D. d(x).(a.P + b.e(x).P); init block({b}, P);",
    ),
    "block may stand behind a prefix": (5, "init a.block({b}, b.a + c).b;"),
    "a glob has one value": (3, "glob g: D; proc P(x: D) = d(x).P(g) + a.P(next(x)); init P(g);"),
    "operators inside equations take parameters": (
        72,
        "proc P(x: D) = d(x).a.P(next(x)); Two(x: D) = hide({a}, P(x) || P(next(x))); init "
        "allow({d, c}, Two(u) || c);",
    ),
}

# Loops whose arguments grow when they are substituted, so that mcrl22lps needs `-lregular2`.
LOOPS = {
    "counting down": "proc L(k: Nat) = (k > 0) -> n(k).L(Int2Nat(k - 1)) <> a;"
    "P(k: Nat) = L(k).n(k).P((k + 1) mod 4); init P(0);",
    "nested": "proc L(x: D) = (x != w) -> d(x).L(next(x)) <> a;"
    "M(x: D) = (x != u) -> L(x).e(x).M(next(x)) <> b; P(x: D) = M(x).d(x).P(next(x)); init P(u);",
    "mutual": "proc L(x: D) = d(x).M(next(x)) + a; M(x: D) = sum y: D. (y != x) -> e(x).L(y)"
    " + b.L(next(x)); P(x: D) = L(x).e(x).P(next(x)); init P(u);",
}

needs_mcrl2 = pytest.mark.skipif(not shutil.which("mcrl22lps"), reason="mCRL2 is not on PATH")


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=20).stdout


def peer_states_if_bisimilar(text, folder, *options):
    model, lps, theirs, ours = (folder / name for name in ("m.mcrl2", "m.lps", "m.aut", "o.aut"))
    model.write_text(text)
    run("mcrl22lps", *options, model, lps)
    run("lps2lts", lps, theirs)
    network = network_of(text)
    ours.write_text(aut_text(network, explicit(network)))
    if run("ltscompare", "-ebisim", ours, theirs).strip() != "true":
        return None
    return int(theirs.read_text().partition(")")[0].rpartition(",")[2])


@pytest.mark.parametrize("name", COUNTS)
def test_the_count_is_that_of_mcrl2(name):
    count, text = COUNTS[name]
    assert len(explicit(network_of(DECLARATIONS + text)).states) == count


@needs_mcrl2
@pytest.mark.parametrize("name", COUNTS)
def test_mcrl2_gives_that_count_and_the_same_behaviour(name, tmp_path):
    count, text = COUNTS[name]
    assert peer_states_if_bisimilar(DECLARATIONS + text, tmp_path) == count


@needs_mcrl2
@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_that_cannot_be_unrolled_behaves_as_in_mcrl2(name, tmp_path):
    assert peer_states_if_bisimilar(DECLARATIONS + LOOPS[name], tmp_path, "-lregular2")


def test_a_loop_has_variables_beside_its_callers():
    network = network_of(DECLARATIONS + LOOPS["counting down"])
    # One cycle: for each k, k steps of the loop, its exit, and the caller's step.
    assert len(explicit(network).states) == sum(k + 2 for k in range(4))
    assert network.agents[0].names == ("k", "k'")


def test_an_action_called_terminate_does_not_end_an_agent():
    network = network_of("act a, Terminate; init a + a.Terminate.delta;")
    assert len(explicit(network).states) == 4


def test_a_callers_parameter_does_not_capture_a_glob():
    text = "glob x: D; proc T = e(x); P(x: D) = T.d(x).P(x); init P(v);"
    network = network_of(DECLARATIONS + text)
    assert aut_text(network, explicit(network)).split()[2:] == ['(0,"e(u)",1)', '(1,"d(v)",0)']
