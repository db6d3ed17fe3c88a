"""Follows a log on sets of states. A *belief* has all states that the model may be in so far.

    P = a . b . P + a . c . P,  observing a and c:      {P}  a  {b . P, c . P, P}  c  {P}

It learns only the steps of those states. A long log meets the same beliefs again and again, so
what an event makes of one is remembered, and so is each piece of the run that is then retraced.
"""

from collections.abc import Sequence

from wms_symbolic.explicit.following import Replay
from wms_symbolic.explicit.sights import Event, Sight
from wms_symbolic.explicit.stepper import Move
from wms_symbolic.network.parts import Label, Rule, Step
from wms_symbolic.records import entity
from wms_symbolic.system.monitor import Overdue
from wms_symbolic.system.paths.routes import Arcs, Path
from wms_symbolic.system.paths.shortest_paths import shortest
from wms_symbolic.system.tracing import Retracer
from wms_symbolic.system.transition_system import Restart, States, Steps, TransitionSystem


@entity
class _Route:
    """The steps of one event. Unseen steps have the empty one."""

    sight: Sight
    event: Event
    steps: Steps
    rules: Sequence[Rule]
    exact = False

    def admits(self, label: Label) -> bool:
        return bool(self.sight.event(label) == self.event)


class Beliefs:
    """`follow` may be cut short by Overdue, and then mostly goes on where it was."""

    def __init__(self, space: TransitionSystem, sight: Sight, labels: Sequence[Label]) -> None:
        self._space, self._sight, self._labels = space, sight, labels
        self._first_work = space.monitor.meter.total
        self._start()

    def _start(self) -> None:
        space = self._space
        self._sets: list[States] = []
        self._numbers: dict[States, int] = {}
        self._after: dict[tuple[int, Event], int] = {}
        self._passed: list[int] = []
        """The number of the belief before the first event, and after each."""
        self._learnt = space.reached if space.complete else space.empty
        self._closing: States | None = space.initial
        self._known: dict[Event | None, tuple[list[Steps], _Route]] = {}
        """Each with its parts. If learning leaves those alone, the route keeps what it has made."""
        self._routes: dict[Event | None, _Route] = {}
        self._tables: dict[Rule, dict[Event, list[Steps]]] = {}
        self._pieces: dict[tuple[int, Event, States], tuple[States, Sequence[Step]]] = {}
        self._retracer = Retracer(space)
        self.largest = 0
        """The room that the largest set has taken."""

    @property
    def fitted(self) -> int:
        return max(len(self._passed) - 1, 0)

    @property
    def done(self) -> int:
        """A measure of its progress, forwards and then backwards."""
        return len(self._passed) + len(self._pieces)

    def follow(self) -> Replay:
        while True:
            try:
                self._forwards()
                break
            except Restart:
                self._start()
        fitted = self.fitted
        if fitted == len(self._labels):
            return Replay(self._run(), fitted)
        return Replay(self._run(), fitted, self._labels[fitted], self._possible())

    def _forwards(self) -> None:
        space, passed = self._space, self._passed
        if not passed:
            passed.append(self._closed())
        while self.fitted < len(self._labels):
            space.monitor.check()
            label = self._labels[self.fitted]
            key = passed[-1], self._sight.event(label)
            if key not in self._after:
                if self._closing is None:
                    entered = self._entered(passed[-1], label)
                    if entered == space.empty:
                        return
                    self._closing = entered
                self._after[key] = self._closed()
            passed.append(self._after[key])

    def _entered(self, belief: int, label: Label) -> States:
        return self._route(label).steps.post(self._sets[belief])

    def _closed(self) -> int:
        """The number of the belief that has all that `_closing` reaches by unseen steps."""
        space, states = self._space, self._closing
        assert states is not None
        while True:
            states = self._route(None).steps.forward(states, space.universe)
            if states in self._numbers:
                break
            self.largest = max(self.largest, space.size(states))
            if (new := space.minus(states, self._learnt)) == space.empty:
                self._numbers[states] = len(self._sets)
                self._sets.append(states)
                break
            states = self._closing = states & self._learn(new)
        self._closing = None
        return self._numbers[states]

    def _learn(self, states: States) -> States:
        """To cut this short voids all sets, so it may take as much work as all before it."""
        space, meter = self._space, self._space.monitor.meter
        grace = max(meter.total - self._first_work, meter.tuning.first_turn)
        try:
            with space.monitor.allowing(meter.deadline - meter.total + grace):
                kept = space.learn(states)
        except Overdue:
            self._start()
            raise
        self._learnt = (self._learnt | states) & kept
        if kept != space.universe:
            self._sets = [belief & kept for belief in self._sets]
            self._numbers = {belief: number for number, belief in enumerate(self._sets)}
        self._routes, self._tables = {}, {}
        return kept

    def _route(self, label: Label | None) -> _Route:
        """That of the unseen steps for None. It is right until more is learnt."""
        sight = self._sight
        key = None if label is None else sight.event(label)
        if key not in self._routes:
            if label is None:
                rules, event = sight.unseen, sight.event(())
                parts = [self._space.steps(rule) for rule in rules]
            else:
                rules, event = sight.rules(label), sight.event(label)
                parts = [steps for rule in rules for steps in self._table(rule).get(event, ())]
            if key not in self._known or self._known[key][0] != parts:
                self._known[key] = parts, _Route(sight, event, self._space.join(parts), rules)
            self._routes[key] = self._known[key][1]
        return self._routes[key]

    def _table(self, rule: Rule) -> dict[Event, list[Steps]]:
        if rule not in self._tables:
            table: dict[Event, list[Steps]] = {}
            for label, steps in self._space.labelled(rule).items():
                table.setdefault(self._sight.event(label), []).append(steps)
            self._tables[rule] = table
        return self._tables[rule]

    def _possible(self) -> list[Label]:
        space, sight, belief = self._space, self._sight, self._sets[self._passed[-1]]
        found = (
            sight.shown(label)
            for rule in sight.seen
            for label, steps in space.labelled(rule).items()
            if steps.enabled(belief) != space.empty
        )
        return sorted(dict.fromkeys(found), key=sight.event)

    def _run(self) -> list[Move]:
        """One that ends with the last event that fits. It is found from there backwards."""
        space, passed, labels = self._space, self._passed, self._labels[: self.fitted]
        if not labels:
            return []
        state, pieces = space.one(self._entered(passed[-2], labels[-1])), []
        for belief, label in zip(passed[-2::-1], labels[::-1], strict=True):
            space.monitor.check()
            key = belief, self._sight.event(label), state
            if key not in self._pieces:
                self._pieces[key] = self._piece(belief, label, state)
            state, steps = self._pieces[key]
            pieces.append(steps)
        pieces.append(self._retracer.steps(self._unseen_path(space.initial, passed[0], state)))
        return [Move.of(step) for steps in reversed(pieces) for step in steps]

    def _piece(self, belief: int, label: Label, end: States) -> tuple[States, Sequence[Step]]:
        """A state of the belief, and its way to `end` by this event and then unseen steps."""
        route = self._route(label)
        after = self._after[belief, route.event]
        path = self._unseen_path(self._entered(belief, label), after, end)
        start = self._space.one(route.steps.pre(path.states[0], self._sets[belief]))
        whole = Path([start, *path.states], [route, *path.routes], [None, *path.places])
        return start, self._retracer.steps(whole)

    def _unseen_path(self, start: States, belief: int, end: States) -> Path[None]:
        if start & end == end:
            return Path([end], [], [None])
        arcs: Arcs[None] = {None: [(self._route(None), None)]}
        within = {None: self._sets[belief]}
        path = shortest(self._space, arcs, within, {None: start}, {None: end}, exists=True)
        assert path is not None
        return path
