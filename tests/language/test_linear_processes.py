"""Linear processes as mCRL2's tools write them: in binary, and with internal functions."""

import shutil
import subprocess

import pytest

from tests.data.workbench import Workbench
from wms_symbolic import load, loads
from wms_symbolic.errors import InputError
from wms_symbolic.language.linear_text import linear_text

needs_mcrl2 = pytest.mark.skipif(not shutil.which("lpspp"), reason="mCRL2 is not on PATH")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[@monus(5, 2), @monus(2, 5), @natpred(0), @natpred(4), @pospred(1)]", "[3, 0, 0, 3, 1]"),
        ("[@swap_zero(3, 0), @swap_zero(3, 3), @swap_zero(3, 4), @succ_nat(0)]", "[3, 0, 4, 1]"),
        ("[@equals_zero(0), @not_equals_zero(0), @equals_one(2)]", "[true, false, false]"),
        ("@redfracwhr(4, -2, 1)", "-7 / 4"),
        ("@fset_cons(1, @fset_cinsert(2, false, @fset_cinsert(3, true, {})))", "{1, 3}"),
        ("@fbag2fset(@zero_, @fbag_cons(1, 2, {3: 1}))", "{1, 3}"),
        ("@and_(lambda n: Nat. n > 1, lambda n: Nat. n < 3)(2)", "true"),
        ("@monus(max, 1) whr max = 3 end", "2"),
    ],
)
def test_an_internal_function_has_its_meaning(text, value):
    assert Workbench().text(text) == value


def test_a_condition_may_start_with_an_internal_function():
    model = "act a; proc P(n: Nat) = @not_equals_zero(n) -> a.P(@natpred(n)); init P(3);"
    assert loads(model).explore().count() == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [("@sqrt_pair(4)", "`@sqrt_pair` is not supported"), ("@monus(4)", "number of arguments")],
)
def test_an_internal_function_that_cannot_be_read_is_named(text, message):
    with pytest.raises(InputError, match=message):
        Workbench().term(text)


def linearised(tmp_path, model):
    path = tmp_path / "model.lps"
    path.write_bytes(subprocess.check_output(["mcrl22lps"], input=model.encode(), timeout=30))
    return load(path)


@needs_mcrl2
@pytest.mark.parametrize(
    ("states", "update"),
    [
        (6, "(n div 2) * 2 + 2"),
        (7, "(n mod 3) * 2 + 3 + n div 3"),
        (3, "[2, 0, 0, 0, 1, 9, 3] . (n * 2 mod 7)"),
        (3, "Int2Nat(floor(12 / ((n + 1) / 2))) mod 11"),
        (3, "#({0, 1, 2, 3} - ({n, 1} - {1, 2})) + Int2Nat(succ(n) - 1) mod 2"),
    ],
)
def test_a_binary_file_keeps_the_brackets_that_lpspp_leaves_out(tmp_path, states, update):
    model = f"act a: Nat; proc P(n: Nat) = (n < 10) -> a(n).P({update}); init P(0);"
    assert linearised(tmp_path, model).explore().count() == states


@needs_mcrl2
def test_a_binary_file_may_hold_every_kind_of_declaration_and_term(tmp_path):
    model = """
        sort D = struct d1?is_d1 | d2(field: Nat, Bool); C; F = D # Nat -> Set(Nat);
        cons c: C; map f: Nat -> Nat; f: Pos -> Nat; var n: Nat; p: Pos;
        eqn n > 0 -> f(n) = m whr m = n * 3 end; f(0) = 100000000000000000000000; f(p) = 0;
        glob g: Nat;
        act P: Int # Real; b: C; s: Set(Nat) # Bag(Nat) # FSet(Nat) # FBag(Nat) # List(D);
        proc X(n: Nat, h: Nat -> Bool) =
            (exists z: Nat. z < n && !h(z)) -> P(-3, 1 / 2)|b(c).X(f(n) mod 7, h[n -> true])
          + (n in {x: Nat | x < 3} + {6})
            -> s(!{n}, {x: Nat | x}, {n, 1}, {n: 2}, [d1, d2(n, true)]).X(f(n) mod 7, h);
        init X(1, lambda y: Nat. false);"""
    space = linearised(tmp_path, model).explore()
    assert (space.count(), space.transitions()) == (73, 104)


@needs_mcrl2
def test_a_binary_file_may_join_a_comprehension_and_a_finite_set(tmp_path):
    model = """
        act a: Nat;
        proc P(n: Nat, s: FSet(Nat)) =
            sum k: Nat. (k < 5 && k in ({x: Nat | x < n} + s) - {0}) -> a(k).P(k, s + {k + 1});
        init P(2, {3});"""
    space = linearised(tmp_path, model).explore()
    original = loads(model).explore()
    assert (space.count(), space.transitions()) == (original.count(), original.transitions())


@needs_mcrl2
def test_a_binary_file_keeps_the_overload_that_its_text_would_not_tell(tmp_path):
    model = """
        sort T = struct one(part: Nat) | two(part: Int);
        act a: Int;
        proc P(t: T) = Q(part(t));
             Q(i: Int) = (-i < 3) -> a(-i) . P(two(i - 1));
        init P(two(0));"""
    assert linearised(tmp_path, model).explore().count() == 4


@needs_mcrl2
@pytest.mark.parametrize(
    ("process", "name"), [("a@1 . a@2", "time"), ("a . dist x: Bool[1 / 2] . (x -> a)", "dist")]
)
def test_time_and_chance_in_a_binary_file_are_refused(tmp_path, process, name):
    with pytest.raises(InputError, match=f"{name}.* not supported"):
        linearised(tmp_path, f"act a; init {process} . delta;")


@pytest.mark.parametrize("printed", ["", "act a; init a;", "PBES([],x)", "LinProcSpec(a))"])
def test_another_tree_is_no_linear_process(printed):
    with pytest.raises(ValueError, match=r"not a linear process|unpack"):
        linear_text(printed)
