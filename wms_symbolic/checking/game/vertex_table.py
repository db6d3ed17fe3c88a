"""Makes the vertex of a subformula, once for each tuple of values of its free variables.

    `val(n < 9) && [up]X(n + 1)`:   for n = 9 the constant false, and for n = 0 a link under `up`

It takes no step of the model: the body of a modality or a fixpoint waits until states come to it.
"""

from collections import Counter
from collections.abc import Iterable
from functools import reduce

from wms_symbolic.checking.formulas.normal_form import (
    Call,
    Environment,
    Equation,
    Junction,
    Modal,
    Node,
    Quantified,
    Test,
)
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.game.action_formulas import Actions
from wms_symbolic.checking.game.missing_steps import Gap, Gaps
from wms_symbolic.checking.game.vertices import Fan, Link, Vertex
from wms_symbolic.checking.quantifiers.quantifier_ranges import Range
from wms_symbolic.checking.quantifiers.triggers import Trigger, triggers
from wms_symbolic.errors import EvaluationError, InputError, Undecided
from wms_symbolic.system.transition_system import StepError


class VertexTable:
    def __init__(self, form: NormalForm, actions: Actions) -> None:
        self._actions = actions
        self._arena = actions.alphabet.arena
        # Where the game guides the search, it must ask for no more than it needs.
        self.frugal = (holes := self._arena.holes) is not None
        self._gaps = Gaps(form, actions, holes) if holes else None
        self.gaps: dict[Vertex, list[Gap]] = {}
        self.vertices: dict[object, Vertex] = {}
        self.unexpanded: dict[Vertex, Equation] = {}
        """The instances of fixpoints that have no body yet."""
        self.made: Counter[Equation] = Counter()
        self.triggers: dict[Quantified, list[Trigger] | None] = {}

    def vertex(self, node: Node, environment: Environment) -> Vertex:
        key = node, *[environment[number] for number in node.free]
        vertex = self.vertices.get(key)
        if vertex is None:
            try:
                vertex = self._build(node, environment)
            except StepError:
                raise
            except (EvaluationError, Undecided) as error:
                vertex = self._unknown(node, environment, error)
            self.vertices[key] = vertex
        return vertex

    def _build(self, node: Node, environment: Environment) -> Vertex:
        if isinstance(node, Test):
            return self._constant(node, environment, node.holds(environment))
        if node.logical and node.reads:
            vertex = self._new(node, environment, True)
            vertex.holds = self._arena.empty
            return vertex
        if isinstance(node, Call):
            return self._instance(node, environment)
        if isinstance(node, Modal):
            return self._modal(node, environment)
        if isinstance(node, Junction):
            parts = (self.vertex(part, environment) for part in node.parts)
            return self._gate(node, environment, parts)
        assert isinstance(node, Quantified)
        return self._quantified(node, environment)

    def _modal(self, node: Modal, environment: Environment) -> Vertex:
        selection, doubt = self._actions.estimate(node.action, environment)
        parts = []
        if self._gaps is not None:
            selection = self._gaps.certain(node.action, selection.labels)
            steps, labels = self._gaps.of(node.action, environment)
            if steps:
                parts.append(self._missing(node, environment, steps))
            if labels:
                link = Link(self._gaps.unlabelled(labels), node.body, environment)
                after = self._new(node, environment, node.conjunctive).adopt([], [link])
                parts.append(self._either(node, self._missing(node, environment, labels), after))
        links = [] if selection.void else [Link(selection, node.body, environment)]
        if doubt is not None:
            unknown = self._unknown(node, environment, doubt.error)
            either = self._either(node, unknown, self.vertex(node.body, environment))
            links.append(Link(doubt.selection, either, environment))
        if not links and not parts:
            return self._constant(node, environment, node.conjunctive)
        return self._new(node, environment, node.conjunctive).adopt(parts, links)

    def _either(self, node: Modal, unknown: Vertex, after: Vertex) -> Vertex:
        """Whether a modality is about some step does not matter if what comes after is neutral."""
        either = self._new(node, unknown.environment, not node.conjunctive)
        return either.adopt([unknown, after], [])

    def _missing(self, node: Modal, environment: Environment, gaps: list[Gap]) -> Vertex:
        """Unknown where the modality may lack a step, and of no effect on it elsewhere."""
        vertex = self._unknown(node, environment, Undecided("a step cannot be computed"))
        vertex.conjunctive, vertex.asked = node.conjunctive, self._arena.states
        vertex.done = reduce(self._arena.minus, [gap.states for gap in gaps], self._arena.inner)
        self.gaps[vertex] = gaps
        return vertex

    def _quantified(self, node: Quantified, environment: Environment) -> Vertex:
        if not self.triggers.get(node):
            found = self._actions.ranges.of(node, environment)
            is_large = len(found.values) > self._arena.tuning.few_values
            if is_large and node not in self.triggers and not self.frugal:
                self.triggers[node] = triggers(node.body, node.conjunctive, node.number)
            if not self.triggers.get(node):
                return self._gate(node, environment, self._cases(node, environment, found))
        return self._new(node, environment, node.conjunctive).adopt([], [Fan(node, environment)])

    def _cases(self, node: Quantified, environment: Environment, found: Range) -> Iterable[Vertex]:
        values, doubt, decided, _ = found
        for value in values:
            self._arena.tick()
            yield self.vertex(node.body, {**environment, node.number: value})
        if decided:  # last, since a case would name its value
            yield self._constant(node, environment, not node.conjunctive)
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
        # A predicate is known at the border of an arena, where what was left out is not.
        if len(kept) == 1 and (self._arena.complete or next(iter(kept)).holds is None):
            return next(iter(kept))
        parts: list[Vertex] = []
        links: list[Link | Fan] = []
        for operand in kept:
            # A fan that depends on fewer variables is spread once, for all vertices that share it.
            shared = len(operand.node.free) < len(node.free) and any(
                isinstance(link, Fan) for link in operand.links
            )
            if operand.merges_into(node.conjunctive) and not shared:
                parts += operand.parts
                links += operand.links
            else:
                parts.append(operand)
        return self._new(node, environment, node.conjunctive).adopt(parts, links)

    def _instance(self, call: Call, environment: Environment) -> Vertex:
        equation = call.equation
        values = {number: environment[number] for number in equation.closure}
        for number, argument in zip(equation.parameters, call.arguments, strict=True):
            values[number] = argument.value(environment)
        key = equation, *values.values()
        vertex = self.vertices.get(key)
        if vertex is None:
            vertex = self.vertices[key] = self._new(equation.entry, values, True)
            vertex.rank = equation.rank
            self.made[equation] += 1
            self.unexpanded[vertex] = equation
        return vertex

    def _constant(self, node: Node, environment: Environment, truth: bool) -> Vertex:
        vertex = self._new(node, environment, truth)
        vertex.constant, vertex.everywhere = True, not self.frugal
        # What does not rest on the steps holds where those are unknown too.
        vertex.asked = self._arena.states
        vertex.done = vertex.asked if node.logical else self._arena.inner
        return vertex

    def _unknown(self, node: Node, environment: Environment, error: InputError) -> Vertex:
        vertex = self._new(node, environment, True)
        vertex.error = error
        return vertex

    def _new(self, node: Node, environment: Environment, conjunctive: bool) -> Vertex:
        return Vertex(node, environment, conjunctive, self._arena.empty)
