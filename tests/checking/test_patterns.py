"""Each pattern of the manual holds and fails where the page says so, and its two forms agree."""

import random
import re

import pytest

from tests.support.command import ROOT
from tests.support.tableaux import Runs, Tableau
from tests.support.temporal import parsed
from tests.support.temporal_samples import TemporalWriter, rivals, verdicts
from wms_symbolic.network.labels import label_text

PAGE = (ROOT / "docs" / "patterns.md").read_text(encoding="utf-8")
MODEL = re.search(r"```mcrl2\n(.*?)```", PAGE, re.DOTALL)[1]
ROWS = re.findall(r"^\| ([\w ]+) \| [^|]+ \| (?:`(.+)` )?\| `(.+)` \|$", PAGE, re.MULTILINE)
PATTERNS = {name: (linear, modal) for name, linear, modal in ROWS}
ACTIONS = re.findall(r"\w+", re.search(r"^act(.*?)^proc", MODEL, re.DOTALL | re.MULTILINE)[1])


def test_the_page_has_the_usual_patterns():
    usual = {"Never", "Invariant", "Always eventually", "Response", "Precedence", "At most once"}
    assert {name for name, (linear, _) in PATTERNS.items() if linear} == usual
    assert set(PATTERNS) - usual == {"Stays possible"}


@pytest.mark.parametrize("faulty", [False, True])
def test_each_pattern_fails_just_in_the_faulty_model(model, faulty):
    subject = model(MODEL.replace("faulty = false", f"faulty = {str(faulty).lower()}"))
    for linear, modal in PATTERNS.values():
        assert subject.check(modal).holds is not faulty, modal
        assert not linear or verdicts(subject.space, [linear])[0].holds is not faulty, linear


def test_the_two_forms_agree_on_random_models(model):
    outcomes, deadlocks = set(), 0
    for seed in range(16):
        chance, subject = random.Random(seed), model(rivals(seed, max_transitions=30))
        runs = Runs(subject.network)
        writer = TemporalWriter(chance, runs)
        deadlocks += any(steps[0].label is None for steps in runs.steps.values())
        labels = {label_text(label, subject.network.evaluator) for label in runs.naive.labels}
        labels = sorted(labels - {"Terminate"} | {"a", "tau"})
        for name, (linear, modal) in PATTERNS.items():
            named = [action for action in ACTIONS if re.search(rf"\b{action}\b", modal)]
            words = dict(zip(named, chance.sample(labels, len(named)), strict=True))
            words["val"] = f"val(({writer.predicate()}) && ({writer.predicate()}))"
            if linear:
                holds = Tableau(runs, parsed(adapted(linear, words))[0]).holds("")
                assert subject.check(adapted(modal, words)).holds is holds, (seed, name)
                outcomes.add((name, holds))
    assert len(outcomes) == 2 * (len(PATTERNS) - 1) and deadlocks >= 3


def adapted(formula, words):
    """With other actions, and another predicate."""
    return re.sub(
        r"(val)\(.*\)|(\w+)",
        lambda found: f"({words[word]})" if (word := found[1] or found[2]) in words else word,
        formula,
    )
