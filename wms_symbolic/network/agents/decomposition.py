"""Splits a model into its sequential agents and the tree of operators above them.

    init allow({c}, P(1) || hide({b}, P(2) || Q));
    gives the agents P_1, P_2 and Q, in the scope allow(0, hide(1, 2))

An agent's text becomes routines (`routine_builder`), a graph of control points (`control`), a
flowchart (`flowcharts`), and with its arguments put in (`propagation`) the agent itself.
"""

from collections.abc import Mapping
from typing import NamedTuple

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.errors import InputError
from wms_symbolic.language.trees.processes import (
    Call,
    Composition,
    Operator,
    Process,
    Signature,
    Specification,
    subprocesses,
)
from wms_symbolic.language.trees.terms import Literal, Term, Variable
from wms_symbolic.language.trees.traversal import substitute
from wms_symbolic.network.agents.continuations import Continuations, Invocation, Routine
from wms_symbolic.network.agents.control import Control
from wms_symbolic.network.agents.definitions import Definitions, entry_names
from wms_symbolic.network.agents.flowcharts import Flowchart, flowchart
from wms_symbolic.network.agents.naming import agent_names
from wms_symbolic.network.agents.propagation import instantiate
from wms_symbolic.network.agents.routine_builder import Routines
from wms_symbolic.network.parts import Agent, Scope
from wms_symbolic.recursion import deep_recursion

MAX_AGENTS = 100_000  # a few lines can double them again and again


@deep_recursion
def derive(specification: Specification, evaluator: Evaluator) -> tuple[tuple[Agent, ...], Scope]:
    """One agent for each operand of `||`, from left to right, and the operators that join them.

    Raises InputError for unguarded recursion, unbounded call stacks, and processes that would be
    created on the run.
    """
    continuations = Continuations(evaluator)
    unfolder = _Unfolder(specification, continuations, evaluator)
    parts = unfolder.parts(specification.initial, _Frame("Main", {}, frozenset(), False))

    control = Control(continuations)
    charts: dict[Routine, Flowchart] = {}
    names = agent_names([(leaf.name, leaf.written) for leaf in unfolder.leaves], evaluator)
    agents = []
    for name, leaf in zip(names, unfolder.leaves, strict=True):
        if leaf.start not in charts:
            charts[leaf.start] = flowchart(
                control.graph(leaf.start), continuations.simplify, evaluator
            )
        agents.append(instantiate(charts[leaf.start], leaf.arguments, name, evaluator))
    if len(parts) == 1 and isinstance(parts[0], Scope):
        return tuple(agents), parts[0]
    return tuple(agents), Scope(None, tuple(parts))


class _Frame(NamedTuple):
    """The equation that an expression is part of, with its arguments, and the operators above it.

    Actions in `blocked` can never happen, and so nothing after them keeps a variable alive. As in
    mCRL2 this is followed only outside every `allow`.
    """

    process: str
    arguments: Mapping[Variable, Term]
    blocked: frozenset[str]
    allowing: bool


class _Leaf(NamedTuple):
    """An agent's start, and the name and arguments by which the model calls it."""

    start: Routine
    arguments: dict[Variable, Term]
    name: str
    written: list[Term]


class _Unfolder:
    """Unfolds the parallel part of a model, and collects the sequential processes under it."""

    def __init__(
        self, specification: Specification, continuations: Continuations, evaluator: Evaluator
    ) -> None:
        self.leaves: list[_Leaf] = []
        self._simplify = evaluator.simplify
        self._definitions = Definitions(specification.processes, specification.initial)
        self._globals: dict[Variable, Term] = {
            v: Literal(evaluator.default(v.sort), v.sort) for v in specification.globals
        }
        self._routines = Routines(self._definitions, self._globals, continuations)
        self._starts: dict[tuple[int, frozenset[str]], Invocation] = {}
        self._parallel: dict[Signature, bool] = {}
        self._open: set[Signature] = set()

    def parts(self, process: Process, frame: _Frame) -> list[Scope | int]:
        match process:
            case Composition("||", operands):
                return [part for operand in operands for part in self.parts(operand, frame)]
            case Operator(body=body):
                return [Scope(process, tuple(self.parts(body, _inside(process, frame))))]
            case Call(signature) if self._is_parallel(signature):
                return self._unfolded(process, frame)
        if len(self.leaves) == MAX_AGENTS:
            raise InputError(f"the model has more than {MAX_AGENTS:,} agents", process.at)
        self.leaves.append(self._leaf(process, frame))
        return [len(self.leaves) - 1]

    def _is_parallel(self, signature: Signature) -> bool:
        """Whether the equation, or the one that it only calls, starts with `||` or an operator."""
        if signature not in self._parallel:
            self._parallel[signature] = False
            match self._definitions[signature].body:
                case Composition("||") | Operator():
                    self._parallel[signature] = True
                case Call(callee):
                    self._parallel[signature] = self._is_parallel(callee)
        return self._parallel[signature]

    def _unfolded(self, call: Call, frame: _Frame) -> list[Scope | int]:
        name = call.signature.name
        if call.signature in self._open:
            raise InputError(
                f"unbounded process creation: {name} is one of its own parallel components, "
                "or inside one of its own operators",
                call.at,
                "write out a fixed number of components",
            )
        parameters, body, _ = self._definitions[call.signature]
        arguments = dict(zip(parameters, self._written(call, frame), strict=True))
        self._open.add(call.signature)
        parts = self.parts(body, frame._replace(process=name, arguments=arguments))
        self._open.remove(call.signature)
        return parts

    def _leaf(self, process: Process, frame: _Frame) -> _Leaf:
        key = id(process), frame.blocked
        if key not in self._starts:
            scope = tuple(frame.arguments)
            self._starts[key] = self._routines.start(process, frame.process, scope, frame.blocked)
        routine, assignments = self._starts[key]
        given = dict(assignments)
        arguments = {
            parameter: self._simplify(substitute(given.get(parameter, parameter), frame.arguments))
            for parameter in routine.parameters
        }
        if isinstance(process, Call):
            return _Leaf(routine, arguments, process.signature.name, self._written(process, frame))
        call = next((part for part in subprocesses(process) if isinstance(part, Call)), None)
        name = call.signature.name if call else frame.process
        return _Leaf(routine, arguments, name, list(frame.arguments.values()))

    def _written(self, call: Call, frame: _Frame) -> list[Term]:
        return [
            self._simplify(substitute(substitute(term, frame.arguments), self._globals))
            for term in call.arguments
        ]


def _inside(operator: Operator, frame: _Frame) -> _Frame:
    """The frame of an operator's operand, with the names that are blocked seen from in there."""
    if operator.kind == "allow" or frame.allowing:
        return frame._replace(blocked=frozenset(), allowing=True)
    named = entry_names(operator)
    if operator.kind == "block":
        return frame._replace(blocked=frame.blocked | named)
    blocked = frame.blocked
    escaping = {n for entry in operator.entries if entry.result not in blocked for n in entry.names}
    if operator.kind == "rename":
        blocked |= named
    return frame._replace(blocked=blocked - escaping)
