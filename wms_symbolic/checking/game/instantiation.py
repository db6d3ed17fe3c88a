"""Builds a formula's parity game, by giving values to its variables as the model's steps demand.

    `nu X(n: Nat = 0). val(n < 9) && [up]X(n + 1)`:   X(0) in the initial state, X(1) after one `up`

A position is a vertex and a state. A vertex is a subformula with values for its variables, and
carries the set of states in which its truth is needed.
"""

from collections import Counter, deque
from collections.abc import Iterable
from functools import reduce

from wms_symbolic.checking.arenas.alphabet import Alphabet, Selection
from wms_symbolic.checking.arenas.label_sets import union
from wms_symbolic.checking.arenas.predicates import Predicates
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
from wms_symbolic.checking.quantifiers.triggers import Trigger, triggered, triggers
from wms_symbolic.errors import EvaluationError, InputError, Undecided
from wms_symbolic.system.transition_system import States, StepError


class Game:
    """`root` stands for the formula in `states`. Call `grow` to build the rest.

    `gaps` has the vertices that stand for missing steps, in an arena with holes.
    """

    def __init__(self, form: NormalForm, alphabet: Alphabet, states: States) -> None:
        self.form = form
        self.states = states
        self.arena = alphabet.arena
        self.actions = Actions(form, alphabet)
        self.predicates = Predicates(form, self.arena)
        self.instances = 0
        self._queue: deque[Vertex] = deque()
        self.gaps: dict[Vertex, list[Gap]] = {}
        # Where the game guides the search, it must ask for no more than it needs.
        self._frugal = (holes := self.arena.holes) is not None
        self._gaps = Gaps(form, self.actions, holes) if holes else None
        self._vertices: dict[object, Vertex] = {}
        self._unexpanded: dict[Vertex, Equation] = {}
        self._made: Counter[Equation] = Counter()
        self._triggers: dict[Quantified, list[Trigger] | None] = {}
        self.root = self._vertex(form.root, {})
        self._ask(self.root, states)

    def grow(self, instances: int, vertices: float) -> bool:
        """Work until all is done, and tell so, or until parameters have made the game this big."""
        while self._queue and self.instances < instances:
            if self.instances and len(self._vertices) > vertices:
                break
            self.arena.tick()
            self._visit(self._queue.popleft())
        return self.is_whole

    @property
    def is_whole(self) -> bool:
        return not self._queue

    def _ask(self, vertex: Vertex, states: States) -> None:
        if states == self.arena.empty:
            return
        vertex.wanted |= states
        if (equation := self._unexpanded.get(vertex)) and not self._frugal:
            vertex.everywhere = (
                equation.bounded and self._made[equation] <= self.arena.tuning.few_values
            )
        asked = self.arena.states if vertex.everywhere else vertex.asked | states
        if asked == vertex.asked:
            return
        if vertex.holds is not None:
            fresh = self.arena.minus(asked, vertex.asked)
            true, false, _ = self.predicates.truth(vertex.node, vertex.environment, fresh)
            vertex.holds |= true
            vertex.done |= true | false
        elif not vertex.queued and vertex.error is None:
            vertex.queued = True
            self._queue.append(vertex)
        vertex.asked = asked

    def _visit(self, vertex: Vertex) -> None:
        """Pass on what was asked of the vertex since its last visit."""
        arena = self.arena
        vertex.queued = False
        if vertex in self._unexpanded:
            self._expand(vertex, self._unexpanded.pop(vertex))
        unvisited = arena.minus(arena.inner, vertex.done)
        fresh = vertex.asked & unvisited
        if fresh == arena.empty:
            return
        loop = vertex.steps.get(vertex)
        while True:
            if loop is not None and fresh != unvisited:
                whole = loop.everything and fresh & arena.initial != arena.empty and arena.complete
                fresh = unvisited if whole else loop.basis.forward(fresh, unvisited)
            left = self._past_predicates(vertex, fresh)
            targets = self._follow_links(vertex, left) if left != arena.empty else []
            if vertex.steps.get(vertex) is loop:
                break
            loop = vertex.steps[vertex]
        vertex.asked |= fresh
        vertex.done |= fresh
        if vertex.everywhere and len(vertex.steps) <= self.arena.tuning.few_values:
            for successor in vertex.successors():
                successor.everywhere |= successor.rank is None
        for part in vertex.parts:
            self._ask(part, left)
        for target in targets:
            if target is vertex and arena.complete:
                continue
            selection = vertex.steps[target]
            self._ask(target, arena.states if target.everywhere else selection.steps.post(left))

    def _past_predicates(self, vertex: Vertex, states: States) -> States:
        """The states in which its predicates leave it open, so that its other parts are needed."""
        minus = self.arena.minus
        for part in vertex.parts:
            if part.holds is not None:
                self._ask(part, states)
                deciding = minus(part.done, part.holds) if vertex.conjunctive else part.holds
                states = minus(states, deciding)
        return states

    def _expand(self, vertex: Vertex, equation: Equation) -> None:
        self.instances += not equation.bounded
        body = self._vertex(equation.body, vertex.environment)
        if body.merges_into(body.conjunctive) and not body.constant:
            vertex.conjunctive = body.conjunctive
            vertex.adopt(body.parts, body.links)
        else:
            vertex.adopt([body], [])

    def _follow_links(self, vertex: Vertex, states: States) -> list[Vertex]:
        """Make steps of the links that `states` can take, one per target, and give the targets."""
        pending = list(vertex.links)
        found: dict[Vertex, list[Selection]] = {}
        for link in pending:
            if isinstance(link, Fan):
                pending += self._spread(vertex, link, states)
                continue
            body = link.body
            lazy = isinstance(body, Vertex) or body.free
            if lazy and link.selection.enabled & states == self.arena.empty:
                continue
            target = body if isinstance(body, Vertex) else self._vertex(body, link.environment)
            neutral = target.constant and target.conjunctive == vertex.conjunctive
            if not (neutral and self.arena.complete):
                found.setdefault(target, []).append(link.selection)
        for target, selections in found.items():
            known = vertex.steps.get(target)
            if selections != [known]:
                merged = union([one.labels for one in (*selections, known) if one is not None])
                vertex.steps[target] = self.actions.alphabet.select(merged)
        return list(found)

    def _spread(self, vertex: Vertex, fan: Fan, states: States) -> list[Link | Fan]:
        """Give the vertex the parts of the cases that `states` trigger, and return their links."""
        node, environment = fan.quantifier, fan.environment
        found = self._triggers[node] or ()
        parts: list[Vertex] = []
        links: list[Link | Fan] = []
        for value in triggered(self.actions.alphabet, node, found, environment, states):
            self.arena.tick()
            case = self._vertex(node.body, {**environment, node.number: value})
            merges = case.merges_into(node.conjunctive)
            parts += case.parts if merges else [case]
            links += case.links if merges else []
        if parts:
            vertex.parts = list(dict.fromkeys(vertex.parts + parts))
        for part in parts:
            self._ask(part, vertex.done)
        return links

    def _vertex(self, node: Node, environment: Environment) -> Vertex:
        key = node, *[environment[number] for number in node.free]
        vertex = self._vertices.get(key)
        if vertex is None:
            try:
                vertex = self._build(node, environment)
            except StepError:
                raise
            except (EvaluationError, Undecided) as error:
                vertex = self._unknown(node, environment, error)
            self._vertices[key] = vertex
        return vertex

    def _build(self, node: Node, environment: Environment) -> Vertex:
        if isinstance(node, Test):
            truth = node.expression.value(environment) == node.expected
            return self._constant(node, environment, truth)
        if node.logical and node.reads:
            vertex = self._new(node, environment, True)
            vertex.holds = self.arena.empty
            return vertex
        if isinstance(node, Call):
            return self._instance(node, environment)
        if isinstance(node, Modal):
            return self._modal(node, environment)
        if isinstance(node, Junction):
            parts = (self._vertex(part, environment) for part in node.parts)
            return self._gate(node, environment, parts)
        assert isinstance(node, Quantified)
        return self._quantified(node, environment)

    def _modal(self, node: Modal, environment: Environment) -> Vertex:
        selection, doubt = self.actions.estimate(node.action, environment)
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
            either = self._either(node, unknown, self._vertex(node.body, environment))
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
        vertex.conjunctive, vertex.asked = node.conjunctive, self.arena.states
        vertex.done = reduce(self.arena.minus, [gap.states for gap in gaps], self.arena.inner)
        self.gaps[vertex] = gaps
        return vertex

    def _quantified(self, node: Quantified, environment: Environment) -> Vertex:
        if not self._triggers.get(node):
            found = self.actions.ranges.of(node, environment)
            is_large = len(found.values) > self.arena.tuning.few_values
            if is_large and node not in self._triggers and not self._frugal:
                self._triggers[node] = triggers(node.body, node.conjunctive, node.number)
            if not self._triggers.get(node):
                return self._gate(node, environment, self._cases(node, environment, found))
        return self._new(node, environment, node.conjunctive).adopt([], [Fan(node, environment)])

    def _cases(self, node: Quantified, environment: Environment, found: Range) -> Iterable[Vertex]:
        values, doubt, decided = found
        for value in values:
            self.arena.tick()
            yield self._vertex(node.body, {**environment, node.number: value})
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
        if len(kept) == 1:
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
        vertex = self._vertices.get(key)
        if vertex is None:
            vertex = self._vertices[key] = self._new(equation.entry, values, True)
            vertex.rank = equation.rank
            self._made[equation] += 1
            self._unexpanded[vertex] = equation
        return vertex

    def _constant(self, node: Node, environment: Environment, truth: bool) -> Vertex:
        vertex = self._new(node, environment, truth)
        vertex.constant, vertex.everywhere = True, not self._frugal
        # What does not rest on the steps holds where those are unknown too.
        vertex.asked = self.arena.states
        vertex.done = vertex.asked if node.logical else self.arena.inner
        return vertex

    def _unknown(self, node: Node, environment: Environment, error: InputError) -> Vertex:
        vertex = self._new(node, environment, True)
        vertex.error = error
        return vertex

    def _new(self, node: Node, environment: Environment, conjunctive: bool) -> Vertex:
        return Vertex(node, environment, conjunctive, self.arena.empty)
