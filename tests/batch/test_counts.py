"""mCRL2's counts are read from its output, and mean no more than their precision."""

from pathlib import Path

import pytest

from wms_symbolic.batch.comparing.printed_counts import Count, count_so_far, final_counts

RECORDED = Path(__file__).with_name("recorded")


@pytest.mark.parametrize(
    ("text", "lowest", "highest"),
    [
        ("74", 74, 74),
        ("155034776", 155034776, 155034776),
        ("1.55035e+08", 155034501, 155035499),
        ("1.55e+08", 154999500, 155000500),
        ("1e+07", 9999995, 10000050),
        ("1.5503478e+08", 155034775, 155034785),
        (str(2**53 - 2), 2**53 - 2, 2**53 - 2),
    ],
)
def test_a_count_stands_for_the_numbers_that_round_to_it(text, lowest, highest):
    numbers = lowest - 1, lowest, highest, highest + 1
    assert [Count(text).order(number) for number in numbers] == [1, 0, 0, -1]


def test_all_digits_of_a_large_float_are_not_all_exact():
    states = 3**39
    printed = Count(str(int(float(states))))
    assert int(printed.text) != states
    assert (printed.exact, printed.order(states), printed.order(states + 10**4)) == (False, 0, -1)


def test_counts_beyond_floats_are_compared():
    assert Count(f"{float(3**200):g}").order(3**200) == 0
    assert [Count("inf").order(states) for states in (10**308, 10**309)] == [1, 0]


@pytest.mark.parametrize(
    ("log", "text"),
    [
        ("dirac-plain.log", "1.55035e+08"),
        ("dirac-verbose.log", "155034776"),
        ("wmagent-nodesize.log", "149"),
        ("wmagent-lps2lts.log", "149"),
    ],
)
def test_recorded_output_gives_its_count(log, text):
    assert final_counts((RECORDED / log).read_text()) == [Count(text)]


def test_progress_is_not_taken_for_a_result():
    log = (RECORDED / "dirac-verbose.log").read_text().partition("after   4 iterations")[0]
    assert final_counts(log) == []
    assert count_so_far(log).order(155034776) == -1
