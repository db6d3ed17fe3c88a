"""What a near arena says of a trace is what all states say, at every radius."""

import random

import pytest

from tests.support.networks import random_network
from tests.support.predicate_formulas import PredicateWriter, ReadingNaive
from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.arenas.neighbourhoods import Neighbourhood
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.modal.modal_question import ModalQuestion

# Within 2 steps, `bad` is seen after 4 steps. The trace by the deadlock has 3.
SHORTCUT = """
act a, b, c, bad;
proc P = a . Q; Q = b . R; R = c . delta + bad . R + b . R;
init P;
"""


def settled(subject, text):
    """The final verdicts of the near arenas."""
    property, near = subject.read(text), Neighbourhood(subject.space)
    form = NormalForm(property.formula, subject.network.evaluator, places=property.places)
    near.grow()
    while not near.is_whole and near.radius < 6:
        question = ModalQuestion(text, form)
        question.decide(Alphabet(near.arena()))
        if not question.is_open and question.verdict.error is None:
            yield near.radius, question.verdict
        near.grow()


@pytest.mark.parametrize(
    ("formula", "found"),
    [
        ("[true*.b.b.bad]false", [(2, 4)]),
        ("[true*.b.b.bad]false && [true*]<true>true", []),
    ],
)
def test_trace_is_final_only_if_no_state_beyond_can_end_a_shorter_one(model, formula, found):
    assert [(r, len(v.steps)) for r, v in settled(model(SHORTCUT), formula)] == found


@pytest.mark.parametrize("seed", range(6))
def test_final_trace_is_a_shortest_one(model, seed):
    subject = model(random_network(seed, max_transitions=150))
    writer = PredicateWriter(random.Random(seed), ReadingNaive(subject.network))
    for number in range(12):
        action, other = writer.multi_action(()), writer.action(1)
        ends = "false", f"<{other}>true", f"([{other}]false || [{action}]false)", writer.state(0)
        path = f"({writer.action(1)})*.{writer.path(1)}.true*.{action}"
        text = f"{'!' * (number % 2)}[{path}]{ends[number % 4]}"
        ((_, whole),) = subject.verdicts(text)
        for _, verdict in settled(subject, text):
            assert verdict.holds is whole.holds, text
            if whole.steps:
                assert len(verdict.steps) == len(whole.steps), text
