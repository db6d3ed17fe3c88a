import pytest

from wms_symbolic import InputError, loads

MODEL = """
sort Job = struct idle | busy(on: List(Int), f: Bool -> Bool);
map same: Bool -> Bool; var b: Bool; eqn same(b) = b;
act a; show: Job;
proc P(j: Job, n: Int) = (n == -1) -> a . P(busy([1, -2], same[true -> false]), 0)
                       + (n == 0) -> show(j) . P(idle, 1);
init P(idle, -1);
"""


@pytest.fixture(scope="module")
def space():
    return loads(MODEL).explore()


@pytest.fixture
def judged(space, tmp_path):
    def lifecycle(expression, table):
        (tmp_path / "t").write_bytes(table.encode())
        return space.lifecycle(expression, tmp_path / "t")

    return lifecycle


def test_values_are_compared_and_not_their_text(judged):
    found = judged("j", "idle -> busy([1,0-2], same[true -> false]), busy([], same)")
    assert [(edge.before == "idle", edge.permitted) for edge in found.changes] == [
        (True, True),
        (False, False),
    ]
    assert [after[:7] for _, after in found.unused] == ["busy([]"]


def test_marks_line_ends_comments_and_negative_numbers(judged):
    found = judged("n", "\ufeff% a -> b\r\n\r\n-1->0 % first\r\n- , 0 -> 0, 1,-\r\n1 ->")
    assert found.violations == ()
    assert found.unused == ((None, "0"), (None, "1"), ("0", None))


@pytest.mark.parametrize(
    ("line", "column", "words"),
    [
        ("idle idle  % c", 10, "expected `->`"),
        ("idle -> idle -> idle", 14, "only one"),
        (" -> idle", 2, "expected a value"),
        ("idle -> idle,", 14, "expected a value"),
        ("idle ->  idel", 10, "did you mean `idle`"),
        ("idle -> busy([true], same)", 14, "Bool"),
        ("idle -> busy([1], same", 13, "not closed"),
        ("idle -> head([])", 9, "head"),
    ],
)
def test_a_mistake_has_its_position(judged, line, column, words):
    with pytest.raises(InputError) as caught:
        judged("j", f"% comment\r\n{line}\r\n")
    assert (caught.value.at.line, caught.value.at.column) == (2, column)
    assert words in str(caught.value)


def test_each_wrong_line_is_reported(judged):
    with pytest.raises(InputError) as caught:
        judged("n", "0 -> x\n0 -> 1\ny -> 0")
    assert [error.at.line for error in (caught.value, *caught.value.others)] == [1, 3]


def test_a_short_table_cannot_ask_for_millions_of_changes(judged):
    side = ",".join(["0"] * 1001)
    with pytest.raises(InputError, match="more than 1,000,000"):
        judged("n", f"{side} -> {side}")
