"""Closes positions under the arcs of a product, forwards or backwards.

p -a-> p,  p -b-> q      a closure under `a` at p, and then one image under `b`
"""

from collections import Counter, deque
from collections.abc import Callable, Hashable
from functools import cache, reduce
from operator import or_
from typing import TypeAlias

from wms_symbolic.checking.arenas.alphabet import Alphabet, Selection
from wms_symbolic.checking.arenas.label_sets import union
from wms_symbolic.checking.cycles.conditions import Arc, Positions
from wms_symbolic.system.transition_system import States, Steps

_Arcs: TypeAlias = Callable[[Hashable], list[Arc]]
_Loops: TypeAlias = list[tuple[States, Selection]]


class Flow:
    """It goes backwards if it is given the arcs that are `entering` each place.

    `sieved` gives the steps that it takes of a route, if not all.
    """

    def __init__(
        self,
        alphabet: Alphabet,
        within: Callable[[Hashable], States],
        leaving: _Arcs,
        entering: _Arcs | None = None,
        sieved: Callable[[Selection], Steps] | None = None,
    ) -> None:
        self._sieved = sieved
        self._alphabet = alphabet
        self._arena = alphabet.arena
        self._within = within
        self._leaving = leaving
        self._onwards = entering or leaving
        self._forwards = entering is None

    def closure(self, start: Positions) -> Positions:
        """A place's own loops are closed in one go, and other arcs take an image for each visit."""
        arena, found, visits = self._arena, dict(start), Counter[Hashable]()
        queue, queued = deque(found), set(found)
        loops = cache(self._loops)
        while queue:
            arena.tick()
            queued.remove(place := queue.popleft())
            visits[place] += 1
            is_slow = visits[place] > arena.tuning.leap_rounds
            states = found[place] = self._looped(place, loops(place, is_slow), found[place])
            for arc in self._onwards(place):
                to = arc.target if self._forwards else arc.source
                known = found.get(to, arena.empty)
                if to == place or known == self._within(to):
                    continue
                if (more := known | self.image(arc, states) & self._within(to)) != known:
                    found[to] = more
                    if to not in queued:
                        queue.append(to)
                        queued.add(to)
        return found

    def image(self, arc: Arc, states: States) -> States:
        if arc.route is None:
            return states & arc.guard
        if self._forwards:
            return self.steps(arc.route).post(states & arc.guard)
        return self.steps(arc.route).pre(states, arc.guard)

    def steps(self, route: Selection) -> Steps:
        return self._sieved(route) if self._sieved else route.steps

    def _looped(self, place: Hashable, loops: _Loops, states: States) -> States:
        """It leaves out the positions that it would add and that are known to have no arc."""
        if not loops:
            return states
        arena, within, closed = self._arena, self._within(place), dict[int, States]()
        if self._forwards:
            live = reduce(or_, [arc.guard for arc in self._leaving(place)])
            within = arena.minus(within, arena.minus(arena.inner, live))
        while due := [index for index in range(len(loops)) if closed.get(index) != states]:
            for index in due:
                if states & within == within:
                    return states
                states = closed[index] = self._closed(*loops[index], states, within)
        return states

    def _closed(self, guard: States, route: Selection, states: States, within: States) -> States:
        arena = self._arena
        is_free = route.everything and guard == arena.inner and not (arena.holes or self._sieved)
        steps = route.basis if is_free and arena.complete else self.steps(route)
        if not self._forwards:
            return steps.backward(states, guard)
        if is_free and states & arena.initial != arena.empty:
            return states | within
        inside = steps.forward(states & guard, guard)
        return states | inside | (arena.empty if guard == within else steps.post(inside) & within)

    def _loops(self, place: Hashable, with_detours: bool) -> _Loops:
        """For each guard, all steps that lead from its states back to the place.

        A detour passes other places first, by arcs without a step.
        """
        ways, seen, loops = [(place, self._within(place))], {place}, _Loops()
        for here, states in ways:
            for arc in self._leaving(here):
                if (passing := states & arc.guard) == self._arena.empty:
                    continue
                if arc.route is not None and arc.target == place:
                    loops.append((passing, arc.route))
                elif with_detours and arc.route is None and arc.target not in seen:
                    seen.add(arc.target)
                    ways.append((arc.target, passing))
        select, guards = self._alphabet.select, dict.fromkeys(guard for guard, _ in loops)
        return [(g, select(union([r.labels for h, r in loops if h & g == g]))) for g in guards]
