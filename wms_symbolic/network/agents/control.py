"""Finds the control points of an agent, and the moves between them: `P = a . b . P` has two.

A control point is what remains to be done. If that is a single invocation, the point is the routine
and its arguments are evaluated. If it is a longer continuation, the point is that text, with the
arguments of the calls that led to it substituted, over the variables that the text mentions.
Points with the same parameters and the same moves are one.
"""

from collections.abc import Hashable
from itertools import count
from typing import NamedTuple

from wms_symbolic.errors import InputError, Position
from wms_symbolic.language.trees.terms import Literal, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables
from wms_symbolic.network.agents.continuations import (
    Actions,
    Branch,
    Continuation,
    Continuations,
    Invocation,
    Routine,
    Substitution,
    enter,
    has_at_most,
    mentioned,
    numbered,
    substituted,
    substituted_term,
)
from wms_symbolic.network.agents.refinement import finest_partition, labelled
from wms_symbolic.network.parts import TERMINATE

# Beyond these a model is refused, since a few lines can double them again and again.
MAX_POINTS = 200_000  # of one agent
MAX_MOVES = 200_000  # of one point

# Substituting arguments need not stop when a routine that can end calls itself. It may do so this
# many times; a call whose arguments are expressions, and so can grow, counts for several.
_MAX_UNROLLING = 120
_GROWING = 16
_MAX_ARGUMENT = 2_000  # nodes


class _Calls(NamedTuple):
    """A chain of calls, each made in what remained of the one before. `total` sums the weights."""

    routine: Routine
    weight: int
    total: int
    before: "_Calls | None"


class Move(NamedTuple):
    """`actions` is None for `delta`. `target` is None for that, and where the routine ends."""

    variables: tuple[Variable, ...]
    conditions: tuple[Term, ...]
    actions: Actions | None
    target: Invocation | None
    at: Position


class Graph(NamedTuple):
    """The points that a start can reach, itself first. Targets are looked up in `merged`."""

    moves: dict[Routine, list[Move]]
    live: dict[Routine, tuple[Variable, ...]]
    merged: dict[Routine, Routine]


class _Endless(Exception):
    """Unrolling the routine that is its argument does not come to an end."""


