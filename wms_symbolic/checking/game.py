"""A formula's data instantiated forwards from the states that are asked about.

The result is a parity game whose positions are a vertex and a state. A vertex is a subformula
with values for its variables, and carries the set of states in which its truth is needed. So a
parameter takes only the values that the model can give it.
"""

from collections import deque
from collections.abc import Iterable

from wms_symbolic.checking.actions import Actions
from wms_symbolic.checking.alphabet import Alphabet, Selection
from wms_symbolic.checking.labelsets import union
from wms_symbolic.checking.normal import (
    Call,
    Environment,
    Equation,
    Junction,
    Modal,
    Node,
    Quantified,
    Test,
)
from wms_symbolic.checking.translation import NormalForm
from wms_symbolic.checking.vertices import Link, Vertex
from wms_symbolic.errors import EvaluationError, InputError, Undecided
from wms_symbolic.symbolic.engine import Bdd


class Game:
    """`root` stands for the formula in `states`. Call `grow` to build the rest."""

    def __init__(self, form: NormalForm, alphabet: Alphabet, states: Bdd) -> None:
        self.form = form
        self.arena = alphabet.arena
        self.actions = Actions(form, alphabet)
        self.instances = 0
        self.queue: deque[Vertex] = deque()
        self._vertices: dict[object, Vertex] = {}
        self._unexpanded: dict[Vertex, Equation] = {}
        self.root = self._vertex(form.root, {})
        self._ask(self.root, states)

    def grow(self, instances: int) -> bool:
        """Work until fixpoints with parameters have so many instances; tell if all is done."""
        while self.queue and self.instances < instances:
            self.arena.tick()
            self._visit(self.queue.popleft())
        return not self.queue

    def _ask(self, vertex: Vertex, states: Bdd) -> None:
        if states == self.arena.empty:
            return
        vertex.wanted |= states
        asked = self.arena.states if vertex.everywhere else vertex.asked | states
        if asked != vertex.asked:
            vertex.asked = asked
            if not vertex.queued and vertex.error is None:
                vertex.queued = True
                self.queue.append(vertex)

    def _visit(self, vertex: Vertex) -> None:
        """Pass on what was asked of the vertex since its last visit."""
        arena = self.arena
        vertex.queued = False
        if vertex in self._unexpanded:
            self._expand(vertex, self._unexpanded.pop(vertex))
        unvisited = arena.inner & ~vertex.done
        fresh = vertex.asked & unvisited
        if fresh == arena.empty:
            return
        loop = vertex.steps.get(vertex)
        while True:
            if loop is not None and fresh != unvisited:
                whole = loop.everything and fresh & arena.initial != arena.empty and arena.complete
                fresh = unvisited if whole else loop.basis.forward(fresh, unvisited)
            self._follow_links(vertex, fresh)
            if vertex.steps.get(vertex) is loop:
                break
            loop = vertex.steps[vertex]
        vertex.asked |= fresh
        vertex.done |= fresh
        for part in vertex.parts:
            part.everywhere |= vertex.everywhere
            self._ask(part, fresh)
        for target, selection in vertex.steps.items():
            if target is vertex and arena.complete:
                continue
            target.everywhere |= vertex.everywhere
            self._ask(target, arena.states if target.everywhere else selection.moves.post(fresh))

    def _expand(self, vertex: Vertex, equation: Equation) -> None:
        self.instances += not equation.bounded
        body = self._vertex(equation.body, vertex.environment)
        if body.rank is None and body.error is None and not body.constant:
            vertex.conjunctive = body.conjunctive
            vertex.adopt(body.parts, body.links)
        else:
            vertex.adopt([body], [])

    def _follow_links(self, vertex: Vertex, states: Bdd) -> None:
        """Turn into steps the links that `states` can take, and merge those with one target."""
        waiting = []
        found: dict[Vertex, list[Selection]] = {}
        for link in vertex.waiting:
            if link.body.free and link.selection.enabled & states == self.arena.empty:
                waiting.append(link)
                continue
            target = self._vertex(link.body, link.environment)
            neutral = target.constant and target.conjunctive == vertex.conjunctive
            if not (neutral and self.arena.complete):
                found.setdefault(target, []).append(link.selection)
        vertex.waiting = waiting
        for target, selections in found.items():
            if target in vertex.steps:
                selections.append(vertex.steps[target])
            merged = union([selection.labels for selection in selections])
            vertex.steps[target] = self.actions.alphabet.select(merged)

    def _vertex(self, node: Node, environment: Environment) -> Vertex:
        key = node, *[environment[number] for number in node.free]
        vertex = self._vertices.get(key)
        if vertex is None:
            try:
                vertex = self._build(node, environment)
            except (EvaluationError, Undecided) as error:
                if error is self.actions.alphabet.fault:
                    raise
                vertex = self._unknown(node, environment, error)
            self._vertices[key] = vertex
        return vertex

    def _build(self, node: Node, environment: Environment) -> Vertex:
        if isinstance(node, Test):
            truth = node.expression.value(environment) == node.expected
            return self._constant(node, environment, truth)
        if isinstance(node, Call):
            return self._instance(node, environment)
        if isinstance(node, Modal):
            selection = self.actions.select(node.action, environment)
            if selection.void:
                return self._constant(node, environment, node.conjunctive)
            vertex = Vertex(node, environment, node.conjunctive, self.arena.empty)
            vertex.adopt([], [Link(selection, node.body, environment)])
            return vertex
        if isinstance(node, Junction):
            parts = (self._vertex(part, environment) for part in node.parts)
            return self._gate(node, environment, parts)
        assert isinstance(node, Quantified)
        return self._gate(node, environment, self._cases(node, environment))

    def _cases(self, node: Quantified, environment: Environment) -> Iterable[Vertex]:
        values, doubt = self.actions.ranges.of(node, environment)
        for value in values:
            self.arena.tick()
            yield self._vertex(node.body, {**environment, node.number: value})
        if doubt is not None:
            yield self._unknown(node, environment, doubt)

    def _gate(
        self, node: Junction | Quantified, environment: Environment, operands: Iterable[Vertex]
    ) -> Vertex:
        """Folds constants, and takes in the operands that are of the same kind."""
        kept: dict[Vertex, None] = {}
        for operand in operands:
            if not operand.constant:
                kept[operand] = None
            elif operand.conjunctive != node.conjunctive:
                return operand
        if not kept:
            return self._constant(node, environment, node.conjunctive)
        if len(kept) == 1:
            return next(iter(kept))
        parts: list[Vertex] = []
        links: list[Link] = []
        for operand in kept:
            ordinary = operand.rank is None and operand.error is None
            if ordinary and operand.conjunctive == node.conjunctive:
                parts += operand.parts
                links += operand.links
            else:
                parts.append(operand)
        vertex = Vertex(node, environment, node.conjunctive, self.arena.empty)
        vertex.adopt(parts, links)
        return vertex

    def _instance(self, call: Call, environment: Environment) -> Vertex:
        equation = call.equation
        values = {number: environment[number] for number in equation.closure}
        for number, argument in zip(equation.parameters, call.arguments, strict=True):
            values[number] = argument.value(environment)
        key = equation, *values.values()
        vertex = self._vertices.get(key)
        if vertex is None:
            vertex = self._vertices[key] = Vertex(equation.entry, values, True, self.arena.empty)
            vertex.rank = equation.rank
            # Working out where it is needed would cost more than solving it in all states.
            vertex.everywhere = equation.bounded
            self._unexpanded[vertex] = equation
        return vertex

    def _constant(self, node: Node, environment: Environment, truth: bool) -> Vertex:
        vertex = Vertex(node, environment, truth, self.arena.empty)
        vertex.constant = vertex.everywhere = True
        vertex.asked, vertex.done = self.arena.states, self.arena.inner
        return vertex

    def _unknown(self, node: Node, environment: Environment, error: InputError) -> Vertex:
        vertex = Vertex(node, environment, True, self.arena.empty)
        vertex.error = error
        return vertex
