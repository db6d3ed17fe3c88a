"""A saved sweep is read back as it was written, and no other data is lost."""

import csv
import json

import pytest

from wms_symbolic.errors import InputError
from wms_symbolic.experiments.plotting import figure
from wms_symbolic.experiments.processes import Limits
from wms_symbolic.experiments.rows import Row, Sweep
from wms_symbolic.experiments.saving import SavedRows

ODD = '=1+1, "a"\nb'
ROWS = [
    Row({"n": "-1", "status": "-x"}, "done", 3**99, True, {"=f": True}, 0.5, 9, "", Limits()),
    Row({"n": "2", "status": "-x"}, "timeout", 7, False, {"=f": None}, 2.0, 9, "", Limits(2.0)),
    Row({"n": "2", "status": "$[,$"}, "error", None, False, {"=f": False}, 1.0, 9, ODD, Limits()),
]
SWEEP = Sweep("$\\model$", ["n", "status"], ["=f"], "1234")
POINTS = [row.constants for row in ROWS]


@pytest.fixture(params=["csv", "json"])
def file(request, tmp_path):
    path = tmp_path / f"rows.{request.param}"
    saved = SavedRows(SWEEP, path, POINTS)
    for row in reversed(ROWS):
        saved.put(row)
    return path


def test_rows_come_back_as_they_were(file):
    assert list(map(SavedRows(SWEEP, file, POINTS).get, POINTS)) == ROWS


def test_rows_outside_the_grid_are_kept(file):
    SavedRows(SWEEP, file, POINTS[:1]).put(ROWS[0])
    assert SavedRows(SWEEP, file, POINTS).get(POINTS[2]) == ROWS[2]


def test_the_rows_of_other_sweeps_are_moved_aside(file):
    for number in 1, 2:
        before = file.read_text()
        saved = SavedRows(SWEEP._replace(fingerprint=str(number)), file, POINTS)
        assert saved.get(POINTS[0]) is None
        saved.put(ROWS[0])
        assert saved.moved.name == f"rows.old-{number}{file.suffix}"
        assert saved.moved.read_text() == before


def annotated(file):
    if file.suffix == ".json":
        return json.dumps({**json.loads(file.read_text()), "note": "mine"})
    return file.read_text().replace("format\n", "format,note\n").replace("1234\n", "1234,mine\n")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda _: "a,b\n1,2\n", "did not write"),
        (lambda _: "[1, 2]", "did not write"),
        (annotated, "did not write"),
        (lambda file: file.read_text() + "my notes\n", "did not write"),
        (
            lambda file: file.read_text().replace("/1/", "/2/").replace('ion": 1', 'ion": 2'),
            "version 2",
        ),
    ],
)
def test_other_data_is_left_alone(file, change, said):
    text = change(file)
    file.write_text(text)
    with pytest.raises(InputError, match=said):
        SavedRows(SWEEP, file, POINTS)
    assert file.read_text() == text


def test_no_cell_is_a_formula_for_a_spreadsheet():
    lines = list(csv.DictReader(SWEEP._replace(rows=ROWS).as_csv().splitlines(keepends=True)))
    assert (lines[0]["n"], lines[0]["constant:status"], lines[0]["status"]) == ("-1", "'-x", "done")
    assert lines[2]["message"].startswith("'=1+1")


def test_the_plot_tells_counts_from_bounds():
    states, _ = figure(SWEEP._replace(rows=ROWS)).axes
    drawn = [
        (x, y, line.get_markerfacecolor() == "none")
        for line in states.lines
        for x, y in line.get_xydata()
        if y > 0
    ]
    assert drawn == [(-1, float(3**99), False), (2, 7, True)]


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_a_plot_replaces_only_a_plot(suffix, start, tmp_path):
    path, sweep = tmp_path / f"plot.{suffix}", SWEEP._replace(rows=ROWS[1:])
    sweep.plot(path)
    sweep.plot(path)
    assert path.read_bytes().startswith(start)
    path.write_bytes(start)
    with pytest.raises(InputError, match="not the plot of a sweep"):
        sweep.plot(path)
    assert path.read_bytes() == start
