"""Linear-time formulas are read with their priorities, and foreign syntax gets a hint."""

import pytest

from wms_symbolic.errors import InputError, Source
from wms_symbolic.language.reading import read_linear, read_model, read_property
from wms_symbolic.language.trees.formulas import Connective, Quantifier
from wms_symbolic.network.network import Network

MODEL = """
map U: Nat; eqn U = 2;
act a, b, c, d, F, fair; req: Nat;
proc G(X: Nat) = (X < U) -> req(X) . F . fair . G(X + 1) + a . b . c . d . G(X);
init G(0);
"""
SPECIFICATION = read_model(Source("model", MODEL))
NAMES = Network(SPECIFICATION).names


def read(text, reader=read_linear):
    return reader(Source("formula", text), SPECIFICATION, None, NAMES)


def bracketed(formula):
    if isinstance(formula, Quantifier):
        return f"({formula.kind} {bracketed(formula.body)})"
    if not isinstance(formula, Connective):
        return formula.at.source.text[formula.at.offset : formula.end].strip("{}")
    parts = [bracketed(part) for part in formula.parts]
    joined = f" {formula.operator} ".join(parts) if parts[1:] else f"{formula.operator} {parts[0]}"
    return f"({joined})"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{a} => {b} => {c}", "(a => (b => c))"),
        ("{a} || {b} => {c} && {d}", "((a || b) => (c && d))"),
        ("{a} && {b} || {c} && {d}", "((a && b) || (c && d))"),
        ("{a} U {b} && {c} W {d}", "((a U b) && (c W d))"),
        ("{a} U {b} W {c} R {d}", "(a U (b W (c R d)))"),
        ("!{a} U X {b}", "((! a) U (X b))"),
        ("G F {a} => F G !{b}", "((G (F a)) => (F (G (! b))))"),
        ("G({a})U(X({b}));", "((G a) U (X b))"),
        ("G forall j: Nat. {req(j)} => F {a}", "(G (forall (req(j) => (F a))))"),
        ("{a} && exists j: Bool. {b} || {c}", "(a && (exists (b || c)))"),
        ("F {F} U {fair} && G val(G.X < U)", "(((F F) U fair) && (G val(G.X < U)))"),
        ("forall F: Nat. F {req(F)}", "(forall (F req(F)))"),
        ("% one\r\ntrue U % two\r\n\tfalse", "(true U false)"),
    ],
)
def test_priorities(text, expected):
    assert bracketed(read(text).formula) == expected


def test_fairness_and_declarations():
    assert read("G {a}").fairness is None
    assert read("% why\nfair weak; G {a}").fairness == "weak"
    found = read("fair strong; map top: Nat; eqn top = 3; form G val(X < top);")
    assert (found.fairness, list(found.places.values())) == ("strong", [(0, 1)])
    assert found.data is not SPECIFICATION.data


@pytest.mark.parametrize(
    ("text", "column", "said"),
    [
        ("[] {a}", 1, "always is written `G`"),
        ("G <>{a}", 3, "eventually is written `F`"),
        ("GF {a}", 1, "`G F`"),
        ("G({a} -> F {b})", 7, "implication is written `=>`"),
        ("{a} <-> {b}", 5, "(f => g) && (g => f)"),
        ("{a} & {b}", 5, "conjunction is written `&&`"),
        ("{a} | {b}", 5, "disjunction is written `||`"),
        ("{a} V {b}", 5, "release is written `R`"),
        ("G F a", 5, "inside braces, as in `{a}`"),
        ("F req(1)", 3, "`{req(...)}`"),
        ("F G.X == 1", 3, "data goes inside `val(...)`"),
        ("F (U > 1)", 4, "data goes inside `val(...)`"),
        ("G val(X) == 1", 10, "data goes inside `val(...)`"),
        ("[a]false", 1, "the mu-calculus goes in a `.mcf` file"),
        ("AG {a}", 1, "about all runs"),
        ("LTLSPEC G {a}", 1, "the formula alone"),
        ("fair; G {a}", 5, "`fair weak;` or `fair strong;`"),
        ("fair weak G {a}", 10, "missing `;`"),
        ("G {a}; fair weak;", 8, "at the very start"),
        ("fair weak;", 11, "expected a formula, but the text ends"),
        ("G {a . b}", 4, "expected an action formula"),
        ("G {a", 5, "is still open"),
        ("G {e}", 4, "no action `e`"),
        ("{a} {b}", 5, "expected an operator"),
        ("{a} U", 6, "expected a formula"),
        ("X " * 1001 + "{a}", 2001, "nested more than 1000 levels"),
        ("{a} U " * 1001 + "{a}", 5996, "nested more than 1000 levels"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors(text, column, said):
    with pytest.raises(InputError) as caught:
        read(text)
    assert said in str(caught.value)
    assert caught.value.at.column == column


@pytest.mark.parametrize(
    "text", ["G {a}", "G(val(true))", "fair weak; true", "{a}", "[]<>true", "true U true"]
)
def test_linear_time_is_no_mu_calculus(text):
    with pytest.raises(InputError, match="ltl` file, or after `--ltl`"):
        read(text, read_property)
