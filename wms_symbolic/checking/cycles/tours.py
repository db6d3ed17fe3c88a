"""Finds a short fair cycle in a strongly connected region.

    weak fairness to P and Q      on to a step of one of them, on to one of the other, and back

A *tour* goes to the nearest arc that meets an open constraint, takes it, and so on. A shortest path
then leads back. The layers of that search can be huge. Once they grow, a walk runs beside it: tour
after tour, in single states, until it meets itself.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple, TypeAlias

from wms_symbolic.checking.cycles.allowances import Astray, allowance
from wms_symbolic.checking.cycles.conditions import Arc, Constraint, Positions, everywhere
from wms_symbolic.checking.cycles.hulls import is_raised
from wms_symbolic.checking.cycles.regions import Region
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.graphs import unions
from wms_symbolic.system.paths.fronts import Front
from wms_symbolic.system.paths.replaying import Replayer
from wms_symbolic.system.paths.routes import Path, Stretch, joined
from wms_symbolic.system.tracing import Unconfirmed
from wms_symbolic.system.transition_system import States, union

_Path: TypeAlias = Path[Hashable]


class Cycle(NamedTuple):
    """`lead` goes from the given position to the start of `loop`. `knot` is a place on the loop
    from which an arc meets a constraint.
    """

    lead: _Path
    loop: _Path
    knot: Hashable


class _Choice(NamedTuple):
    """An arc that can be taken from one state, its targets, and the constraints that it meets."""

    arc: Arc
    targets: States
    met: frozenset[int]


class _Walked(Exception):
    def __init__(self, cycle: Cycle) -> None:
        self.cycle = cycle


def short_cycle(
    region: Region,
    constraints: Sequence[Constraint],
    start: _Path,
    check: Callable[[], None] = lambda: None,
) -> Cycle:
    """From the end of `start`. Compassion counts only once a cycle has raised it.

    Raises Astray if the region is not strongly connected and it strays, or if `check` does.
    """
    due = [constraint for constraint in constraints if constraint.raised is None]
    others = [
        constraint
        for constraint in constraints
        if constraint.raised and is_raised(region, constraint)
    ]
    here = Path(start.states[-1:], [], start.places[-1:])
    while True:
        cycle = _Tours(region, due or [Constraint(everywhere(region.arena.inner))], check).cycle(
            here
        )
        seen = region
        if others and len(cycle.loop.routes) == cycle.loop.length:
            states = union(region.arena.space, cycle.loop.states)
            seen = region.narrowed({place: own & states for place, own in region.within.items()})
        raised = [constraint for constraint in others if is_raised(seen, constraint)]
        if not raised:
            return cycle
        due += raised
        others = [constraint for constraint in others if constraint not in raised]


def positions_of(path: _Path) -> Positions:
    return unions(zip(path.places, path.states, strict=True))


def index_in(path: _Path, other: _Path) -> int:
    """Where the path passes the end of the other one."""
    return list(zip(path.places, path.states, strict=True)).index((other.end, other.states[-1]))


class _Tours:
    def __init__(
        self, region: Region, constraints: list[Constraint], check: Callable[[], None]
    ) -> None:
        self._check = check
        self._goals: dict[frozenset[int], Front[Hashable]] = {}
        self._region = region
        self._arena = region.arena
        self._constraints = constraints
        self._sources = [
            region.ends(region.meeting(constraint), False) for constraint in constraints
        ]
        self._replayer = cache(partial(Replayer, Stepper(self._arena.space.network)))

    def cycle(self, here: _Path) -> Cycle:
        """It closes at any position on its way to the first constraint."""
        pending = frozenset(range(len(self._constraints)))
        approach = self._leg(here, pending)
        home, legs = self._region.towards(positions_of(approach)), [approach]
        while pending:
            pending, choices = self._onwards(legs, pending)
            if choices[0].met == pending:
                targets = self._targets(choices)
                break
            step, met = self._take(legs[-1], choices, self._homewards(home, choices))
            pending -= met
            legs += [step, *self._undoing(step, pending)]
        else:
            choices, targets = [], {legs[-1].end: legs[-1].states[-1]}
        try:
            back = self._back(approach, targets, home)
        except _Walked as walked:
            return walked.cycle
        if choices:
            legs.append(self._take(legs[-1], choices, self._first(targets, back))[0])
        entry = index_in(approach, back)
        loop = joined([approach.part(entry), *legs[1:], back])
        return Cycle(approach.part(0, entry), loop, approach.end)

    def _undoing(self, step: _Path, pending: frozenset[int]) -> list[_Path]:
        """A way back for the one agent that a step has changed, if it has one of its own.

        Agents that are all left halfway would make the layers of the last search wide.
        """
        if not step.routes or not isinstance(stretch := step.routes[0], Stretch):
            return []
        (taken,), region, arena = stretch.steps, self._region, self._arena
        changed = [agent for agent in taken.agents if taken.source[agent] != taken.target[agent]]
        waiting = sum(self._constraints[index].agent is not None for index in pending)
        if len(changed) != 1 or waiting < arena.tuning.halfway_agents:
            return []
        own = Region(region.alphabet.among(changed[0]), region.guards, region.within)
        goal = own.towards({step.places[0]: step.states[0]})
        with suppress(Astray):
            check = allowance(arena.meter, arena.tuning.lasso_work)
            return [way] if (way := own.path({step.end: step.states[1]}, goal, check)) else []
        return []

    def _first(self, starts: Positions, path: _Path) -> tuple[Hashable, States]:
        """The one of these positions at which a path starts."""
        space, state = self._arena.space, path.states[0]
        for place, states in starts.items():
            front = Front(space, *self._region.searched, {place: states & state})
            if path.places[0] in front.layers[0]:
                break
        return place, state

    def _back(self, approach: _Path, targets: Positions, home: Front[Hashable]) -> _Path:
        meter, walk = self._arena.meter, self._walk(approach)
        due = meter.work + self._arena.tuning.lasso_work

        def beside() -> None:
            """The walk gets twice the work that the search has had since it was due."""
            nonlocal due
            self._check()
            end = 3 * meter.work - 2 * due
            while meter.work < end:
                if found := next(walk):
                    meter.decide(f"take the loop of a walk, after {found.lead.length:,} steps")
                    raise _Walked(found)
            due = max(due, meter.work + (meter.work - end) // 2)

        return self._path(targets, home, beside)

    def _path(self, start: Positions, goal: Front[Hashable], beside: Callable[[], None]) -> _Path:
        if (path := self._region.path(start, goal, beside)) is None:
            raise Astray
        return path

    def _walk(self, approach: _Path) -> Iterator[Cycle | None]:
        """None after each leg, until it has its answer."""
        legs, starts, passed = [approach], dict[tuple[Hashable, States], int](), Positions()
        everything = frozenset(range(len(self._constraints)))
        while (position := (legs[-1].end, legs[-1].states[-1])) not in starts:
            starts[position], pending = len(legs), everything
            passed = unions([*passed.items(), position])
            while pending:
                pending, choices = self._onwards(legs, pending)
                targets = self._targets(choices)
                known = self._common(targets, passed) or self._common(targets, targets)
                assert known is not None
                step, met = self._take(legs[-1], choices, known)
                pending -= met
                legs += [step, self._leg(step, pending or everything)]
                self._arena.meter.work += self._arena.tuning.game_price * len(legs[-1].states)
                yield None
        first = starts[position]
        yield Cycle(joined(legs[:first]), joined(legs[first:]), position[0])

    def _leg(self, last: _Path, pending: frozenset[int]) -> _Path:
        """From the end of the last one to where an arc meets one of these constraints."""
        self._arena.tick()
        place, state = last.end, last.states[-1]
        if any(self._is_source(index, place, state) for index in pending):
            return Path([state], [], [place])
        if pending not in self._goals:
            goal = unions(pair for i in sorted(pending) for pair in self._sources[i].items())
            self._goals[pending] = self._region.towards(goal)
        return self._path({place: state}, self._goals[pending], self._check)

    def _is_source(self, index: int, place: Hashable, state: States) -> bool:
        return self._sources[index].get(place, self._arena.empty) & state == state

    def _onwards(
        self, legs: list[_Path], pending: frozenset[int]
    ) -> tuple[frozenset[int], list[_Choice]]:
        """Add legs until it matters which arc is taken. Gives what is then pending, and the arcs.

        It passes the positions at which any arc meets a constraint.
        """
        while True:
            legs.append(self._leg(legs[-1], pending))
            place, state, region = legs[-1].end, legs[-1].states[-1], self._region
            here = [index for index in sorted(pending) if self._is_source(index, place, state)]
            met = {
                arc: frozenset(i for i in here if self._constraints[i].met(arc) & state == state)
                for arc in region.leaving[place]
                if region.guards[arc] & state == state
            }
            free = pending.intersection(*met.values())
            if not free or free == pending:
                return pending, self._choices(state, met, [i for i in here if i not in free])
            pending -= free

    def _choices(
        self, state: States, met: dict[Arc, frozenset[int]], possible: list[int]
    ) -> list[_Choice]:
        """Those that meet the most, with the first agent that still has to move and can."""
        arcs = list(met)
        found = [self._choice(arc, state, None, met[arc]) for arc in arcs if met[arc]]
        for index in possible[:1]:
            if (agent := self._constraints[index].agent) is not None:
                found += [self._choice(a, state, agent, met[a] | {index}) for a in arcs if a.route]
        found = [choice for choice in found if choice.targets != self._arena.empty]
        if not found:
            raise Astray
        most = max(len(choice.met) for choice in found)
        return [choice for choice in found if len(choice.met) == most]

    def _choice(self, arc: Arc, state: States, agent: int | None, met: frozenset[int]) -> _Choice:
        if arc.route is not None and agent is not None:
            arc = arc._replace(route=self._region.alphabet.among(agent).select(arc.route.labels))
        targets = state if arc.route is None else arc.route.steps.post(state)
        return _Choice(arc, targets & self._region.within[arc.target], met)

    def _targets(self, choices: list[_Choice]) -> Positions:
        return unions((choice.arc.target, choice.targets) for choice in choices)

    def _common(self, one: Positions, other: Positions) -> tuple[Hashable, States] | None:
        for place, states in one.items():
            if (both := states & other.get(place, self._arena.empty)) != self._arena.empty:
                return place, self._arena.space.one(both)
        return None

    def _homewards(
        self, behind: Front[Hashable], choices: list[_Choice]
    ) -> tuple[Hashable, States]:
        """The target that is nearest to the start of `behind`, as far as small layers tell."""
        targets, tuning = self._targets(choices), self._arena.tuning
        while (depth := behind.depth(targets)) is None and behind.size:
            if behind.size * len(behind.layers) > tuning.homeward_nodes:
                break
            behind.advance()
        found = self._common(targets, targets if depth is None else behind.layers[depth])
        assert found is not None
        return found

    def _take(
        self, last: _Path, choices: list[_Choice], target: tuple[Hashable, States]
    ) -> tuple[_Path, frozenset[int]]:
        """The step to a target, and the constraints that it meets."""
        space, (place, state) = self._arena.space, target
        arc, _, met = next(
            c for c in choices if c.arc.target == place and c.targets & state == state
        )
        if arc.route is None:
            return Path([state], [], [place]), met
        way = self._replayer(arc.route).step(space.pick(last.states[-1]), space.pick(state))
        if way is None:
            raise Unconfirmed("internal error: a step of a loop is impossible in the model")
        met |= {index for index, one in enumerate(self._constraints) if one.agent in way[1].agents}
        return Path([last.states[-1], state], [Stretch(True, [way[1]])], [last.end, place]), met
