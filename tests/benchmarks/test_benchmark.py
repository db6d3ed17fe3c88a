"""The benchmark reads its parts, notices wrong answers, and goes on where it stopped."""

import hashlib
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from benchmarks import public, suite, targets
from benchmarks.families import FAMILIES
from benchmarks.rows import read_cells
from benchmarks.suite import FROM_PUBLIC, PARTS, PUBLIC, Suite
from tests.support.command import QUEUE, ROOT, tool
from wms_symbolic import loads

SHARED = ROOT.parent / "shared"


def bench(folder, *options):
    command = [sys.executable, "-m", "benchmarks", "--repeats=1", "--results", folder / "out"]
    command += ["--shared", folder / "none", "--models", folder / "none", *options]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_a_family_has_the_states_of_its_formula(family, tmp_path):
    for size in 2, 3, 5:
        assert loads(family.text(size)).explore().count() == family.states(size)
    (tmp_path / "m.mcrl2").write_text(family.text(3))
    tool("mcrl22lps", tmp_path / "m.mcrl2", tmp_path / "m.lps")
    assert f"number of states = {family.states(3)} " in tool("lpsreach", tmp_path / "m.lps")


def test_without_its_files_a_part_says_that_it_is_skipped(tmp_path):
    parts = {name: Suite(tmp_path / "none", tmp_path / "none").part(name) for name in PARTS}
    for name in "families", "states", "growth", *FROM_PUBLIC:
        assert not parts[name].rows and "skipped" in parts[name].missing
    for row in parts["examples"].rows + parts["wmagent"].rows:
        row.job.validate()
        assert len(row.expected.split()) in (0, len(row.questions()))


@pytest.mark.skipif(not SHARED.is_dir(), reason="there is no ../shared")
def test_every_row_that_a_target_names_exists(tmp_path):
    parts = [Suite(SHARED, tmp_path).part(name) for name in PARTS if name not in FROM_PUBLIC]
    assert all(part.rows for part in parts)
    names = {row.name for part in parts for row in part.rows}
    assert {targets._DIRAC, *targets._COSTS, *targets._LARGEST_FAMILY} <= names
    assert set(targets._RATIOS) <= set(PARTS)
    aimed = [row for part in parts for row in part.rows if row.target]
    assert {row.target for row in aimed} == set(targets._SEARCHES)
    assert all(row.beside_reach and row.expected for row in aimed)
    families = {row.family for part in parts for row in part.rows if row.family}
    assert {row.family for row in aimed if row.target == "invariant"} == families


def test_each_public_model_is_pinned_and_in_one_half():
    table = read_cells(suite.PUBLIC_TABLE)
    assert {f"public-{cells['half']}" for cells in table} <= set(PUBLIC)
    assert set(Counter(cells["digest"] for cells in table).values()) == {1}
    assert all(re.fullmatch("[0-9a-f]{104}", c["commit"] + c["digest"]) for c in table)


@pytest.mark.skipif(not shutil.which("git"), reason="git is not on PATH")
def test_public_models_are_fetched_as_of_their_commit(tmp_path, monkeypatch):
    repository = tmp_path / "origin" / "owner" / "name"
    (repository / "a folder").mkdir(parents=True)

    def git(*arguments):
        command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *arguments]
        return subprocess.check_output(command, cwd=repository, text=True).strip()

    git("init", "-q")
    for text in QUEUE, "init delta;":
        (repository / "a folder" / "queue.mcrl2").write_text(text)
        git("add", ".")
        git("commit", "-qm", "A model")
    good = {
        "half": "tune",
        "repository": "owner/name",
        "commit": git("rev-parse", "HEAD~"),
        "path": "a folder/queue.mcrl2",
        "digest": hashlib.sha256(QUEUE.encode()).hexdigest(),
    }
    table = [good, good | {"digest": "0"}, good | {"digest": "1", "repository": "owner/other"}]
    models, origin = tmp_path / "models", (tmp_path / "origin").as_uri()
    changed, gone = public.fetch(table, models, origin)
    assert "not have the table's digest" in changed and "owner/other: " in gone
    assert not list(public.fetch([good], models, str(tmp_path / "nowhere")))

    lines = [good.keys(), *(cells.values() for cells in table)]
    (tmp_path / "public.tsv").write_text("".join("\t".join(line) + "\n" for line in lines))
    monkeypatch.setattr(suite, "PUBLIC_TABLE", tmp_path / "public.tsv")
    (row,), missing = Suite(tmp_path, models).part("public-tune")
    assert (row.name, row.job.model.text) == ("owner/name: queue", QUEUE)
    assert missing.startswith("2 of the 3 models of public-tune are skipped")


