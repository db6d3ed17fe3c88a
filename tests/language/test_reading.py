import csv
from pathlib import Path

import pytest

from tests.language.samples import DEPOT, DEPOT_FORMULA, formula, model
from wms_symbolic.errors import InputError, Source
from wms_symbolic.language.reading import (
    read_model,
    read_multi_action,
    read_property,
    read_source,
    read_term,
)
from wms_symbolic.language.state_names import AgentNames, StateNames
from wms_symbolic.language.trees.printing import term_text
from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.language.trees.terms import BOOL, INT, NAT, Apply, Container, Symbol, Variable

REFERENCE = Path(__file__).parents[3] / "shared" / "reference"


def texts(terms):
    return [term_text(term) for term in terms]


def test_a_call_by_assignment_keeps_the_innermost_variables():
    (definition,) = model(
        "proc P(x, y: Nat) = sum x: Nat. P(y = 1); init P(0, 0);"
    ).processes.values()
    call = definition.body.body
    assert texts(call.arguments) == ["x", "1"]
    assert call.arguments[0] is definition.body.variables[0]


def test_processes_may_differ_only_in_their_parameters_names():
    specification = model("proc P(x: Nat) = delta; P(y: Nat) = tau; init P(y = 1);")
    called = specification.processes[specification.initial.signature]
    assert (len(specification.processes), called.parameters[0].name) == (2, "y")


def test_a_variable_hides_a_map_but_not_a_call_of_it():
    text = "map k: Bool -> Nat; act a: Bool # Nat; init sum k: Bool. a(k, k(k));"
    variable, call = model(text).initial.body.actions[0].arguments
    assert variable == Variable("k", BOOL)
    assert isinstance(call, Apply) and isinstance(call.head, Symbol)


def test_an_overloaded_action_takes_the_one_signature_that_fits():
    text = "act a: Nat; a: Bool; a: Int; a; init a(true) | a(-1) | a;"
    assert [a.signature.sorts for a in model(text).initial.actions] == [(BOOL,), (INT,), ()]


@pytest.mark.parametrize(
    ("equation", "reason"),
    [
        ("m(0) = x", "`x` does not occur"),
        ("x > 0 -> m(0) = 1", "`x` does not occur"),
        ("x = 1", "neither a map"),
        ("m(k(0)) = 1", "calls the variable `k`"),
    ],
)
def test_an_equation_that_is_no_rewrite_rule_is_left_out_with_a_warning(equation, reason):
    text = f"map m: Nat -> Nat; var x: Nat; k: Nat -> Nat; eqn {equation}; m(x) = x; init tau;"
    warnings = []
    equations = read_model(Source("m", text), {}, warnings).data.equations
    assert texts(kept.left for kept in equations) == ["m(x)"]
    assert len(warnings) == 1 and reason in warnings[0]


def test_a_constant_replaces_its_equation():
    equations = model(DEPOT, room="1 + 4").data.equations
    assert texts(e.right for e in equations if term_text(e.left) == "room") == ["1 + 4"]
    assert len(equations) == len(model(DEPOT).data.equations)


@pytest.mark.parametrize(
    ("constants", "said"),
    [
        ({"rooms": "1"}, "did you mean `room`?"),
        ({"room": "0"}, "-D room:1:1: error: the value of `room` must be Pos, not Nat"),
        ({"room": "1 2"}, "-D room:1:3"),
        ({"room": "room + 1"}, "itself"),
        ({"letter": "1"}, "no constant `letter`"),
    ],
)
def test_a_wrong_constant_is_explained(constants, said):
    with pytest.raises(InputError) as caught:
        model(DEPOT, **constants)
    assert said in str(caught.value)


def test_a_formula_file_adds_its_own_data():
    specification = model(DEPOT)
    assert read_property(Source("f", "true"), specification).data is specification.data
    data = read_property(Source("f", DEPOT_FORMULA), specification).data
    assert [symbol.name for symbol in data.maps] == ["room", "load", "busy", "heavy"]
    assert len(data.equations) == len(specification.data.equations) + 1


def test_a_formula_may_mention_termination():
    assert formula("<Terminate>true").path.actions[0].signature == Signature("Terminate", ())


def test_subformulas_know_their_text():
    text = "(true) && [a . b*] (nu X. !!X)  % why"
    whole = formula(text)
    box = whole.parts[1]
    spans = [text[node.at.offset : node.end] for node in (whole, box, box.path, box.body)]
    assert spans == [text[:-7], "[a . b*] (nu X. !!X)", "a . b*", "nu X. !!X"]


def test_a_dotted_name_is_a_variable_and_any_other_dot_an_index():
    queue, k = Variable("Van.queue", Container("List", NAT)), Variable("Van.k", NAT)
    names = StateNames([AgentNames("Van", [], [queue, k], [])])
    indexed = read_term(Source("t", "Van.queue . Van.k"), model(DEPOT), {}, names=names)
    assert (indexed.operator, indexed.arguments) == (".", (queue, k))
    with pytest.raises(InputError, match=r"did you mean `Van\.queue`"):
        read_term(Source("t", "#Van.qeue"), model(DEPOT), {}, names=names)


def test_labels_are_read_in_place():
    specification = model("act a: Nat; a: Int; b; init delta;")
    source = Source("trace", "tau\na(1)|b\nc\n")
    assert read_multi_action(source, specification, 0, 3) == ()
    actions = read_multi_action(source, specification, 4, 10)
    assert [action.signature for action in actions] == [("a", (INT,)), ("b", ())]
    with pytest.raises(InputError, match="trace:3:1: error: the model has no action `c`"):
        read_multi_action(source, specification, 11)


@pytest.mark.skipif(
    not REFERENCE.is_dir(), reason="the reference models are not beside the checkout"
)
def test_every_reference_formula_is_read_with_its_model():
    models = {}
    with open(REFERENCE / "verdicts.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    for row in rows:
        if row["model"] not in models:
            models[row["model"]] = read_model(read_source(REFERENCE / row["model"]))
        source = read_source(REFERENCE / row["query"])
        assert read_property(source, models[row["model"]]).formula.end <= len(source.text)
    assert rows
