"""The example models, and independent answers about their small instances."""

import re

from tests.support.command import ROOT, tool
from tests.support.formulas import Naive
from tests.support.lifecycles import assert_agrees
from wms_symbolic import loads
from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.language.reading import read_property, read_source
from wms_symbolic.language.trees.formulas import Match
from wms_symbolic.language.trees.terms import Container

DIRAC = ROOT / "examples" / "dirac" / "wms.mcrl2"
WMAGENT = ROOT / "examples" / "wmagent" / "wmagent.mcrl2"


class NaiveOnLists(Naive):
    """A list ranges over those in labels. That is right for formulas that only match labels."""

    def domain(self, sort):
        if not isinstance(sort, Container):
            return super().domain(sort)
        actions = {action for label in self.labels for action in label}
        pairs = (pair for s, values in actions for pair in zip(s.sorts, values, strict=True))
        return {value for other, value in pairs if other == sort}

    def denotation(self, formula, universe, data, fixpoints):
        if isinstance(formula, Match) and len(formula.actions) == 1:  # spares trying each label
            (action,) = formula.actions
            values = tuple(self.evaluator.value(term, data) for term in action.arguments)
            return universe & {((action.signature, values),)}
        return super().denotation(formula, universe, data, fixpoints)

    def holds(self, file):
        read = read_property(read_source(file), self.network.specification)
        self.evaluator = Evaluator(read.data)
        return self.network.initial in self.satisfying(read.formula)


def formulas(model, *names):
    return [model.parent / "properties" / f"{name}.mcf" for name in names]


def table(model):
    return model.with_name("allowed.txt")


def edited(model, **constants):
    """Its text with other equations for constants, since mCRL2 has no -D."""
    text = model.read_text()
    for name, value in constants.items():
        text, found = re.subn(rf"\b{name} = [^;\n]+;", f"{name} = {value};", text, count=1)
        assert found
    return text


def changes_in(text, pattern):
    """The pairs in a table, each line of which `pattern` splits into a value and a list."""
    rows = re.findall(pattern, text, re.MULTILINE)
    return {(old, new) for old, news in rows for new in re.findall(r"\w+", news) if new != old}


def permitted(model):
    return changes_in(table(model).read_text(), r"^(\w+) -> (.*)")


def assert_stepper_agrees(text, model, formulas, expression, sort):
    """On the states, the verdicts and the lifecycle of the first field of the first job."""
    loaded = loads(text)
    space, network = loaded.explore(), loaded.network
    naive = NaiveOnLists(network)
    assert set(space.symbolic.states(space.symbolic.reached)) == naive.states
    names = [each.symbol.name for each in network.specification.data.constructors[sort]]

    def observe(state):
        jobs = state[0][1]
        return names[jobs[0][1]] if jobs else None

    assert_agrees(loaded, space.lifecycle(expression, table(model)), observe)
    for formula, result in zip(formulas, space.check_all(formulas), strict=True):
        assert result.holds == naive.holds(formula), formula.name


def assert_mcrl2_agrees(text, formulas, folder):
    """On the numbers of states, and on these verdicts."""
    source, linear, graph, equations = (folder / f"m.{e}" for e in ("mcrl2", "lps", "lts", "pbes"))
    source.write_text(text)
    tool("mcrl22lps", source, linear)
    tool("lps2lts", linear, graph)
    space = loads(text).explore()
    assert f"Number of states: {space.count()}." in tool("ltsinfo", graph)
    for formula, result in zip(formulas, space.check_all(formulas), strict=True):
        tool("lps2pbes", "-f", formula, linear, equations)
        assert tool("pbessolve", equations).split()[0] == str(result.holds).lower(), formula.name
