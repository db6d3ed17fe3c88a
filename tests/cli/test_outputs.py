"""No command replaces an input or a user's other files, and it says so before any exploring."""

import subprocess

import pytest

from tests.support.command import COMMAND, ENDLESS, QUEUE, run

FILES = {
    "m.mcrl2": f"map k: Nat; eqn k = 0; {ENDLESS}",
    "a.mcf": "[true*]<true>true",
    "b.mcf": "true",
    "c.ltl": "",
    "mine.xml": '<?xml version="1.0"?>\n<testsuites name="pytest" tests="1"/>',
    "empty.mmd": "",
    "index.html": "<!DOCTYPE html>\n<p>mine",
    "mine.svg": "<?xml version='1.0'?>\n<svg>my wms-symbolic sweep</svg>",
    "out/a.trc": "TODO\n",
    "out/deadlock.trc": "milk\neggs\n",
    "out/violation-12.trc": "my notes",
}
LINKS = {"m.aut": "m.mcrl2", "m.csv": "m.mcrl2", "same.dot": "new.html", "new.csv": "new.png"}
LIFECYCLE = "lifecycle m.mcrl2 --of hours"


def contents(folder):
    return {str(f.relative_to(folder)): f.read_text() for f in folder.rglob("*") if f.is_file()}


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("check m.mcrl2 --html a.mcf b.mcf", "hint: --html takes a name for the page"),
        ("check m.mcrl2 --html a.mcf", "hint: --html takes a name for the page"),
        ("check m.mcrl2 --html c.ltl a.mcf", "c.ltl names a model or a formula"),
        ("check m.mcrl2 --junit a.mcf b.mcf", "hint: --junit takes a name for the report"),
        ("check m.mcrl2 --junit c.ltl", "hint: --junit takes a name for the report"),
        ("check m.mcrl2 empty.mmd --junit empty.mmd", "also the input empty.mmd"),
        ("check m.mcrl2 a.mcf --junit m.aut", "also the input m.mcrl2"),
        ("check m.mcrl2 a.mcf --junit mine.xml", "not a report that wms-symbolic wrote"),
        ("check m.mcrl2 a.mcf --junit -", "cannot go to the standard output"),
        ("check m.mcrl2 a.mcf --html index.html", "not a page that wms-symbolic wrote"),
        ("check m.mcrl2 a.mcf --trace-dir out", "out/a.trc: it exists"),
        ("check m.mcrl2 b.mcf --trace-dir out --html out/b.trc", "also the output out/b.trc"),
        ("reach m.mcrl2 --trace-dir out", "out/deadlock.trc: it exists"),
        ("export m.mcrl2 m.aut --force", "also the input m.mcrl2"),
        (f"{LIFECYCLE} --allowed empty.mmd -o ./empty.mmd", "also the input empty.mmd"),
        (f"{LIFECYCLE} --allowed - -o empty.mmd < empty.mmd", "also the standard input"),
        (f"{LIFECYCLE} -o empty.mmd >> empty.mmd", "also the standard output"),
        (f"{LIFECYCLE} -o new.html -o same.dot", "also the output new.html"),
        (f"{LIFECYCLE} --trace-dir out", "out/violation-12.trc: it exists"),
        ("sweep m.mcrl2 -D k=1 -o m.csv", "a sweep did not write"),
        ("sweep m.mcrl2 -D k=1 -o new.csv --plot new.png", "also the output new.png"),
        ("sweep m.mcrl2 -D k=1 --plot mine.svg", "not the plot of a sweep"),
    ],
)
def test_a_refusal_comes_first_and_changes_nothing(command, said, tmp_path):
    (tmp_path / "out").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    for name, target in LINKS.items():
        (tmp_path / name).symlink_to(target)
    before = contents(tmp_path)
    script = ["sh", "-c", f'"$@" {command} --timeout 20', "sh", *COMMAND]
    done = subprocess.run(script, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr and "hint: " in done.stderr
    assert contents(tmp_path) == before


def test_a_second_run_replaces_the_files_of_the_first(tmp_path):
    arguments = "check", "-", "-f", "[true*]<true>true", "--html", "p.html", "--trace-dir", "."
    for size in 1, 2:
        assert run(*arguments, "-D", f"size={size}", model=QUEUE, cwd=tmp_path).returncode == 1
    files = contents(tmp_path)
    assert files.keys() == {"p.html", "formula-1.trc"}
    assert all("finish(1)" in text for text in files.values())
