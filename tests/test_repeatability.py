"""The same command gives the same bytes, whatever the hash seed and however the clock runs."""

import ast
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.command import COMMAND, QUEUE, ROOT

PACKAGE = ROOT / "wms_symbolic"
CLOCK_READERS = {
    "system/monitor.py": "the time limit, and when to refresh progress",
    "api/held_spaces.py": "`explore(seconds)` pauses, which changes nothing in the search",
    "batch/running/keeper.py": "the time limit and the reported time of a process",
    "batch/sweeps/cluster.py": "how long to wait for a cluster that has no worker",
    "cli/ending.py": "how long to wait for a save, and whether Ctrl-C came again",
    "cli/foreground.py": "the time in the line of progress",
    "cli/session.py": "the time in front of each line of the log",
    "cli/watchdog.py": "the time limit, and when to show progress",
    "cli/workers.py": "the pause between two reports of progress",
}

# Each reading of a clock is a second or more after the one before, and some are an hour after.
JUMPING_CLOCK = """\
import itertools, time
readings = itertools.accumulate(itertools.cycle([1.0, 1.0, 7.0, 3600.0, 1.0]))
time.perf_counter = time.process_time = time.thread_time = time.time = readings.__next__
from wms_symbolic.cli import main
main()
"""
WMAGENT = ROOT / "examples" / "wmagent"
FILES = {
    "m.mcrl2": (WMAGENT / "wmagent.mcrl2").read_text(encoding="utf-8"),
    "allowed.txt": (WMAGENT / "allowed.txt").read_text(encoding="utf-8"),
    "killed.mcf": (WMAGENT / "properties" / "killed-stays-dead.mcf").read_text(encoding="utf-8"),
    "lasso.mcf": "mu X . [true]X",
    "fair.ltl": "% expect: fails\nfair strong; F G !{true}",
    "queue.mcrl2": QUEUE,
    "crowd.mcrl2": "act a: Int; proc R(n: Int) = (n > 0) -> (a(n) || R(n - 1)); init R(3);",
    "stuck.trc": "tau\nfinish(7)\n",
    "events.log": "start(0)\nstart(0)\nupload(0)\nupload(0)\n",
    "run.log": "number of states = 5 (time 0.01s)\n",
}
POLLING = "m.mcrl2 -D atomic=false"
LIFECYCLE = f"lifecycle {POLLING} --of state(Store.table.0) --allowed allowed.txt"
SVG = " -o l.svg" if shutil.which("dot") else ""
COMMANDS = [
    "reach m.mcrl2 -D jobs=2 --transitions --deadlock",
    "reach queue.mcrl2 --trace-dir . --json",
    "reach m.mcrl2 -D jobs=2 --strategy saturation --save m.wms --json",
    f"check {POLLING} killed.mcf lasso.mcf --trace-dir . --html p.html --states",
    f"check {POLLING} killed.mcf fair.ltl --invariant=#Store.table<1 --expect --junit r.xml",
    f"check {POLLING} killed.mcf lasso.mcf --json",
    "check m.mcrl2 -f [true*.nothing]false",
    "simulate m.mcrl2 -D jobs=2 --steps 300 --seed 5 --save-trace run.trc",
    "simulate m.mcrl2 --steps 50 --json",
    "replay queue.mcrl2 stuck.trc",
    f"replay {POLLING} events.log --observe start,upload --json",
    f"info {POLLING} --full",
    f"info {POLLING} --json",
    f"info {POLLING} -D jobs=2 --profile --full",
    "info crowd.mcrl2",
    "export m.mcrl2 m.aut",
    "export m.mcrl2 m.dot",
    f"{LIFECYCLE} -o l.mmd -o l.dot -o l.html{SVG} --trace-dir .",
    "lifecycle m.mcrl2 --of state(Store.table.0) --json",
    "coverage m.mcrl2 --json",
    "refines m.mcrl2 queue.mcrl2 --hide finish --save-trace excess.trc",
    "refines m.mcrl2 m.mcrl2 -D jobs=2 --json",
    "compare queue.mcrl2 --log run.log",
    "sweep queue.mcrl2 lasso.mcf -D size=1..3 --csv -o rows.json",
]
PROGRESS = (
    rb"(?m)^(working, |.* labels fit, |"
    rb"[\d,.e]+ states?, [\d,.]+ (nodes?, round |s\b)|\[\d+/\d+\] ).*\n"
)
MEASURED = rb' *[\d.,]+ (s|MiB)\b|"(seconds|memory)": [\d.]+|,\d+\.\d+,\d{7,},'


def reads_a_clock(text):
    """Through `time` or `datetime`, or through a monitor."""
    for node in ast.walk(ast.parse(text)):
        match node:
            case ast.Import(names) if any(each.name in ("time", "datetime") for each in names):
                return True
            case ast.ImportFrom("time" | "datetime"):
                return True
            case ast.Attribute(owner, "seconds" | "start") if "monitor" in ast.unparse(owner):
                return True
    return False


def test_only_timeouts_progress_and_reported_times_read_a_clock():
    files = (f for f in PACKAGE.rglob("*.py") if reads_a_clock(f.read_text(encoding="utf-8")))
    assert {file.relative_to(PACKAGE).as_posix() for file in files} == CLOCK_READERS.keys()


def everything(program, seed, command, folder):
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    done = subprocess.run(
        [*program, *command.split(), "-v"],
        cwd=folder,
        env={**os.environ, "PYTHONHASHSEED": seed, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        timeout=60,
    )
    assert done.returncode in (0, 1) or b"`nothing`" in done.stderr, done.stderr
    texts = {"stdout": done.stdout, "stderr": re.sub(PROGRESS, b"", done.stderr)}
    texts |= {file.name: file.read_bytes() for file in folder.iterdir() if file.name not in FILES}
    return done.returncode, {name: re.sub(MEASURED, b"", text) for name, text in texts.items()}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_repeats_exactly(command, tmp_path):
    if os.name != "posix" and command.startswith(("compare", "sweep")):
        pytest.skip("measuring processes needs Linux or macOS")
    calm = everything(COMMAND, "1", command, tmp_path / "calm")
    hurried = everything([sys.executable, "-c", JUMPING_CLOCK], "2", command, tmp_path / "hurried")
    assert calm == hurried


def test_states_with_sets_are_shown_in_one_way():
    program = """
import wms_symbolic
states = wms_symbolic.loads('''
    sort C = struct red | green | blue | grey; B = struct box(Set(C));
    act a: Set(C) # List(Set(C)) # B # Bag(Set(C));
    proc P(s: Set(C), l: List(Set(C)), b: B, g: Bag(Set(C))) =
        a(s, l, b, g) . P({}, [], box({}), {:});
    map all: Set(C); eqn all = {red, green, blue, grey};
    init P(all, [all], box(all), {all: 1});
''').explore().states
print(list(states), states._repr_html_())
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program], cwd=ROOT, env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "123"
    }
    assert len(outputs) == 1


def test_info_ends_by_all_its_work_when_each_turn_takes_too_much():
    program = """
from wms_symbolic.cli import main
from wms_symbolic.cli.commands import info_command
info_command._TURN_WORK = 100
main()
"""
    model = """
        act a: Nat;
        proc P(n: Nat) = sum x: Nat . (x < 5000 && x * x mod 9973 == 1) -> a(x) . P(n + 1);
        init P(0);
    """
    command = [sys.executable, "-c", program, "info", "-", "-q"]
    done = subprocess.run(command, input=model, cwd=ROOT, capture_output=True, text=True)
    assert "number of states >= 2 " in done.stdout
