"""In each text, `^` marks where the error must point."""

import shutil
import subprocess

import pytest

from tests.language.samples import DEPOT, error_of, formula, model, term
from wms_symbolic.errors import InputError, Source
from wms_symbolic.language.reading import read_model, read_property

WRONG_TERMS = [
    ("n mod ^n", "the divisor of `mod` must be Pos, not Nat", "Nat2Pos"),
    ("f(n ^- 1)", "argument 1 of `f` must be Nat, not Int", "Int2Nat"),
    ("^frist(red)", "unknown name `frist`", "did you mean `first`?"),
    ("^True", "unknown name", "`true`"),
    ("n == ^b", "different sorts: Nat and Bool", ""),
    ("^l + l", "needs numbers, sets or bags", "`++`"),
    ("#^s", "not Set(Nat)", "FSet"),
    ("g == ^{}", "different sorts", "`{:}`"),
    ("^red in l", "must be Nat, not Colour", ""),
    ("i in ^!s", "expected Set(Int), but this is Set(Nat)", ""),
    ("^f(1, 2)", "takes 1 argument, not 2", "Nat -> Nat"),
    ("^if(b, 1)", "takes 3 arguments, not 2", ""),
    ("^of(b)", "no `of` takes Bool", "Colour -> Bool"),
    ("^of(-1)", "nothing tells which `of`", "Int -> Colour"),
    ("!exists x: Bool. x && ^x", "unknown name `x`", "brackets"),
    ("forall x: Nat, ^x: Nat. b", "declared twice", ""),
    ("f(1^", "expected `)`", "line 1, column 2"),
    ("b ^& c", "found `&`", "`&&`"),
    ("(n ^= 1)", "found `=`", "`==`"),
    ("l[0^]", "expected `->`", "indexes a list"),
    ("^007", "cannot start with 0", ""),
    ("n ^\u2264 1", "U+2264", "ASCII"),
]

WRONG_MODELS = [
    ("act a^\ninit a;", "missing `;`", ""),
    ("act a; proc P = a . Q^\n Q = a; init P;", "missing `;`", ""),
    ("act a;^", "no `init`", "init P;"),
    ("act a; init a; ^init a;", "a second `init`", ""),
    ("^sorts D; init delta;", "expected a section", "`sort`"),
    ("act a; ^prco P = a; init P;", "does not start a section", "`proc`"),
    ("act ^end; init delta;", "expected a name", "reserved word"),
    ("var x: Nat; ^init delta;", "expected `eqn`", ""),
    ("map m: ^Natural; init delta;", "unknown sort", "`Nat`"),
    ("map m: ^Nat # Nat; init delta;", "a product is not a sort", "struct"),
    ("sort A = B; B = List(^A); init delta;", "defined as itself", "struct"),
    ("sort A = Nat; ^A = Bool; init delta;", "declared twice", ""),
    ("sort A = struct ^more(A); init delta;", "has no values", ""),
    ("sort A = struct u | v; B = struct ^u; init delta;", "declared twice", "with sort A"),
    ("cons ^big: Nat; init delta;", "predefined sort", "`map`"),
    ("map ^max: Bool -> Bool; init delta;", "predefined", ""),
    ("map m: Pos; eqn m = ^0; init delta;", "the right side must be Pos", ""),
    ("act a, ^a; init a;", "declared twice", ""),
    ("act a; proc ^a = tau; init tau;", "both an action and a process", ""),
    ("proc P = tau; ^P = delta; init P;", "declared twice", ""),
    ("act send; init ^sned;", "unknown action or process", "`send`"),
    ("act a: Nat; init ^a;", "takes 1 argument, not 0", "Nat"),
    ("act a: Nat; a: Int; init ^a(0);", "more than one `a` takes Nat", "different names"),
    ("proc P(size: Nat) = P(^sise = 1); init P(0);", "no parameter", "`size`"),
    ("proc P(x: Nat) = P(x = 1, ^x = 2); init P(0);", "assigned twice", ""),
    ("proc P(x: Nat) = tau; init ^P();", "has no value", "assign it"),
    ("proc P(x: Nat) = x ^> 0 -> tau; init P(0);", "does not join processes", "brackets"),
    ("act a; init (^1) -> a;", "a condition must be Bool", ""),
    ("act a; init a ^<> a;", "no condition", ""),
    ("act go; init allow({^goo}, go);", "unknown action", "`go`"),
    ("act a; init allow({^tau}, a);", "cannot occur", "hide"),
    ("act a, b; init comm({a ^-> b}, a);", "expected `|`", "rename"),
    ("act a, b; c: Nat; init comm({^a | b -> c}, a);", "same sorts", "c: Nat"),
    ("act a, b, c; init comm({a | a -> c, ^a | b -> c}, a);", "left of two", ""),
    ("act a, b, c; init comm({^a | a -> b, b | b -> c}, a);", "both a result", "nest"),
    ("act a, b; init rename({a -> b, ^a -> a}, a);", "left of two", ""),
]

