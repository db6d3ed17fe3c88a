"""Splits a model into its sequential agents and the tree of operators above them.

    init allow({c}, P(1) || hide({b}, P(2) || Q));
    gives the agents P_1, P_2 and Q, in the scope allow(0, hide(1, 2))

Where closed terms decide which agents there are, `init` is first written out (`writing_out`). An
agent's text becomes routines (`routine_builder`), a graph of control points (`control`), a
flowchart (`flowcharts`), and with its arguments put in (`propagation`) the agent itself.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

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
from wms_symbolic.network.agents.compositions import (
    BRACKETS,
    EXAMPLE,
    Compositions,
    Misplaced,
    check_agents,
    explained,
)
from wms_symbolic.network.agents.continuations import Continuations, Invocation, Routine
from wms_symbolic.network.agents.control import Control
from wms_symbolic.network.agents.definitions import Definitions, entry_names
from wms_symbolic.network.agents.flowcharts import Flowchart, flowchart
from wms_symbolic.network.agents.naming import Start, agent_names, full_name
from wms_symbolic.network.agents.propagation import instantiate
from wms_symbolic.network.agents.routine_builder import Routines
from wms_symbolic.network.parts import TERMINATE, Agent, Scope
from wms_symbolic.recursion import deep_recursion

if TYPE_CHECKING:
    from wms_symbolic.network.agents.writing_out import Maker


@deep_recursion
def derive(specification: Specification, evaluator: Evaluator) -> tuple[tuple[Agent, ...], Scope]:
    """One agent for each operand of `||`, from left to right, and the operators that join them.

    Raises InputError for unguarded recursion, unbounded call stacks, and processes that would be
    created on the run.
    """
    makers: Mapping[int, Maker] = {}
    if (compositions := Compositions(specification)).decides:
        from wms_symbolic.network.agents.writing_out import written_out

        initial, makers = written_out(specification, compositions, evaluator)
        specification = specification._replace(initial=initial)
    continuations = Continuations(evaluator)
    unfolder = _Unfolder(specification, makers, continuations, evaluator)
    parts = unfolder.parts(specification.initial, _Frame("Main", {}, frozenset(), False))

    control = Control(continuations)
    charts: dict[Routine, Flowchart] = {}

    def agent(leaf: _Leaf) -> Agent:
        if leaf.start not in charts:
            charts[leaf.start] = flowchart(
                control.graph(leaf.start), continuations.simplify, evaluator
            )
        return instantiate(charts[leaf.start], leaf.arguments, leaf.called.process, evaluator)

    leaves = unfolder.leaves
    agents = [agent(leaf) for leaf in leaves]
    if unfolder.idle and all(map(_may_end, agents)):  # all that `delta` does is to prevent that
        parts.append(len(leaves))
        leaves.append(unfolder.idle)
        agents.append(agent(unfolder.idle))
    names = agent_names([leaf.called for leaf in leaves], evaluator)
    named = tuple(
        replace(
            one,
            name=name,
            full_name=full_name(leaf.called, evaluator),
            process=leaf.called.process,
            arguments=tuple(leaf.called.arguments),
        )
        for one, name, leaf in zip(agents, names, leaves, strict=True)
    )
    if len(parts) == 1 and isinstance(parts[0], Scope):
        return named, parts[0]
    return named, Scope(None, tuple(parts))


def _may_end(agent: Agent) -> bool:
    return any(a.signature is TERMINATE for summand in agent.summands for a in summand.actions)


class _Frame(NamedTuple):
    """The equation that an expression is part of, with its arguments, and the operators above it.

    Actions in `blocked` can never happen, and so nothing after them keeps a variable alive. As in
    mCRL2 this is followed only outside every `allow`.
    """

    process: str
    arguments: Mapping[Variable, Term]
    blocked: frozenset[str]
    allowing: bool
    maker: "Maker | None" = None


class _Leaf(NamedTuple):
    """An agent's start, and how the model calls it."""

    start: Routine
    arguments: dict[Variable, Term]
    called: Start


class _Unfolder:
    """Unfolds the parallel part of a model, and collects the sequential processes under it.

    Those that are written out as `delta` are left out, and `idle` is one of them.
    """

    def __init__(
        self,
        specification: Specification,
        makers: Mapping[int, "Maker"],
        continuations: Continuations,
        evaluator: Evaluator,
    ) -> None:
        self.leaves: list[_Leaf] = []
        self.idle: _Leaf | None = None
        self._specification = specification
        self._makers = makers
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
        if maker := self._makers.get(id(process)):
            frame = frame._replace(process=maker.process, maker=maker)
        match process:
            case Composition("||", operands):
                return [part for operand in operands for part in self.parts(operand, frame)]
            case Operator(body=body):
                return [Scope(process, tuple(self.parts(body, _inside(process, frame))))]
            case Call(signature) if self._is_parallel(signature):
                return self._unfolded(process, frame)
            case Composition("+", ()) if maker:
                called = Start("delta", (), True)
                self.idle = self.idle or self._leaf(process, frame)._replace(called=called)
                return []
        check_agents(len(self.leaves) + 1, process.at)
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
                f"end the recursion with a condition, as in {EXAMPLE}; {BRACKETS}",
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
            try:
                start = self._routines.start(process, frame.process, scope, frame.blocked)
            except Misplaced as misplaced:
                raise explained(misplaced.args[0], process, self._specification) from None
            self._starts[key] = start
        routine, assignments = self._starts[key]
        given = dict(assignments)
        arguments = {
            parameter: self._simplify(substitute(given.get(parameter, parameter), frame.arguments))
            for parameter in routine.parameters
        }
        call = next((part for part in subprocesses(process) if isinstance(part, Call)), None)
        if call is process:
            written = self._written(call, frame)
        elif frame.maker and not frame.arguments:
            written = [*(self._written(call, frame) if call else ()), *frame.maker.arguments]
        else:
            written = list(frame.arguments.values())
        name = call.signature.name if call else frame.process
        return _Leaf(routine, arguments, Start(name, written, frame.maker is not None))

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
