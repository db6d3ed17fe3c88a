"""A saved sweep is read back as it was written, and no other data is lost."""

import csv
import io
import json
from contextlib import suppress
from pathlib import Path

import pytest

from wms_symbolic.batch.running.own_runs import Row
from wms_symbolic.batch.running.pipelines import Limits
from wms_symbolic.batch.sweeps.plotting import figure
from wms_symbolic.batch.sweeps.saved_rows import SavedRows
from wms_symbolic.batch.sweeps.sweep_reading import read_sweep
from wms_symbolic.batch.sweeps.sweep_rows import Sweep
from wms_symbolic.errors import InputError
from wms_symbolic.reports.files.outputs import Outputs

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
    save(path, reversed(ROWS))
    return path


def save(path, rows, sweep=SWEEP, points=POINTS):
    saved = SavedRows(sweep, path, points)
    with saved.writing(Outputs()) as moved:
        for row in rows:
            saved.put(row)
    return moved


def opened(path):
    return list(map(SavedRows(SWEEP, path, POINTS).get, POINTS))


def test_rows_come_back_as_they_were(file):
    assert opened(file) == ROWS


def test_rows_outside_the_grid_are_kept(file):
    save(file, ROWS[:1], points=POINTS[:1])
    assert SavedRows(SWEEP, file, POINTS).get(POINTS[2]) == ROWS[2]


def test_the_rows_of_other_sweeps_are_moved_aside(file):
    file.chmod(0o640)
    for number in 1, 2:
        before, other = file.read_text(), SWEEP._replace(fingerprint=str(number))
        assert SavedRows(other, file, POINTS).get(POINTS[0]) is None
        moved = Path(save(file, ROWS[:1], other))
        assert moved.name == f"rows.old-{number}{file.suffix}"
        assert moved.read_text() == before
        assert file.stat().st_mode & 0o777 == moved.stat().st_mode & 0o777 == 0o640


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
            lambda file: file.read_text().replace("/2/", "/3/").replace('ion": 2', 'ion": 3'),
            "version 3 .* needs a later release",
        ),
        (lambda file: file.read_text().replace("done", "fine"), '`status` is "fine"'),
        (lambda file: file.read_text().replace("0.5", "true"), "`seconds` is true"),
        (lambda file: file.read_text().replace("release", "issue"), "`(release|issue)` is"),
    ],
)
def test_other_data_is_left_alone(file, change, said):
    text = change(file)
    file.write_text(text)
    with pytest.raises(InputError, match=said):
        SavedRows(SWEEP, file, POINTS)
    assert file.read_text() == text


@pytest.mark.parametrize("wrong", [None, 1.5, "text", [[]], {"a": []}])
def test_no_wrong_value_in_json_is_a_crash_or_is_lost(wrong, tmp_path):
    def variants(value):
        if isinstance(value, dict | list):
            for key in value if isinstance(value, dict) else range(len(value)):
                for part in wrong, *variants(value[key]):
                    changed = value.copy()
                    changed[key] = part
                    yield changed

    path = tmp_path / "rows.json"
    for variant in variants(SWEEP._replace(rows=ROWS[:1]).as_json()):
        path.write_text(json.dumps(variant))
        with suppress(InputError), path.open("rb") as file:
            assert read_sweep(path.name, file, SWEEP, set()).as_json() == variant


def resaved(text, delimiter=",", **options):
    """As by a spreadsheet, which has its own spelling of Booleans and numbers."""
    spelling = {"true": "TRUE", "false": "FALSE", "2.0": "2", "1.0": "1"}
    spelling |= {"0.5": "0,5"} if delimiter == ";" else {}
    lines = [[spelling.get(cell, cell) for cell in line] for line in csv.reader(io.StringIO(text))]
    result = io.StringIO()
    csv.writer(result, delimiter=delimiter, **options).writerows([*lines, [""] * len(lines[0])])
    return result.getvalue().encode("utf-8-sig")


@pytest.mark.parametrize("options", [{}, {"delimiter": ";"}, {"quoting": csv.QUOTE_ALL}])
def test_a_spreadsheet_may_save_the_file_again(options, tmp_path):
    rows = [*ROWS, ROWS[0]._replace(constants={"n": "0", "status": "true"})]
    path, points = tmp_path / "rows.csv", [row.constants for row in rows]
    path.write_bytes(resaved(SWEEP._replace(rows=rows).as_csv(), **options))
    assert list(map(SavedRows(SWEEP, path, points).get, points)) == rows


@pytest.mark.parametrize("rounded", ["1.71793E+47", "171792506910670" + "0" * 33])
def test_a_count_that_a_spreadsheet_rounded_is_not_believed(rounded, tmp_path):
    text = SWEEP._replace(rows=ROWS).as_csv().replace(str(3**99), rounded)
    (tmp_path / "rows.csv").write_bytes(resaved(text))
    with pytest.raises(InputError, match="in line 2 seems to have been rounded"):
        opened(tmp_path / "rows.csv")


def test_two_rows_for_one_point_are_not_made_one(tmp_path):
    rows = [ROWS[0], ROWS[0]._replace(seconds=9.0)]
    (tmp_path / "rows.csv").write_text(SWEEP._replace(rows=rows).as_csv())
    with pytest.raises(InputError, match="two different rows for n=-1"):
        opened(tmp_path / "rows.csv")


def test_a_file_has_one_writer_under_any_name(file):
    link = file.with_stem("link")
    link.symlink_to(file)
    early = SavedRows(SWEEP, link, POINTS)
    changed = ROWS[0]._replace(seconds=7.0)
    first = SavedRows(SWEEP, file, POINTS)
    with first.writing(Outputs()):
        first.put(changed)
        for sweep in SWEEP, SWEEP._replace(fingerprint="other"):
            with pytest.raises(InputError, match="another run is writing it"):
                save(link, ROWS, sweep)
    with early.writing(Outputs()):
        early.put(ROWS[1])
    assert opened(file) == [changed, *ROWS[1:]]
    assert not list(file.parent.glob(".*"))


def test_what_is_added_while_a_sweep_runs_is_not_lost(file):
    saved = SavedRows(SWEEP, file, POINTS)
    with saved.writing(Outputs()):
        file.write_text(text := annotated(file))
        with pytest.raises(InputError, match="`note` is unknown"):
            saved.put(ROWS[0])
    assert file.read_text() == text


def test_an_interim_file_keeps_the_rows_of_other_grids(file):
    for points, left in (POINTS[:2], [None, None, ROWS[2]]), (POINTS[2:], [None] * 3):
        saved = SavedRows(SWEEP, file, points)
        with saved.writing(Outputs()):
            saved.drop_grid()
        assert opened(file) == left
    assert not file.exists()


def test_no_cell_is_a_formula_for_a_spreadsheet():
    lines = list(csv.DictReader(SWEEP._replace(rows=ROWS).as_csv().splitlines(keepends=True)))
    assert (lines[0]["n"], lines[0]["constant:status"], lines[0]["status"]) == ("-1", "'-x", "done")
    assert lines[2]["message"].startswith("'=1+1")


def test_the_plot_tells_counts_from_bounds():
    states, _ = figure(SWEEP.model, ROWS).axes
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
    first = path.read_bytes()
    sweep.plot(path)
    assert path.read_bytes() == first
    assert path.read_bytes().startswith(start)
    path.write_bytes(start)
    with pytest.raises(InputError, match="not the plot of a sweep"):
        sweep.plot(path)
    assert path.read_bytes() == start
