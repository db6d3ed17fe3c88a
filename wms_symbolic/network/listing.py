"""Prints agents, rules and stages in a form close to mCRL2, in the model's own names.

    agent Cell                                            rule pass(x1)
      var n: Nat                                            Cell: put(x1)  % line 2
      init Cell(n = 0)                                      Sink: get(x1)  % line 3
      point Cell(n)  % line 2
        (n < 3) -> put(n) . Cell(n = n + 1)  % line 2

In a rule, `x1`, `x2`, ... are its columns: arguments with one name are equal. A column that some
port fills with a constant is shown as that constant.
"""

from collections.abc import Iterable, Mapping, Sequence

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.errors import NOWHERE, Position
from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees.printing import called, variables_text
from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.language.trees.terms import TRUE
from wms_symbolic.network.parts import Agent, Local, Rule, State, Summand
from wms_symbolic.network.programs.parties import Stage


class Listing:
    """`agents` and `rules` have a text for each of those given, of which no rule has companions."""

    def __init__(
        self, agents: Sequence[Agent], rules: Iterable[Rule], evaluator: Evaluator
    ) -> None:
        self._agents = agents
        self._evaluator = evaluator
        self.agents = ["\n  ".join(self._agent(agent)) for agent in agents]
        self.rules = ["\n  ".join(self._rule(rule)) for rule in rules]

    def state(self, state: State) -> str:
        return " || ".join(map(self._local, self._agents, state))

    def stages(self, rule: Rule, stages: Iterable[Stage]) -> str:
        """A port that `offers` only tells values. A column `y1`, ... holds a variable it lends."""
        names = self._names(rule)
        lines = [f"rule {_actions(rule.actions, names)}"]
        for port, query, inputs, outputs in stages:
            given, found = ([names.get(c, f"y{-c}") for c in side] for side in (inputs, outputs))
            words = [self._agents[port.agent].name, "steps" if query.final else "offers"]
            lines.append(f"{' '.join(words)}: ({', '.join(given)}) -> ({', '.join(found)})")
        return "\n  ".join(lines)

    def _agent(self, agent: Agent) -> Iterable[str]:
        yield f"agent {agent.name}"
        for variable, term in agent.constants:
            yield f"const {variables_text([variable])} = {self._evaluator.term_text(term)}"
        yield from (f"var {variables_text([variable])}" for variable in agent.variables)
        yield f"init {self._local(agent, agent.initial)}"
        leaving = grouped(agent.summands, lambda summand: summand.source)
        for number, (name, live, at) in enumerate(agent.points):
            yield f"point {called(name, [agent.names[i] for i in sorted(live)])}{_lines([at])}"
            yield from (f"  {self._summand(agent, each)}" for each in leaving.get(number, ()))

    def _local(self, agent: Agent, local: Local) -> str:
        (name, live, _), text = agent.points[local[0]], self._evaluator.text
        variables = [(agent.variables[i], local[i + 1]) for i in sorted(live)]
        return called(name, [f"{v.name} = {text(value, v.sort)}" for v, value in variables])

    def _summand(self, agent: Agent, summand: Summand) -> str:
        text = self._evaluator.term_text
        head = f"sum {variables_text(summand.variables)}. " if summand.variables else ""
        guard = "" if summand.guard == TRUE else f"({text(summand.guard)}) -> "
        actions = [called(a.signature.name, [*map(text, a.arguments)]) for a in summand.actions]
        updates = [f"{agent.names[index]} = {text(term)}" for index, term in summand.updates]
        target = called(agent.points[summand.target].name, updates)
        return f"{head}{guard}{'|'.join(actions) or 'tau'} . {target}{_lines([summand.at])}"

    def _rule(self, rule: Rule) -> Iterable[str]:
        names = self._names(rule)
        hidden = f", hiding {_actions(rule.hidden, names)}" if rule.hidden else ""
        yield f"rule {_actions(rule.actions, names)}{hidden}"
        for port, columns in zip(rule.ports, rule.columns, strict=True):
            unread = iter(columns)
            own = [(s, [next(unread) for _ in s.sorts]) for s in port.profile.signatures]
            lines = _lines([summand.at for summand in port.summands])
            yield f"{self._agents[port.agent].name}: {_actions(own, names)}{lines}"
        for group in rule.apart:
            yield "unless " + " == ".join(called("", [names[c] for c in each]) for each in group)

    def _names(self, rule: Rule) -> dict[int, str]:
        constants = {
            columns[at]: self._evaluator.text(value, port.profile.sorts[at])
            for port, columns in zip(rule.ports, rule.columns, strict=True)
            for at, value in enumerate(port.profile.constants)
            if value is not None
        }
        others = sorted({c for columns in rule.columns for c in columns} - constants.keys())
        return constants | {column: f"x{number}" for number, column in enumerate(others, 1)}


def _actions(actions: Iterable[tuple[Signature, Sequence[int]]], names: Mapping[int, str]) -> str:
    return "|".join(called(s.name, [names[c] for c in columns]) for s, columns in actions) or "tau"


def _lines(places: Iterable[Position]) -> str:
    lines = [str(line) for line in sorted({at.line for at in places if at != NOWHERE})]
    return f"  % line{'s' * (len(lines) > 1)} {', '.join(lines)}" if lines else ""
