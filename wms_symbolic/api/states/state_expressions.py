"""Reads users' expressions over the variables of a model's agents, such as `#Store.table < 2`."""

import re
from collections.abc import Iterable

from wms_symbolic.errors import InputError, Position, Source
from wms_symbolic.language.reading import read_term
from wms_symbolic.language.syntax.diagnostics import Mismatch, UnknownName, nearest, quoted
from wms_symbolic.language.syntax.lexer import split
from wms_symbolic.language.trees.terms import BOOL, NAT, Builtin, Literal, Sort, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables, primed
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Agent
from wms_symbolic.system.transition_system import Expression

_POINT_TEST = re.compile(r"%.*|([\w']+)\s*@\s*([\w']*(?::\d+)*(?:#\d+)?)")
_LISTED = 12  # names in a hint


def read_expression(network: Network, text: str, expected_sort: Sort | None = None) -> Expression:
    """Read an mCRL2 data expression, in which these names stand for parts of the state.

    `Store.table` is an agent's variable or constant parameter, and `table` will do if nothing else
    has that name. `Store@Point` is true while the agent is at that control point.
    Raises InputError.
    """
    source = Source("<expression>", text)
    names = _Names(network, set(split(text)[0]))
    names.add_point_tests(source)
    try:
        term = read_term(source, network.specification, names.scope, expected_sort)
    except InputError as error:
        for each in error, *error.others:
            names.explain(each)
        raise
    simplified = network.evaluator.simplify(term, names.meanings)
    places = {variable: names.places[variable] for variable in free_variables(simplified)}
    return Expression(text, simplified, expected_sort or term.sort, places)


def variable_names(agent: Agent) -> list[str]:
    """`Agent.x` for each variable and then each constant. A repeated name gets primes."""
    spelt = [*agent.names, *(variable.name for variable, _ in agent.constants)]
    names: list[str] = []
    for name in spelt:
        names.append(primed(name, spelt + names) if name in names else name)
    return [f"{agent.name}.{name}" for name in names]


class _Names:
    """What an expression may mention: `scope` by name, each in `places` or in `meanings`."""

    def __init__(self, network: Network, tokens: set[str]) -> None:
        self._network = network
        self.scope: dict[str, Variable] = {}
        self.places: dict[Variable, tuple[int, int]] = {}
        self.meanings: dict[Variable, Term] = {}
        self._bare: dict[str, list[Variable]] = {}
        for number, agent in enumerate(network.agents):
            self._add_agent(number, agent)
        declared = _data_names(network)
        for name, variables in self._bare.items():
            if name in tokens and len(variables) == 1 and name not in declared:
                self.scope[name] = variables[0]

    def _add_agent(self, number: int, agent: Agent) -> None:
        sorts = [v.sort for v in (*agent.variables, *(v for v, _ in agent.constants))]
        for index, (name, sort) in enumerate(zip(variable_names(agent), sorts, strict=True)):
            variable = self.scope[name] = Variable(name, sort)
            self._bare.setdefault(name.partition(".")[2], []).append(variable)
            if index < len(agent.variables):
                self.places[variable] = number, 1 + index
            else:
                self.meanings[variable] = agent.constants[index - len(agent.variables)][1]

    def add_point_tests(self, source: Source) -> None:
        agents = {agent.name: number for number, agent in enumerate(self._network.agents)}
        for test in _POINT_TEST.finditer(source.text):
            name, point = test.groups()
            if name is None:
                continue
            if name not in agents:
                at = Position(source, test.start(1))
                raise InputError(f"there is no agent {quoted(name)}", at, _choices(name, agents))
            points = [each.name for each in self._network.agents[agents[name]].points]
            if point not in points:
                message = f"{quoted(name)} has no control point {quoted(point)}"
                raise InputError(message, Position(source, test.start(2)), _choices(point, points))
            counter = Variable(f"{name}@", NAT)
            self.places[counter] = agents[name], 0
            variable = self.scope[f"{name}@{point}"] = Variable(f"{name}@{point}", BOOL)
            number = Literal(points.index(point), NAT)
            self.meanings[variable] = Builtin("==", (counter, number), BOOL)

    def explain(self, error: InputError) -> None:
        """Give a better hint to an error at the name of an agent or of a process's parameter."""
        if error.at is None:
            return
        name, after, *_ = split(error.at.source.text[error.at.offset :])[0]
        if isinstance(error, UnknownName):
            name = error.name
        elif not isinstance(error, Mismatch) or name in self.scope or name not in self._bare:
            return
        definitions = self._network.specification.processes.values()
        parameters = {each.name for definition in definitions for each in definition.parameters}
        if name.rpartition(".")[2] in parameters - self._bare.keys():
            error.hint = "a parameter that nothing reads is not in the state; show it in an action"
        elif name in self._bare:
            error.hint = f"say whose it is: {_listed(v.name for v in self._bare[name])}"
        elif any(agent.name == name for agent in self._network.agents):
            lacks = "has no variables, but you can" if after == "." else "is an agent:"
            error.hint = f"{quoted(name)} {lacks} test its control point, as in `{name}@Point`"


def _data_names(network: Network) -> set[str]:
    data = network.specification.data
    names = {symbol.name for symbol in data.maps}
    for constructors in data.constructors.values():
        for symbol, projections, recogniser in constructors:
            names.update(each.name for each in (symbol, *projections, recogniser) if each)
    return names


def _choices(name: str, known: Iterable[str]) -> str:
    return nearest(name, known) or f"choose from {_listed(known)}"


def _listed(names: Iterable[str]) -> str:
    shown = list(map(quoted, names))
    return ", ".join(shown[:_LISTED]) + (", ..." if len(shown) > _LISTED else "")