def test_a_wrong_answer_fails_the_run_and_saved_rows_are_not_run_again(tmp_path):
    tool("mcrl22lps", "--version")
    (tmp_path / "queue.mcrl2").write_text(QUEUE)
    (tmp_path / "live.mcf").write_text("[true*]<true>true")
    (table := tmp_path / "table.tsv").write_text(
        "model\tquery\texpected\tpeer_seconds\tconstants\n"
        "queue.mcrl2\tstates\t7\t0.1\tsize=3\n"
        "queue.mcrl2\tlive.mcf\ttrue\t0.3\n"
    )
    assert bench(tmp_path, table, "--max-peer-seconds=0.2").returncode == 0
    saved = (tmp_path / "out" / "mcrl2.csv").read_text()
    assert ",done,7," in saved
    done = bench(tmp_path, table, "--min-peer-seconds=0.2", "--only-ours")
    assert done.returncode == 1
    assert "queue.mcrl2 live: we have false, the table has true (UNEXPLAINED)" in done.stdout
    assert "| 2 | 2 of 2 | 1 of 2 |" in done.stdout
    assert (tmp_path / "out" / "mcrl2.csv").read_text() == saved
    assert (tmp_path / "out" / "summary.md").read_text().strip() == done.stdout.strip()


def test_commands_and_expressions_are_timed_and_checked(tmp_path):
    (table := tmp_path / "table.tsv").write_text(
        "family\tsize\tlabel\tcommand\tpython\texpected\n"
        "philosophers\t2\tcheck\tcheck -f '[true*]<true>true'\t\texit 1\n"
        "philosophers\t2\tpost\t\tspace.post(space.initial).count()\t4\n"
        "philosophers\t2\tbroken\t\tspace.nothing\n"
    )
    done = bench(tmp_path, table)
    assert done.returncode == 1 and "| 3 | 2 of 3 |" in done.stdout
    assert "philosophers 2 post: we have 2, the table has 4" in done.stdout
    assert "philosophers 2 broken: " in done.stdout and "2 check: " not in done.stdout


def test_rows_on_one_model_share_the_search_that_they_are_set_beside(tmp_path):
    (tmp_path / "queue.mcrl2").write_text(QUEUE)
    (table := tmp_path / "table.tsv").write_text(
        "model\tconstants\tlabel\tcommand\texpected\tbeside\n"
        "queue.mcrl2\tsize=3\tthird\tcheck -f '<true*.finish(2)>true'\texit 0\treach\n"
        "queue.mcrl2\tsize=3\tfourth\tcheck -f '<true*.finish(3)>true'\texit 1\treach\n"
    )
    done = bench(tmp_path, table)
    assert done.returncode == 0 and "| Times `reach` |" in done.stdout
    assert len(re.findall(r" s \| [\d.]+x \|", done.stdout)) == 2
    assert (tmp_path / "out" / "ours.csv").read_text().count("[reach]") == 1


def test_a_command_gets_its_specification_its_saved_space_or_its_log(tmp_path):
    (tmp_path / "m.mcrl2").write_text("act a, b; proc P = a . b . P; init P;")
    (tmp_path / "s.mcrl2").write_text("act a, b; init a . b . a . delta;")
    (table := tmp_path / "t.tsv").write_text(
        "name\tmodel\tcommand\tspec\tbefore\tevents\texpected\n"
        "wider\tm.mcrl2\trefines $FILE\ts.mcrl2\t\t\texit 1\n"
        "narrower\ts.mcrl2\trefines $FILE\tm.mcrl2\t\t\texit 0\n"
        "loaded\tm.mcrl2\treach --load $FILE\t\treach --save $FILE\t\texit 0\n"
        "logged\tm.mcrl2\treplay $FILE --observe b\t\t\t30\texit 0\n"
    )
    done = bench(tmp_path, table)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "| 4 | 4 of 4 |" in done.stdout
    assert ("ltscompare -pweak-trace" in done.stdout) == bool(shutil.which("ltscompare"))
