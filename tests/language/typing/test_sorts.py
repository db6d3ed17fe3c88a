import pytest

from tests.language.samples import model, term
from wms_symbolic.language.trees.printing import sort_text, term_text
from wms_symbolic.language.trees.terms import NAT, Container, Named
from wms_symbolic.language.trees.traversal import children

RESULTS = {
    "Pos": "1; n + p; p * p; max(i, p); succ(n); exp(p, n); Nat2Pos(n)",
    "Nat": "0; n * p; p div p; i mod p; abs(i); pred(p); min(n, p); max(i, n); #fs; count(1, g); "
    "l . 0; pick(fs); sqrt(p); if(b, 1, 0); of(0) + n; size([]); size({1}); twice(succ); #[]",
    "Int": "p - p; -p; i + p; i div p; pred(n); floor(r); min(i, p); exp(i, n)",
    "Real": "p / p; r + n; exp(p, i); max(r, p); abs(r)",
    "Bool": "[] == []; i in [1]; r in s * {1}; {} == s; of(1) == red; !of(of(1)); "
    "f == (lambda x: Nat. 1)",
    "List(Nat)": "[1, 0]; 0 |> [1]; [] <| n; [1] ++ l; head(ll); if(b, [], l)",
    "List(List(Nat))": "[[], [1], [0]]; [] |> ll",
    "FSet(Nat)": "{0}; s * fs; fs - s; fs + {}",
    "Set(Nat)": "fs + s; s - fs; !fs; { x: Nat | x > 1 }; Bag2Set(fg); if(b, {}, s)",
    "FBag(Nat)": "{n: 1}; {0: n, 1: 2}; fg * g",
    "Bag(Nat)": "{ x: Nat | x }; Set2Bag(fs); g + {:}",
    "Nat -> Nat": "f[1 -> 1]; (lambda x: Nat. 1)[0 -> 0]; sqrt",
}
CASES = [(text, sort) for sort, texts in RESULTS.items() for text in texts.split("; ")]


def sorts_in(tree):
    return [sort_text(tree.sort), *(sort for part in children(tree) for sort in sorts_in(part))]


@pytest.mark.parametrize(("text", "sort"), CASES)
def test_results_have_mcrl2s_sorts_and_none_stays_unknown(text, sort):
    found = sorts_in(term(text))
    assert found[0] == sort
    assert "?" not in "".join(found)


@pytest.mark.parametrize("text", [text for text, _ in CASES])
def test_a_printed_term_reads_back(text):
    printed = term_text(term(text))
    assert term(printed) == term(text)


@pytest.mark.parametrize(
    ("text", "expected", "sort"),
    [
        ("[]", "List(Colour)", "List(Colour)"),
        ("tail([1])", "List(Int)", "List(Int)"),
        ("{1}", "Set(Nat)", "FSet(Nat)"),
        ("{1} * s", "Set(Int)", "FSet(Nat)"),
        ("!{1}", "Set(Int)", "Set(Int)"),
        ("[{}]", "List(Set(Nat))", "List(Set(Nat))"),
        ("lambda x: Nat. 1", "Nat -> Int", "Nat -> Int"),
        ("max", "Nat # Nat -> Nat", "Nat # Nat -> Nat"),
        ("of", "Colour -> Bool", "Colour -> Bool"),
        ("1", "Real", "Pos"),
    ],
)
def test_the_context_settles_containers_and_functions(text, expected, sort):
    assert sort_text(term(text, expected).sort) == sort


@pytest.mark.parametrize(
    ("declared", "call", "chosen"),
    [
        ("h: Int -> Nat; h: Nat -> Nat;", "h(0)", "Int -> Nat"),
        ("h: Int -> Nat; h: Nat -> Nat;", "-h(0)", "Nat -> Nat"),
        ("h: Real -> Nat; h: Int -> Nat; h: Nat -> Nat;", "h(1)", "Real -> Nat"),
        ("h: Nat -> Nat; h: Int -> Int;", "h(0)", "Int -> Int"),
        ("h: Nat -> Nat; h: Int -> Int;", "-h(0)", "Nat -> Nat"),
    ],
)
def test_overloaded_maps_resolve_as_lps2lts_shows(declared, call, chosen):
    (argument,) = model(f"map {declared} act a: Int; init a({call});").initial.actions[0].arguments
    application = argument.arguments[0] if call.startswith("-") else argument
    assert sort_text(application.head.sort) == chosen


def test_equal_structs_are_one_sort():
    text = "sort L = List(struct u | v); A = struct u | v; B = struct u | v; init delta;"
    data = model(text).data
    assert list(data.constructors) == ["A"]
    assert data.aliases == {"B": Named("A"), "L": Container("List", Named("A"))}


def test_structs_are_equal_up_to_aliases():
    data = model("sort N = Nat; A = struct u(N); B = struct u(Nat); init delta;").data
    assert data.aliases == {"N": NAT, "B": Named("A")}


def test_a_struct_may_recurse_through_an_alias():
    data = model("sort Forest = List(Tree); Tree = struct node(kids: Forest); init delta;").data
    (node,) = data.constructors["Tree"]
    assert sort_text(node.projections[0].sort) == "Tree -> List(Tree)"


def test_an_anonymous_struct_is_named_by_its_text():
    data = model("act a: struct  on ( k : Nat ) ? lit|off; init a(off);").data
    assert data.structs == {"struct on(k: Nat)?lit | off"}


def test_a_repeated_declaration_counts_once():
    data = model("sort D; D; A = Nat; A = Nat; cons u, u: D; map m: A; m: Nat; init delta;").data
    assert (len(data.constructors["D"]), len(data.maps)) == (1, 1)
