"""The `coverage` command, and what `StateSpace.coverage` does at limits and interruptions."""

import gc
import re
from contextlib import suppress

import pytest

from tests.support.command import ENDLESS, QUEUE, ROOT, answer, run, switches
from tests.support.tuning import tune
from wms_symbolic import LimitReached, StateSpace, loads
from wms_symbolic.cli import codes
from wms_symbolic.system.monitor import Monitor

DEAD = """\
map top: Nat;
eqn top = 2;
act up, down: Nat; rest, spare;
proc P(n: Nat) = (n < top) -> up(n) . P(n + 1) % not ascii: é
\t+ (n > 2) -> down(n + 1) . rest . P(0);
     Idle = rest . Idle;
init P(0);
"""
LATE = ENDLESS.replace("Clock(hours + 1)", "Clock(hours + 1) + (hours mod 2 > 1) -> tau . delta")
MERGED = """\
act a, b, c;
proc P(n: Nat) = (n < 3000) -> a . b . P(n + 1) + (n == 3000) -> c . b . P(n + 1)
  + (n > 3001) -> c . b . P(n + 1);
init P(0);
"""


def test_json_lists_the_dead_steps_in_the_order_of_the_text():
    found = answer("coverage", "-", model=DEAD)
    keys = "action", "text", "line", "column", "cause", "follows"
    assert [[one[key] for key in keys] for one in found["never"]] == [
        ["down", "down(n + 1)", 5, 15, "guard", None],
        ["rest", "rest", 5, 29, "unreached", {"line": 5, "column": 15}],
        ["rest", "rest", 6, 13, "unreached", None],
    ]
    assert (found["unused_actions"], found["unused_processes"]) == (["spare"], ["Idle"])
    assert (found["occurrences"], found["complete"]) == (4, True)
    assert found["never"] == loads(DEAD).explore().coverage().as_json()["never"]
    documented = re.findall(r"`(\w+)`", (ROOT / "docs" / "coverage.md").read_text("utf-8"))
    assert {*found, *found["never"][0]} <= set(documented)


def test_constants_and_line_ends(tmp_path):
    (path := tmp_path / "m.mcrl2").write_bytes(("\ufeff" + DEAD).replace("\n", "\r\n").encode())
    assert answer("coverage", path)["never"] == answer("coverage", "-", model=DEAD)["never"]
    assert [one["line"] for one in answer("coverage", path, "-D", "top=3")["never"]] == [6]


def test_the_text():
    assert run("coverage", "-", model=QUEUE).stdout.startswith("every action can happen (3 in")
    done = run("coverage", "-", "-q", model=DEAD)
    assert done.returncode == codes.DONE
    assert "for 2 causes" in done.stdout
    assert "also never" not in done.stdout


@pytest.mark.parametrize("listed", [True, False])
def test_an_infinite_model_has_an_answer_once_all_has_happened(listed, monkeypatch):
    if not listed:
        tune(monkeypatch, first_watch=1000)
    text = ENDLESS.replace("act", "act off; ").replace(" + 1)", " + 1) + off . Clock(0)")
    space = StateSpace(loads(text.replace("init Clock(0)", "init allow({tick}, Clock(0))")))
    assert [(one.action, one.cause) for one in space.coverage().never] == [("off", "allow")]
    assert not space.complete


def test_a_stopped_run_claims_nothing():
    found = answer("coverage", "-", "--timeout", 1.5, model=LATE, code=codes.LIMIT)
    assert (found["never"], found["complete"]) == (None, False)


def test_a_limit_tells_what_is_unseen_and_leaves_the_search_to_go_on():
    class Strict(Monitor):
        most = 2000

        def check(self):
            if self.meter.work > self.most:
                raise LimitReached("enough")

    monitor, drafts = Strict(), []
    space = StateSpace(loads(MERGED), monitor=monitor)
    with pytest.raises(LimitReached):
        space.coverage(interim=drafts.append)
    assert [one.action for one in drafts[-1].unseen] == ["c", "b", "c", "b"]
    assert drafts[-1].as_json()["never"] is None
    assert "(incomplete)" in str(drafts[-1])
    monitor.most = 10**9
    assert [(one.action, one.line) for one in space.coverage().never] == [("c", 3), ("b", 3)]
    assert space.explore()
    assert space.count() == 2 * 3001 + 1


def test_an_error_of_the_model_is_told_as_by_reach():
    text = (
        "act a, b; proc P(l: List(Bool)) = a . P(tail(l)) + head(l) -> b . P(l); init P([false]);"
    )
    ours, theirs = (run(command, "-", model=text) for command in ("coverage", "reach"))
    assert (ours.returncode, ours.stderr) == (codes.BAD_INPUT, theirs.stderr)


def test_a_space_too_large_to_list_and_one_that_has_forgotten_its_relations():
    text = switches(60).replace("!on);", "!on) + (if(on, id, 0) > 59) -> flip(0) . Switch(id, on);")
    space = loads(text).explore()
    before = space.coverage().never
    assert [one.cause for one in before] == ["guard"]
    space.system.recover()
    space.forget("coverage")
    assert space.coverage().never == before


@pytest.mark.parametrize("strategy", ["explicit", "bfs"])
@pytest.mark.parametrize("text", [DEAD, MERGED.replace("300", "")], ids=["plain", "merged"])
def test_a_saved_space_gives_the_same_answer(text, strategy, tmp_path):
    saved = tmp_path / "m.space"
    answer("reach", "-", "--strategy", strategy, "--save", saved, model=text)
    fresh = loads(text).explore().coverage().as_json()["never"]
    assert answer("coverage", "-", "--load", saved, model=text)["never"] == fresh != []


@pytest.mark.parametrize("listed", [True, False])
def test_an_interruption_at_any_check_leaves_the_answer_right(listed, monkeypatch):
    class Interrupted(Monitor):
        left = 0

        def check(self):
            self.left -= 1
            if self.left == 0:
                raise KeyboardInterrupt

    if not listed:
        tune(monkeypatch)
    monkeypatch.setattr(gc, "collect", lambda *_: 0)  # it walks all of pytest's objects
    for model in map(loads, (DEAD, MERGED.replace("300", ""))):
        never = StateSpace(model).coverage().never
        for checks in range(1, 40, 2):
            space = StateSpace(model, monitor=(monitor := Interrupted()))
            monitor.left = checks
            with suppress(KeyboardInterrupt):
                space.coverage()
            monitor.left = 0
            assert space.coverage().never == never
