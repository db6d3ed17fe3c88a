"""The report has each target beside its figure and every loss, and claims nothing unmeasured."""

import io

import pytest

from benchmarks import plot, report
from benchmarks.measurements import Measurement
from benchmarks.results import Result
from benchmarks.rows import Row
from benchmarks.targets import targets

UNIT = 2


def done(seconds, gib=0):
    return Measurement("done", "5", seconds, int(gib * 2**30), timeout=60)


def cut(seconds):
    return Measurement("timeout", seconds=seconds, timeout=seconds)


def result(name, ours, peer=None, **fields):
    return Result(Row("table", name, None, **fields), ours, peer)


def judged(table, rows, work, unit=UNIT):
    return [t[2:] for t in targets({table: rows}, unit) if work in t.work]


def test_the_mean_is_over_heavy_rows_and_every_loss_is_listed():
    rows = [
        result("won", done(1), done(32)),
        result("slower", done(2), done(1)),
        result("unanswered", Measurement("error", timeout=8), done(4)),
        result("light", done(0.2), done(0.1)),
        result("unselected", done(9)),
    ]
    made = report.Report({"table": rows}, done(UNIT))
    text = made.summary()
    assert (
        "| table | 5 | 4 of 5 | 4 of 5 | 3 | < 2.00x | 0.50x | < 1.41x | 2 heavy, 3 in all |"
        in text
    )
    assert "| unselected | 9.00 s | - | - | - | - | not measured |" in text
    heavy, light = text.split("## Losses")[1:]
    assert "| slower |" in heavy and "| unanswered |" in heavy and "| light |" in light
    assert "won" not in heavy + light
    assert report.SUMMARY.recognises(io.BytesIO(text.encode()))
    assert report.ALL_ROWS.recognises(io.BytesIO(made.all_rows().encode()))
    assert plot.PLOT.recognises(io.BytesIO(plot.plot(made.tables)))


def test_times_of_several_versions_are_pointed_out():
    rows = [result(name, done(1)._replace(version=name)) for name in ("old", "new")]
    assert "not all from the same code" in report.Report({"table": rows}).summary()
    assert "not all from the same code" not in report.Report({"table": rows[:1]}).summary()


@pytest.mark.parametrize(
    ("sides", "figure", "met"),
    [
        ([(done(1), done(4)), (done(1), done(16))], "8.00x, worst 4.00x, over 2 rows", True),
        ([(done(1), done(3)), (done(1), done(0.1))], "3.00x, worst 3.00x, over 1 rows", False),
        ([(done(1), done(1)), (done(1), done(64))], "8.00x, worst 1.00x", False),
        ([(done(1), cut(20))], "> 20.00x, worst > 20.00x", True),
        ([(done(1), done(9)), (done(1), None)], "1 more are not measured on both sides", None),
        ([(done(1), done(64)), (cut(1), done(9))], "< 24.00x, worst < 9.00x", False),
    ],
)
def test_a_target_for_ratios(sides, figure, met):
    ((text, verdict),) = judged("states", [result("row", *pair) for pair in sides], "states.tsv")
    assert figure in text and verdict is met


def test_families_are_held_to_units_memory_and_a_ratio():
    rows = [
        result("quick", done(1), cut(20)),
        result("pilots 6", done(40), cut(20)),
        result("slow", done(11), done(12)),
        result("large", done(1, gib=3), done(0.5)),
        result("stopped early", cut(5), cut(20)),
    ]
    assert judged("families", rows, "families.tsv") == [
        ("2 of 5 rows; missed: slow, large; open: stopped early", False),
        ("2 of 5 rows; missed: slow; open: pilots 6, stopped early", False),
    ]
    assert judged("families", rows, "families.tsv", unit=None)[0] == ("", None)


def test_costs_growth_and_unsolved_models():
    assert judged("dirac", [result("DIRAC, 3 jobs", done(40, gib=1))], "DIRAC, 3") == [
        ("20.00 units, 1.00 GiB", True)
    ]
    assert judged("wmagent", [result("WMAgent, 12 jobs", cut(300))], "12 jobs")[0][1] is False
    square = [result("row", done(n * n), family="ring", size=n) for n in (1, 4, 16)]
    assert judged("growth", square, "ring, 4 to 16") == [("2.00", False)]
    rows = [result("row", side) for side in [done(1)] * 29 + [done(61), cut(60), cut(20)]]
    assert judged("unsolved", rows, "unsolved") == [("29 of 32; 1 have not had that long", None)]


@pytest.mark.parametrize(
    ("ours", "reach", "figure", "met"),
    [
        (done(3), done(2), "2 of 2 rows; the worst is row, 1.50x", True),
        (done(4), done(2), "1 of 2 rows; the worst is row, 2.00x", False),
        (cut(20), done(2), "1 of 2 rows; the worst is row, > 10.00x", False),
        (cut(20), done(16), "1 of 2 rows; the worst is row, > 1.25x", None),
        (done(1), cut(20), "1 of 2 rows; the worst is quick, 1.00x", None),
    ],
)
def test_a_target_beside_reach(ours, reach, figure, met):
    rows = [
        result("quick", done(1), target="invariant")._replace(reach=done(1)),
        result("row", ours, target="invariant")._replace(reach=reach),
        result("other", done(9), target="response")._replace(reach=done(1)),
    ]
    assert judged("properties-tune", rows, "An invariant") == [(figure, met)]


def test_a_count_that_mcrl2_has_rounded_is_no_difference():
    ours = Measurement("done", "123456789012345678901234")
    assert not result("row", ours, expected="1.23457e+23").difference
    assert result("row", ours, expected="1.23456e+23").wrong
    assert result("row", ours, expected="123456789012345678901235").wrong
