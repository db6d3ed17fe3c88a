from wms_symbolic.reports.text.story import Change, Event, story
from wms_symbolic.reports.wording import counted, digits


def test_a_count_may_have_more_digits_than_python_prints():
    assert digits(10**5000 + 7) == "1" + "0" * 4999 + "7"
    assert counted(1999 * 10**5000, "state") == "1.99e5003 states"
    assert [counted(n, "state") for n in (1, 1234)] == ["1 state", "1,234 states"]


def test_long_values_stand_one_above_the_other():
    change = Change("A", "x", "b" * 60, "c" * 60)
    _, before, after = story([Event("a", (), ("A",), (change,))])
    assert before.index("b") == after.index("c")
