"""A part of a product: some of its positions, and the arcs between them.

Arcs that differ only in their labels are merged, so that one image serves them all:

    p -a-> q and p -b-> q, both from the states with x > 0      become      p -(a or b)-> q
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from functools import cache, cached_property, partial, reduce
from operator import attrgetter, or_
from typing import cast

from wms_symbolic.checking.arenas.alphabet import Alphabet, Selection
from wms_symbolic.checking.arenas.label_sets import union
from wms_symbolic.checking.cycles.conditions import Arc, Constraint, Positions
from wms_symbolic.checking.cycles.flows import Flow
from wms_symbolic.graphs import grouped, unions
from wms_symbolic.system.paths.fronts import Front
from wms_symbolic.system.paths.routes import Arcs, Path, Route
from wms_symbolic.system.paths.shortest_paths import shortest
from wms_symbolic.system.tracing import AnyStep
from wms_symbolic.system.transition_system import States, Steps

Guards = Mapping[Arc, States]
"""The states from which each arc may be taken, in the place of its own guard."""


class Region:
    """With `sieved`, its closures leave out steps that are on no cycle of it."""

    def __init__(
        self,
        alphabet: Alphabet,
        guards: Guards,
        within: Positions,
        sieved: Callable[[Selection], Steps] | None = None,
    ) -> None:
        self._sieved = sieved
        self.alphabet = alphabet
        self.arena = arena = alphabet.arena
        self.within = {place: states for place, states in within.items() if states != arena.empty}
        inside = (a for a in guards if a.source in self.within and a.target in self.within)
        narrowed = ((arc, guards[arc] & within[arc.source]) for arc in inside)
        self.guards = {arc: guard for arc, guard in narrowed if guard != arena.empty}
        self._ends: dict[tuple[Arc, bool], States] = {}

    def narrowed(self, within: Positions) -> "Region":
        """To some of its positions."""
        is_same = within == self.within
        return self if is_same else Region(self.alphabet, self.guards, within, self._sieved)

    def guarded(self, guards: Guards) -> "Region":
        """With each arc taken from fewer states, and without the positions that then have none."""
        if guards == self.guards:
            return self
        within = unions((arc.source, guard) for arc, guard in guards.items())
        return Region(self.alphabet, guards, within, self._sieved)

    def sieved(self) -> "Region":
        space, steps = self.arena.space, self._flows[True].steps
        moves = [steps(arc.route) for arc in self.links if arc.route is not None]
        states = reduce(or_, self.within.values(), space.empty)
        sieve = space.sieve(self.alphabet.join(moves), states)
        return Region(self.alphabet, self.guards, self.within, cache(lambda r: sieve(steps(r))))

    def without(self, other: "Region") -> "Region":
        minus, empty = self.arena.minus, self.arena.empty
        return self.narrowed(
            {p: minus(s, other.within.get(p, empty)) for p, s in self.within.items()}
        )

    def has(self, place: Hashable, state: States) -> bool:
        return place in self.within and self.within[place] & state == state

    @cached_property
    def leaving(self) -> dict[Hashable, list[Arc]]:
        return grouped(self.guards, attrgetter("source"))

    @cached_property
    def links(self) -> list[Arc]:
        """Its arcs, merged."""
        return merged(self.alphabet, self.guards)

    def closure(self, start: Positions, forwards: bool) -> Positions:
        if not start or start == self.within:
            return start
        return self._flows[forwards].closure(start)

    @cached_property
    def _flows(self) -> dict[bool, Flow]:
        leaving, entering = (
            defaultdict(list, grouped(self.links, attrgetter(end))).__getitem__
            for end in ("source", "target")
        )
        flow = partial(Flow, self.alphabet, self.within.__getitem__, leaving, sieved=self._sieved)
        return {True: flow(), False: flow(entering)}

    def meeting(self, constraint: Constraint) -> list[Arc]:
        """The arcs that meet a constraint, merged.

        Where all arcs from a state do, staying in it stands for them, which saves an image.
        """
        found, empty = [], self.arena.empty
        for place, arcs in self.leaving.items():
            met = {arc: constraint.met(arc) for arc in arcs}
            if len(alike := {*met.values()}) > 1:
                found += merged(self.alphabet, {a: met[a] & self.guards[a] for a in arcs})
            elif (states := alike.pop() & self.within[place]) != empty:
                found.append(Arc(place, states, None, place))
        if constraint.agent is not None:
            own = self.alphabet.among(constraint.agent)
            for arc in self.links:
                if arc.route is not None and not (route := own.select(arc.route.labels)).void:
                    found.append(arc._replace(route=route))
        return found

    def ends(self, arcs: Iterable[Arc], forwards: bool) -> Positions:
        """The positions at which these arcs end within the region, or else start."""
        found = unions((a.target if forwards else a.source, self._end(a, forwards)) for a in arcs)
        return {place: states for place, states in found.items() if states != self.arena.empty}

    def _end(self, arc: Arc, forwards: bool) -> States:
        self.arena.tick()
        if (arc, forwards) not in self._ends:
            target = self.within[arc.target]
            image = self._flows[forwards].image(arc, arc.guard if forwards else target)
            self._ends[arc, forwards] = image & target if forwards or not arc.route else image
        return self._ends[arc, forwards]

    def towards(self, goal: Positions) -> Front[Hashable]:
        """A search back from some of its positions, which several paths may share."""
        return Front(self.arena.space, *self.searched, goal, forwards=False)

    def path(
        self,
        start: Positions | Front[Hashable],
        goal: Front[Hashable],
        beside: Callable[[], None] = lambda: None,
        exists: bool = False,
    ) -> Path[Hashable] | None:
        """A shortest one. `beside` and `exists` are as for `shortest`."""
        arcs, within = self.searched
        path = shortest(self.arena.space, arcs, within, start, goal, beside=beside, exists=exists)
        return path and path._replace(
            places=[place.source if isinstance(place, Arc) else place for place in path.places]
        )

    @cached_property
    def searched(self) -> tuple[Arcs[Hashable], Positions]:
        """As a search for paths takes it: an arc with a guard is a place of its own."""
        arcs: dict[Hashable, list[tuple[Route | None, Hashable]]] = {p: [] for p in self.within}
        within = dict(self.within)
        for arc in self.links:
            if arc.guard == within[arc.source]:
                arcs[arc.source].append((self._route(arc), arc.target))
            else:
                arcs[arc.source].append((None, gate := cast(Hashable, arc)))
                arcs[gate], within[gate] = [(arc.route, arc.target)], arc.guard
        return arcs, within

    def _route(self, arc: Arc) -> Route | None:
        """In a loop of any steps from any state, basic steps lead to the same end."""
        space = self.arena.space
        is_free = arc.route and arc.route.everything and arc.guard == self.arena.inner
        if is_free and arc.source == arc.target and not space.network.repertoire.is_light:
            return AnyStep(space, exact=False)
        return arc.route


def merged(alphabet: Alphabet, guards: Guards) -> list[Arc]:
    def key(arc: Arc) -> tuple[Hashable, States, bool, Hashable]:
        return arc.source, guards[arc], arc.route is None, arc.target

    def route(arcs: Collection[Arc]) -> Selection | None:
        labels = [arc.route.labels for arc in arcs if arc.route is not None]
        return alphabet.select(union(labels)) if labels else None

    alike = grouped((arc for arc in guards if guards[arc] != alphabet.arena.empty), key)
    return [Arc(source, guard, route(arcs), to) for (source, guard, _, to), arcs in alike.items()]
