"""`replay --observe` as a user runs it."""

import pytest

from tests.support.command import ENGINES, QUEUE, QUEUE_TRACE, answer, run
from wms_symbolic.cli import codes


@pytest.mark.parametrize("engine", ENGINES)
def test_a_log_that_fits_gives_a_run_with_all_its_steps(engine, tmp_path):
    (log := tmp_path / "log").write_text("finish(0)\nfinish(1)\n")
    found = answer("replay", "-", log, "--observe", "finish", "--engine", engine, model=QUEUE)
    assert (found["replayed"], found["length"], found["trace"]) == (True, 2, QUEUE_TRACE)


def test_the_first_line_that_cannot_happen_is_that_of_the_file(tmp_path):
    text = "\ufeff% d\u00e9but\r\n\r\n\tfinish(0)\r\nfinish(0)\r\nfinish(1)"
    (log := tmp_path / "log").write_bytes(text.encode())
    arguments = "replay", "-", log, "--observe", "finish", "--observe", "other"
    found = answer(*arguments, model=QUEUE, code=codes.FAILS)
    assert (found["fitted"], found["line"], found["possible"]) == (1, 4, ["finish(1)"])
    done = run(*arguments, "-q", model=QUEUE)
    assert done.stdout == "Line 4 cannot happen (event 2 of 3): finish(0)\n"


def test_a_stopped_run_tells_how_much_fits(tmp_path):
    model = "act h; show: Nat; proc P(n: Nat) = h . P(n + 1) + show(n) . P(n); init P(0);"
    (log := tmp_path / "log").write_text("show(3)\nshow(2)\n")
    arguments = "replay", "-", log, "--observe", "show", "--timeout", 1
    found = answer(*arguments, model=model, code=codes.LIMIT)
    assert (found["replayed"], found["fitted"], found["complete"]) == (None, 1, False)


def test_a_saved_space_serves_a_log_and_a_trace(tmp_path):
    (log := tmp_path / "log").write_text("finish(0)\n")
    run("reach", "-", "--save", tmp_path / "space", model=QUEUE)
    arguments = "replay", "-", log, "--load", tmp_path / "space"
    assert answer(*arguments, "--observe", "finish", model=QUEUE)["replayed"]
    assert answer(*arguments, model=QUEUE, code=codes.FAILS)["possible"] == ["tau"]