class Control:
    """Expands routines until each of their branches starts with a multi-action."""

    def __init__(self, continuations: Continuations) -> None:
        self._continuations = continuations
        self._simplify = continuations.simplify
        # Routines that cannot be unrolled. Their parameters are variables beside their callers'.
        self._by_value: set[Routine] = set()
        self._moves: dict[Routine, list[Move]] = {}
        self._expanding: dict[Routine, None] = {}
        self._points: dict[Continuation, Routine] = {}
        self._texts: dict[Routine, Continuation] = {}
        # For a continuation that came out of a call: the calls of which it is the remainder.
        self._unrolled: dict[Continuation, _Calls | None] = {}

    def graph(self, start: Routine) -> Graph:
        while True:
            try:
                return self._merged(self._explore(start))
            except _Endless as endless:
                (routine,) = endless.args
                if routine in self._by_value:
                    raise _unbounded_stack(routine) from None
                self._by_value.add(routine)
                for cache in (self._moves, self._expanding, self._unrolled):
                    cache.clear()

    def _explore(self, start: Routine) -> dict[Routine, list[Move]]:
        # Depth first, so that an endless recursion shows before its siblings multiply.
        found: dict[Routine, list[Move]] = {}
        pending = [start]
        while pending:
            point = pending.pop()
            if point not in found:
                found[point] = moves = self._expanded(point)
                pending += [move.target.routine for move in reversed(moves) if move.target]
                if len(found) > MAX_POINTS:
                    raise InputError(
                        f"process {start.origin.process} has more than {MAX_POINTS:,} control "
                        "points, or an unbounded call stack",
                        start.origin.at,
                    )
        return found

    def _expanded(self, routine: Routine) -> list[Move]:
        if routine not in self._moves:
            if routine in self._expanding:
                raise _unguarded(routine, list(self._expanding))
            self._expanding[routine] = None
            moves: list[Move] = []
            for branch in routine.branches:
                variables, conditions, head, rest, at = branch
                if isinstance(head, Invocation):
                    moves += self._inlined(routine, branch, head)
                else:
                    target = self._invocation(rest, routine, variables) if rest else None
                    moves.append(Move(variables, conditions, head, target, at))
                if len(moves) > MAX_MOVES:
                    raise InputError(
                        f"process {routine.origin.process} has more than {MAX_MOVES:,} summands",
                        routine.origin.at,
                    )
            del self._expanding[routine]
            self._moves[routine] = moves
        return self._moves[routine]

    def _inlined(self, caller: Routine, branch: Branch, call: Invocation) -> list[Move]:
        """The moves of a branch that starts with `call`."""
        scope = {*branch.variables, *caller.parameters}
        arguments = dict(call.assignments)
        unrolled = self._unrolling(caller, call) if branch.rest else None
        moves = []
        for move in self._expanded(call.routine):
            copies = {v: self._continuations.copy(v) for v in move.variables if v in scope}
            mapping = {**arguments, **copies} if copies else arguments
            conditions = self._conditions(move.conditions, mapping)
            if conditions is None:
                continue
            variables = branch.variables + tuple([copies.get(v, v) for v in move.variables])
            actions = move.actions and substituted(move.actions, mapping)
            target = move.target
            if branch.rest and actions is not None and (not target or target.routine.can_end):
                rest = self._followed(target, mapping, branch.rest, unrolled)
                target = self._invocation(rest, caller, variables)
            elif target and mapping:
                target = self._continuations.simplified(substituted(target, mapping))
            moves.append(Move(variables, branch.conditions + conditions, actions, target, move.at))
        return moves

    def _conditions(
        self, terms: tuple[Term, ...], mapping: Substitution
    ) -> tuple[Term, ...] | None:
        """Those that are still open after the substitution, or None if one fails."""
        conditions = []
        for term in terms:
            condition = self._simplify(substituted_term(term, mapping))
            if not isinstance(condition, Literal):
                conditions.append(condition)
            elif not condition.value:
                return None
        return tuple(conditions)

    def _unrolling(self, caller: Routine, call: Invocation) -> _Calls | None:
        """The calls that led to `caller`, and `call`. Raises _Endless if they repeat too often."""
        if caller not in self._texts:
            return None
        terms = [term for _, term in call.assignments if not isinstance(term, (Variable, Literal))]
        if not all(has_at_most(_MAX_ARGUMENT, term) for term in terms):
            raise _Endless(call.routine)
        before = self._unrolled.get(self._texts[caller])
        weight, total = _GROWING if terms else 1, before.total if before else 0
        calls = _Calls(call.routine, weight, total + weight, before)
        # Counting only when the total has doubled keeps a long chain of calls linear.
        if calls.total.bit_length() > total.bit_length():
            times: dict[Routine, int] = {}
            link: _Calls | None = calls
            while link:
                times[link.routine] = times.get(link.routine, 0) + link.weight
                if times[link.routine] > _MAX_UNROLLING:
                    raise _Endless(link.routine)
                link = link.before
        return calls

    def _followed(
        self,
        target: Invocation | None,
        mapping: Substitution,
        rest: Continuation,
        unrolled: _Calls | None,
    ) -> Continuation:
        """What the callee has left to do, in the caller's terms, and then `rest`."""
        if target is None:
            return rest
        target = substituted(target, mapping)
        if target.routine in self._texts:
            arguments = dict(target.assignments)
            text = self._texts[target.routine]
            items = [(substituted(tail.head, arguments), tail.origin) for tail in text]
        else:
            items = [(target, target.routine.origin)]
        for item, origin in reversed(items):
            rest = self._continuations.prefixed(item, rest, origin)
            self._unrolled.setdefault(rest, unrolled)
        return rest

    def _invocation(
        self, text: Continuation, caller: Routine, summed: tuple[Variable, ...]
    ) -> Invocation:
        """The point at which `text` remains, as reached from `caller` under its sums."""
        scope = summed + caller.parameters
        head = text.head
        if isinstance(head, Invocation):
            if text.rest is None:
                return head
            if head.routine in self._by_value:
                return self._framed(text, head, text.rest, scope)
        return enter(self._point(text, scope), summed)

    def _framed(
        self, text: Continuation, call: Invocation, rest: Continuation, scope: tuple[Variable, ...]
    ) -> Invocation:
        """As `_invocation`, with variables of their own for the arguments of the first call."""
        given = dict(call.assignments)
        taken = set(rest.variables)
        frame: dict[Variable, Variable] = {}
        for parameter in call.routine.parameters:
            choices = (numbered(parameter, -number) for number in count(1))
            frame[parameter] = next(choice for choice in choices if choice not in taken)
            taken.add(frame[parameter])
        general = Invocation(call.routine, tuple(frame.items()))
        framed = self._continuations.prefixed(general, rest, text.origin)
        self._unrolled.setdefault(framed, self._unrolled.get(text))
        point = self._point(framed, tuple(dict.fromkeys((*frame.values(), *scope))))
        return Invocation(point, tuple((own, given.get(p, p)) for p, own in frame.items()))

    def _point(self, text: Continuation, scope: tuple[Variable, ...]) -> Routine:
        if text not in self._points:
            variables = text.variables
            parameters = tuple([variable for variable in scope if variable in variables])
            branch = Branch((), (), text.head, text.rest, text.origin.at)
            self._points[text] = point = Routine(parameters, (branch,), text.can_end, text.origin)
            self._texts[point] = text
        return self._points[text]

    def _merged(self, moves: dict[Routine, list[Move]]) -> Graph:
        live = {point: _live(point, moves[point]) for point in moves}

        def glance(point: Routine) -> Hashable:
            names = [a.signature.name for move in moves[point] for a in move.actions or ()]
            return len(point.parameters), *sorted(names)

        def text(point: Routine) -> Hashable:
            return point.parameters, live[point], *map(self._text, moves[point])

        targets = {
            point: [move.target.routine for move in moves[point] if move.target] for point in moves
        }
        merged = finest_partition(labelled(moves, glance, text), targets)
        return Graph({p: moves[p] for p in moves if merged[p] is p}, live, merged)

    def _text(self, move: Move) -> Hashable:
        """All of a move but the point that it leads to."""
        actions = move.actions and self._continuations.simplified(
            tuple(sorted(move.actions, key=lambda action: action.signature.name))
        )
        conditions = tuple(map(self._simplify, move.conditions))
        ending = any(action.signature is TERMINATE for action in move.actions or ())
        return move.variables, conditions, actions, ending, move.target and move.target.assignments


def _live(point: Routine, moves: list[Move]) -> tuple[Variable, ...]:
    """The parameters that the point's own moves mention, if only to pass them on."""
    unused = set(point.parameters)
    for move in moves:
        if not unused:
            return point.parameters
        unused.difference_update(*map(free_variables, move.conditions))
        unused.difference_update(mentioned(move.actions or ()), mentioned(move.target or ()))
    return tuple(parameter for parameter in point.parameters if parameter not in unused)


def _unguarded(routine: Routine, callers: list[Routine]) -> InputError:
    cycle = [*callers[callers.index(routine) :], routine]
    names = " -> ".join(step.origin.process for step in cycle if step.named)
    return InputError(
        f"unguarded recursion: {routine.origin.process} calls itself before any action ({names})",
        routine.origin.at,
        "put an action, if only `tau`, in front of one of these calls",
    )


def _unbounded_stack(routine: Routine) -> InputError:
    return InputError(
        f"unbounded call stack: {routine.origin.process} calls itself with work left to do "
        "after the call",
        routine.origin.at,
        "make the recursive call the last step, and count the pending work in a parameter",
    )
