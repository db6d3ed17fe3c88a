"""Sweeps of invariants and linear-time formulas."""

import pytest

from tests.support.command import answer, run
from tests.support.door import FEW_VISITS, NO_VALUE, SERVED, write_files
from wms_symbolic import invariant, ltl, sweep


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    write_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("file", ["rows.csv", "rows.json"])
def test_all_kinds_are_swept_saved_and_resumed(file):
    arguments = "door.mcrl2", "--invariant", FEW_VISITS, "starves.ltl", "--ltl", SERVED, "-o", file
    first = answer("sweep", *arguments, "-D", "top=1", code=1)
    assert first["formulas"] == [FEW_VISITS, "starves", SERVED]
    given = invariant(FEW_VISITS), "starves.ltl", ltl(SERVED)
    old, new = sweep("door.mcrl2", {"top": [1, 2]}, given, output=file).rows
    assert old.as_json() == first["rows"][0]
    assert [list(row.verdicts.values()) for row in (old, new)] == [
        [True, False, True],
        [False, False, True],
    ]


def test_the_same_text_of_another_kind_is_another_sweep():
    text = "val(Door.visits == 0)"
    rows = [sweep("door.mcrl2", {"top": [1]}, f, output="rows.csv") for f in (text, ltl(text))]
    assert rows[0].fingerprint != rows[1].fingerprint


def test_an_error_of_one_formula_leaves_the_rest_of_its_row():
    formulas = invariant(NO_VALUE, "partial"), "live.mcf"
    (row,) = sweep("door.mcrl2", {"top": [2]}, formulas).rows
    assert (row.status, row.states, row.counted) == ("error", 9, True)
    assert row.verdicts == {"partial": None, "live": True} and "has no value" in row.message


def test_a_wrong_name_is_refused_before_any_point_runs():
    done = run("sweep", "door.mcrl2", "-D", "top=1..3", "--invariant", "Door.visit < 2")
    assert (done.returncode, done.stdout) == (2, "")
    assert "did you mean `Door.visits`" in done.stderr