UNSUPPORTED = [
    ("act a; init a^@1;", "time", ""),
    ("act a; init a ^<< a;", "time", ""),
    ("act a; init a ^||_ a;", "left merge", ""),
    ("act a; init ^dist x: Bool[1 / 2]. a;", "`dist`", ""),
    ("act a; proc P = a; init P ^| a;", "anything but actions", "`||`"),
]

WRONG_FORMULAS = [
    ("mu X. !^X", "not monotone", ""),
    ("nu X. (mu Y. ^X && Y) => true", "not monotone", ""),
    ("mu X. !(nu Y. ^X)", "not monotone", ""),
    ("<^aa>true", "the model has no action `aa`", "`a`"),
    ("<v(^-1)>true", "must be Nat", "Int2Nat"),
    ("[a]mu X. true && ^X", "unknown fixpoint variable", "brackets"),
    ("^x", "unknown fixpoint variable", "val("),
    ("^a", "unknown fixpoint variable", "<a>true"),
    ("mu X(k: Nat = 0). ^X", "takes 1 argument", ""),
    ("mu X(k: Nat^). true", "first value", ""),
    ("mu X(k: Nat = ^k). true", "unknown name", ""),
    ("val(^1)", "must be Bool", ""),
    ("[!(^a . b)]true", "found a regular formula", "single steps"),
    ("[a^", "expected `]`", "still open"),
    ("[a]^", "expected a formula", ""),
    ("^", "expected a formula", ""),
    ("map m: Nat;^", "no formula", "form"),
    ("[a^@1]true", "time", ""),
    ("^delay@1", "time", ""),
    ("^sup k: Nat. true", "quantitative", ""),
    ("true ^+ true", "quantitative", ""),
    ("val(1) ^* true", "quantitative", ""),
]


@pytest.mark.parametrize(
    ("read", "text", "message", "hint"),
    [
        (read, *case)
        for read, cases in [
            (term, WRONG_TERMS),
            (model, WRONG_MODELS + UNSUPPORTED),
            (formula, WRONG_FORMULAS),
        ]
        for case in cases
    ],
)
def test_an_error_has_its_position_cause_and_fix(read, text, message, hint):
    error = error_of(read, text)
    assert message in error.message
    assert hint in (error.hint or "")


def test_double_negation_keeps_a_formula_monotone():
    assert formula("mu X. !(nu Y. Y && (X => false))").name == "X"


@pytest.mark.parametrize(
    "text",
    [
        "map m: Nat;\neqn m = ^-1;\nact a;\nproc P = b;\ninit a(1);",
        "act a;\nmap m ^Nat;\nact b;\nsort = D;\neqn 1 + = 2;\ninit a;",
    ],
)
def test_several_errors_come_in_one_run(text):
    error = error_of(model, text)
    assert [found.at.line for found in (error, *error.others)] == [2, 4, 5]


def test_the_number_of_errors_is_bounded():
    error = error_of(model, "init ^" + " + ".join(f"a{n}" for n in range(500)) + ";")
    assert len(error.others) == 9


@pytest.mark.skipif(not shutil.which("mcrl22lps"), reason="mcrl22lps is not on PATH")
def test_mcrl2_accepts_the_sample_and_rejects_the_wrong_models():
    def accepted(text):
        command = ["mcrl22lps", "--check-only"]
        run = subprocess.run(command, input=text.encode(), capture_output=True, timeout=30)
        return run.returncode == 0

    assert accepted(DEPOT)
    assert [text for text, _, _ in WRONG_MODELS if accepted(text.replace("^", ""))] == []


def test_an_undeclared_action_is_told_where_to_be_declared():
    with pytest.raises(InputError) as caught:
        read_model(Source("model", "proc Worker = work . Worker; init Worker;"))
    assert caught.value.hint.endswith("a new action is declared under `act`")


def test_an_action_without_its_arguments_gets_a_formula_for_any():
    read = read_model(Source("model", "act put: Pos # List(Bool); init put(1, []);"))
    with pytest.raises(InputError) as caught:
        read_property(Source("formula", "[true*.put]false"), read)
    advice = caught.value.hint.split("`")[1]
    assert advice == "(exists x1: Pos, x2: List(Bool) . put(x1, x2))"
    read_property(Source("formula", f"[true*.{advice}]false"), read)
