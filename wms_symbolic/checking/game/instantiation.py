"""Builds a formula's parity game, by giving values to its variables as the model's steps demand.

    `nu X(n: Nat = 0). val(n < 9) && [up]X(n + 1)`:   X(0) in the initial state, X(1) after one `up`

A position is a vertex and a state. A vertex is a subformula with values for its variables, and
carries the set of states in which its truth is needed.
"""

from collections import deque

from wms_symbolic.checking.arenas.alphabet import Alphabet, Selection
from wms_symbolic.checking.arenas.label_sets import union
from wms_symbolic.checking.arenas.predicates import Predicates
from wms_symbolic.checking.formulas.normal_form import (
    Equation,
)
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.checking.game.action_formulas import Actions
from wms_symbolic.checking.game.vertex_table import VertexTable
from wms_symbolic.checking.game.vertices import Fan, Link, Vertex
from wms_symbolic.checking.quantifiers.triggers import triggered
from wms_symbolic.system.transition_system import States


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
        self._table = VertexTable(form, self.actions)
        self.gaps = self._table.gaps
        self.root = self._table.vertex(form.root, {})
        self._ask(self.root, states)

    def grow(self, instances: int, vertices: float) -> bool:
        """Work until all is done, and tell so, or until parameters have made the game this big."""
        while self._queue and self.instances < instances:
            if self.instances and len(self._table.vertices) > vertices:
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
        if (equation := self._table.unexpanded.get(vertex)) and not self._table.frugal:
            vertex.everywhere = (
                equation.bounded and self._table.made[equation] <= self.arena.tuning.few_values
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
        if vertex in self._table.unexpanded:
            self._expand(vertex, self._table.unexpanded.pop(vertex))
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
        body = self._table.vertex(equation.body, vertex.environment)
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
            target = (
                body if isinstance(body, Vertex) else self._table.vertex(body, link.environment)
            )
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
        found = self._table.triggers[node] or ()
        parts: list[Vertex] = []
        links: list[Link | Fan] = []
        for value in triggered(self.actions.alphabet, node, found, environment, states):
            self.arena.tick()
            case = self._table.vertex(node.body, {**environment, node.number: value})
            merges = case.merges_into(node.conjunctive)
            parts += case.parts if merges else [case]
            links += case.links if merges else []
        if parts:
            vertex.parts = list(dict.fromkeys(vertex.parts + parts))
        for part in parts:
            self._ask(part, vertex.done)
        return links
