"""Threads may share models and spaces, and leave the process as they found it."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.command import ENGINES, ROOT
from wms_symbolic import InputError, StateSpace, loads

COUNTERS = """
act a, b: Nat;
proc P(n: Nat) = (n < 60) -> a(n) . P(n + 1); Q(n: Nat) = (n < 60) -> b(n) . Q(n + 1);
init allow({a, b}, P(0) || Q(0));
"""


@pytest.fixture(autouse=True)
def frequent_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(usual)


def answers(space, action):
    holds = space.check(f"exists n: Nat . val(n > 58) && <true* . {action}(n)>true").holds
    return holds, space.transitions(), len(list(space.states.where("P.n == Q.n")))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("shared", ["space", "model"])
def test_threads_that_share_get_right_answers(shared, engine):
    for _ in range(2):
        model = loads(COUNTERS)
        spaces = [StateSpace(model, engine=engine) for _ in range(4)]
        with ThreadPoolExecutor(4) as pool:
            found = pool.map(answers, spaces[:1] * 4 if shared == "space" else spaces, "abab")
        assert list(found) == [(True, 2 * 60 * 61, 61)] * 4


def test_an_open_iteration_keeps_no_other_thread_waiting():
    space = loads(COUNTERS).explore()
    states, results = iter(space.states), space.check_all(["true", "false"])
    next(states), next(results)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(space.count).result(timeout=30) == 61 * 61


def test_an_error_reaches_the_thread_that_asked():
    with ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match="nothing"):
        pool.submit(loads(COUNTERS).check, "<nothing>true").result()


def test_the_settings_of_the_process_are_put_back():
    before = sys.getrecursionlimit(), threading.stack_size()
    with ThreadPoolExecutor(3) as pool:
        counts = pool.map(lambda _: loads(COUNTERS).explore().count(), range(6))
        assert {*counts, loads(COUNTERS).explore().count()} == {61 * 61}
    assert (sys.getrecursionlimit(), threading.stack_size()) == before


DEEP = """
from concurrent.futures import ThreadPoolExecutor
from wms_symbolic import loads

def states(depth):
    return loads(f'''
        sort T = struct z | s(T);
        map f: Int -> T; var n: Int; eqn f(n) = if(n == 0, z, s(f(n - 1)));
        act a; proc P(t: T) = a . P(t) + (t == z) -> a; init P(f({depth}));
    ''').explore().count()

with ThreadPoolExecutor(3) as pool:
    print(*pool.map(states, [150_000, 5, 5, 20_000, 5, 5]))
"""


def test_deep_recursion_crashes_no_thread():
    done = subprocess.run([sys.executable, "-c", DEEP], capture_output=True, text=True, cwd=ROOT)
    assert (done.returncode, done.stdout) == (0, "1 1 1 1 1 1\n"), done.stderr[-500:]
