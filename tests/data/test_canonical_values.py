"""Equal sets, bags and functions are one value, and what cannot be decided is refused."""

import pytest

from tests.data.workbench import Workbench
from wms_symbolic.errors import EvaluationError

DECLARATIONS = """
sort Colour = struct red | green | blue;
map  evens: Set(Nat); ones: Bag(Nat); zero: Nat -> Nat; code: Colour -> Nat;
     shift: Nat -> Nat -> Nat; beyond: Nat -> Set(Nat);
var  k: Nat;
eqn  k > 1 -> beyond(k) = ({n: Nat | n > k} + {0}) - {n: Nat | n mod 5 == 0};
      evens = {n: Nat | n mod 2 == 0}; ones = {n: Nat | 1}; zero = lambda n: Nat. 0;
     code(red) = 0; code(green) = 1; code(blue) = 2; shift(k) = lambda n: Nat. n + k;
"""
KNOWN = {"k: Nat": "3"}


@pytest.fixture(scope="module")
def bench():
    return Workbench(DECLARATIONS)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("{n: Nat | n < k}", "{2, 1, 0}"),
        ("{n: Nat | n * n < k}", "{0, 1}"),
        ("{n: Nat | n >= k}", "!{0, 1, 2}"),
        ("{c: Colour | c != red}", "{green, blue}"),
        ("!(!{k})", "{3}"),
        ("!{k} + {1, 3}", "{n: Nat | true}"),
        ("!{k} * !{1}", "!{1, 3}"),
        ("!{k} - !{1, 3}", "{1}"),
        ("evens * {1, 2, k}", "{2}"),
        ("(evens + {k}) - {3}", "evens"),
        ("!(!(evens - {2}))", "evens - {2}"),
        ("evens * !{n: Nat | n > k}", "{0, 2}"),
        ("{n: Nat | if(n < k, n, 0)}", "{1: 1, 2: 2}"),
        ("{k: 2} - ones", "{3: 1}"),
        ("(ones + {k: 2}) - {3: 2}", "ones"),
        ("Bag2Set(ones - {k: 1})", "!{3}"),
        ("Set2Bag({k, 1})", "{1: 1, 3: 1}"),
        ("zero[k -> 1][2 -> 5][3 -> 0]", "zero[2 -> 5]"),
        ("lambda m: Nat. m + k", "shift(3)"),
        ("lambda m: Nat. k * 0", "zero"),
        ("code[green -> 0][blue -> 0]", "lambda c: Colour. 0"),
        ("(lambda c: Colour. k > 5)[red -> true]", "lambda c: Colour. c == red"),
    ],
)
def test_equal_values_are_one_value(bench, left, right):
    a, b = bench.value(left, KNOWN), bench.value(right, KNOWN)
    assert a == b
    assert hash(a) == hash(b)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4 in evens - {k}", True),
        ("4 in !evens", False),
        ("k + 1 in beyond(k) && 2 * k in !beyond(6) && !(5 in beyond(k) * beyond(2))", True),
        ("count(k, ones + ones + {3: 4}) == 6", True),
        ("evens == {n: Nat | n mod 3 == 0}", False),
        ("evens == {2}", False),
        ("{2, 4} < evens", True),
        ("evens <= !{k}", True),
        ("[evens] == [!{k}]", False),
        ("zero == shift(k)", False),
        ("zero[k -> 1] == zero", False),
        ("shift(k) == (lambda n: Nat. 1 + n + 2)", True),
    ],
)
def test_infinite_values_are_compared_by_their_elements(bench, text, expected):
    assert bench.value(text, KNOWN) is expected


def test_an_equality_that_cannot_be_decided_is_an_error(bench):
    with pytest.raises(EvaluationError, match="cannot decide"):
        bench.value("evens == {n: Nat | (n * n) mod 2 == 0}")


def test_functions_over_a_small_domain_share_their_base(bench):
    code, other = bench.value("code"), bench.value("lambda c: Colour. 7")
    assert code.base == other.base
    assert not code.base.table
    assert [code.updated(0, 9)(index) for index in range(3)] == [9, 1, 2]


@pytest.mark.parametrize("text", ["evens + {1}", "ones", "code", "shift(2)[1 -> 0]", "!{1}"])
def test_a_printed_value_reads_back_as_an_equal_one(bench, text):
    probe = {
        "evens + {1}": "1 in {}",
        "ones": "count(7, {})",
        "code": "({})(blue)",
        "!{1}": "1 in {}",
    }
    question = probe.get(text, "({})(1)")
    assert bench.value(question.format(f"({bench.text(text)})")) == bench.value(
        question.format(f"({text})")
    )


def test_one_comprehension_is_listed_or_not_as_its_values_allow(bench):
    variables = bench.variables("k: Nat, s: Set(Nat)")
    below = bench.evaluator.compile(bench.term("{n: Nat | n < k}", variables), variables)
    inside = bench.evaluator.compile(bench.term("{n: Nat | n in s && n > k}", variables), variables)
    evens = bench.value("evens")
    assert [below(k, evens) for k in (0, 2)] == [frozenset(), {0, 1}]
    assert 10**11 in below(10**12, evens)
    assert inside(1, frozenset([1, 2, 5])) == {2, 5}
    assert [n in inside(2, evens) for n in (2, 3, 4)] == [False, False, True]


def test_a_comprehension_may_mention_another_instance_of_itself():
    bench = Workbench("""
        map f: Nat -> Set(Nat); var k: Nat;
        eqn f(k) = {n: Nat | n < k && (k > 2 => !(n in f(2)))};""")
    assert bench.value("f(k)", {"k: Nat": "4"}) == {2, 3}
