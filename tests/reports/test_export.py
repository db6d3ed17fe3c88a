import re
from collections import Counter

import pytest

from tests.support.command import ENGINES, QUEUE, switches, tool
from wms_symbolic import StateSpace, loads
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.network.labels import label_text
from wms_symbolic.reports.graphs.graph_formats import dot_string

MODELS = {
    "queue": QUEUE,
    "switches": switches(3),
    "dead": "init delta;",
    "ending": "act a, b; init a || b;",
    "two ways to one step": "act a; proc P(x: Bool) = a . P(true) + x -> a . P(); init P(false);",
    "silent partners": """
        sort Colour = struct red | green;
        act put: List(Colour); step;
        proc Stack(l: List(Colour)) = sum c: Colour . (#l < 2) -> put(l) . Stack(c |> l)
                                    + (l != []) -> tau . Stack(tail(l));
             Walker(n: Int) = step . tau . Walker(-n);
        init allow({put, step}, Stack([]) || Walker(1));""",
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", MODELS)
def test_the_graph_has_each_step_of_the_explicit_semantics_once(name, engine):
    space = loads(MODELS[name]).explore(engine=engine).symbolic
    graph, network = space.graph(), space.network
    states = list(graph.states())
    found = Counter(
        (states[source], label, states[target])
        for label, pairs in graph.transitions()
        for source, target in pairs
    )
    steps = (step for state in states for step in Stepper(network).steps(state))
    assert states[0] == network.initial
    assert found == Counter(
        {(s.source, label_text(s.label, network.evaluator), s.target) for s in steps}
    )


@pytest.mark.parametrize("name", MODELS)
def test_mcrl2_finds_an_aut_file_bisimilar_to_its_own(name, tmp_path):
    model, lps, theirs, ours = (
        tmp_path / n for n in ("m.mcrl2", "m.lps", "theirs.aut", "ours.aut")
    )
    model.write_text(MODELS[name])
    tool("mcrl22lps", model, lps)
    tool("lps2lts", lps, theirs)
    transitions = StateSpace(loads(MODELS[name])).export(ours)
    assert f"Number of transitions: {transitions}." in tool("ltsinfo", ours)
    assert "true" in tool("ltscompare", "-ebisim", ours, theirs).split()


def test_an_aut_file_has_a_header_and_a_line_per_transition(tmp_path):
    StateSpace(loads("act a: Nat; proc P = a(1) . tau . P; init P;")).export(tmp_path / "p.aut")
    header, *lines = (tmp_path / "p.aut").read_text().splitlines()
    assert (header, sorted(lines)) == ("des (0,2,2)", ['(0,"a(1)",1)', '(1,"tau",0)'])


def test_a_dot_file_has_labels_and_the_variables_of_states(tmp_path):
    StateSpace(loads(QUEUE)).export(tmp_path / "q.dot")
    text = (tmp_path / "q.dot").read_text()
    assert sorted(re.findall(r'label="(.*)"', text)) == ["finish(0)", "finish(1)", "tau", "tau"]
    assert re.search(r'  0 \[tooltip="Queue at .*, n = 0\\nWorker at', text)
    assert tool("dot", "-Tsvg", tmp_path / "q.dot").count('class="edge"') == 4


def test_text_stays_text_in_dot():
    assert dot_string('a"\\N&lt;') == r'"a\"\\N&amp;lt;"'
