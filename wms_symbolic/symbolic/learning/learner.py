"""Keeps the transition relations right on the states that have been reached so far.

Given new states, it projects them on each agent, has that agent's lessons learn the local states
that are new, and so extends the joins. No variable's values need be known in advance.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from math import inf
from operator import and_

from wms_symbolic.data.values.representation import Value
from wms_symbolic.network.parts import Rule, State
from wms_symbolic.network.programs.summand_programs import Query
from wms_symbolic.symbolic.bdd.engine import Bdd, union
from wms_symbolic.symbolic.encoding.layout import Encoding, Growth
from wms_symbolic.symbolic.encoding.slots import Owner
from wms_symbolic.symbolic.learning.cell_advice import Splitter
from wms_symbolic.symbolic.learning.faults import raise_if_needed
from wms_symbolic.symbolic.learning.halving import Halving
from wms_symbolic.symbolic.learning.joins import Join, Pins, Table, Values
from wms_symbolic.symbolic.learning.lessons import Lesson, Projections, View
from wms_symbolic.symbolic.learning.methods import Methods
from wms_symbolic.symbolic.learning.on_demand import demands
from wms_symbolic.system.monitor import Monitor, Overdue


class Paused(Exception):
    """The learner's deadline has passed. The next `learn` goes on where it stopped."""


class Learner:
    """Keeps every join that was asked for complete on the states `learnt`."""

    def __init__(self, encoding: Encoding, monitor: Monitor) -> None:
        self.encoding = encoding
        self.learnt = encoding.engine.false
        self.changed: dict[Join, None] = {}
        """The joins whose steps changed since this was last emptied."""
        self.may_split = True
        self.splittable = frozenset(encoding.order)
        """The variables for which Split is raised, if it may be, even if they do not count."""
        self.is_sparse = False
        """The states will be few for their values, so most pairs of input and row never occur."""
        self.patience = 0
        """The work that it spends on whole values, before it may raise Split."""
        self._spent = 0
        self.foresees = False
        """The next `learn` also takes the local states that are likely to come."""
        self.deadline = inf
        """The work on the meter at which it pauses."""
        self._unchecked = encoding.engine.false
        """The states that no `learn` has finished yet."""
        self._monitor = monitor
        self._meter = monitor.meter
        self.splitter = Splitter(encoding, self._meter)
        self.rounds = 0
        self._methods = Methods(encoding, monitor, self._settle)
        agents = encoding.network.agents
        self._seen = [encoding.engine.false] * len(agents)
        self._views: list[dict[Sequence[int], View]] = [{} for _ in agents]
        self._projections: list[Projections] = [{} for _ in agents]
        varied = [agent for agent, place in encoding.order if place == 1]
        self._local_states = Halving(encoding, lambda: encoding.slots, varied, encoding.slots_of)
        self._halvings: dict[int, Halving[View]] = {}
        self._touching: dict[Owner, list[Lesson]] = {}
        self._on_demand: dict[Lesson, None] = {}
        self._tables: dict[tuple[Query, Values, Pins], Table] = {}
        self._tables_of: dict[int, list[Table]] = {}
        self._queue: deque[Lesson] = deque()
        self._postponed: list[Lesson] = []
        self._shelved: dict[Table, list[Lesson]] = {}
        """Lessons for labels whose task was cut short. Other tasks need not wait for them."""
        self.faulty: dict[Lesson, None] = {}
        self._masks = [encoding.engine.true]

    @property
    def mask(self) -> Bdd:
        """The bits that the last `learn` added are 0."""
        while len(masks := self._masks) > 1:  # in pairs, since one by one takes quadratic time
            self._masks = [*map(and_, masks[::2], masks[1::2]), *masks[len(masks) // 2 * 2 :]]
        return masks[0]

    @property
    def tables(self) -> Iterable[Table]:
        return self._tables.values()

    def join(self, rule: Rule, labelled: bool, fixed: Mapping[int, Value]) -> Join:
        """It is complete after the next `learn` or `catch_up`."""
        stages = self.encoding.network.stages(rule, labelled)
        return Join(rule, stages, labelled, fixed, self._table, self.changed)

    def learn(self, states: Bdd, ahead: Sequence[State] = ()) -> None:
        """Complete the joins on reachable states, and on some `ahead` that may have new values.

        Raises Fault if a state needs a value that does not exist, and Split if a variable had
        better be in cells.
        """
        engine = self.encoding.engine
        self._masks = [engine.true]
        if ahead:
            for state in ahead:
                self.encoding.number(state)
            self._settle()
            self.learnt &= self.mask
            self._unchecked &= self.mask
            states = states & self.mask | union(engine.false, map(self.encoding.singleton, ahead))
        self._unshelve([*self._shelved])
        postponed, self._postponed = self._postponed, []
        for lesson in postponed:
            if lesson not in self._on_demand:
                self._start(lesson)
        if self.admit(states):
            self.rounds += 1 + len(ahead)
        try:
            self._complete(self._unchecked)
            if self.foresees:
                self._foresee()
        finally:
            self.learnt &= self.mask
            self._unchecked &= self.mask
        self.raise_faults(self._unchecked)
        self._unchecked = engine.false

    def admit(self, states: Bdd) -> bool:
        """Queue the work for these states, and tell whether any of them is new."""
        fresh = states & ~self.learnt
        if fresh == self.encoding.engine.false:
            return False
        self.learnt |= fresh
        self._unchecked |= fresh
        for agent, local in self._local_states.of(fresh):
            self._meet(agent, local)
        return True

    def reordered(self) -> None:
        for views, projections in zip(self._views, self._projections, strict=True):
            projections.clear()
            for view in views.values():
                view.recode()

    def catch_up(self) -> None:
        """Complete new joins on the states that are learnt, and leave the encoding as it is.

        All successors of those states are encoded already. So a step that needs a new value has
        no partner yet, and can wait for the next `learn`.
        """
        self.encoding.frozen = True
        try:
            self._complete(self.learnt)
        except Overdue:
            self._shelve()
            raise
        finally:
            self.encoding.frozen = False

    def take_up(self, join: Join) -> bool:
        """Queue what was shelved for this join, and tell whether there was anything."""
        return self._unshelve([table for table in self._shelved if table in join.tables])

    def _shelve(self) -> None:
        queue, self._queue = self._queue, deque()
        for lesson in queue:
            if lesson.table.is_for_labels:
                self._shelved.setdefault(lesson.table, []).append(lesson)
            else:
                self._queue.append(lesson)

    def _unshelve(self, tables: list[Table]) -> bool:
        for table in tables:
            self._queue += self._shelved.pop(table)
        return bool(tables)

    def raise_faults(self, states: Bdd) -> None:
        """Raise Fault if one of these learnt states needs a value that does not exist."""
        for lesson in self.faulty:
            raise_if_needed(lesson, states, self._monitor)

    def _foresee(self) -> None:
        from wms_symbolic.symbolic.learning.foresight import foresee, known_rows, share_values

        def learn(agent: int, local: Bdd) -> Iterator[int]:
            changed.update(self.changed)
            self.changed.clear()
            self._meet(agent, local)
            self._work()
            return (other for join in self.changed for other in join.agents)

        changed: dict[Join, None] = {}
        may_split, self.may_split, self.foresees = self.may_split, False, False
        try:
            for agent, places in enumerate(self.encoding.places):
                if len(places) >= self._meter.tuning.many_places:
                    share_values(self.encoding, self._meter, agent)
                    self._settle()
                    self._offer(known_rows(self._views[agent].values(), self._meter))
                    self._work()
            foresee(self.encoding, self._meter, self._seen, self._tables_of, learn)
        finally:
            self.may_split = may_split
            self.changed.update(changed)

    def _complete(self, states: Bdd) -> None:
        self._work()
        asked: dict[Lesson, Bdd] = {}
        while self._on_demand:
            # Outside `learn`, the mask holds in all states anyway.
            for lesson, todo in demands(self.encoding, self._on_demand, states & self.mask):
                if lesson.table in self._shelved:
                    continue
                before = asked.get(lesson, self.encoding.engine.false)
                asked[lesson] = before | todo
                self._assign(lesson, todo & ~before)
            if not self._queue:
                return
            self._work()

    def _work(self) -> None:
        empty, tuning = self.encoding.engine.false, self._meter.tuning
        while self._queue:
            lesson = self._queue[0]
            view = lesson.view
            most = tuning.demand_rows // (tuning.sparseness if self.is_sparse else 1)
            is_wasteful = lesson.table.inputs and view.rows_with_inputs >= most
            if is_wasteful and lesson not in self._on_demand:
                if not any(other.view is view for other in self._on_demand):
                    self._meter.decide(
                        f"learn {lesson} only for the inputs that occur: it has "
                        f"{len(view.lessons):,} inputs and {view.rows_with_inputs:,} rows"
                    )
                self._on_demand[lesson] = None
                lesson.todo = empty
            while lesson.todo != empty:
                self._monitor.check()
                if self._meter.work >= self.deadline:
                    raise Paused
                for place in view.places if self.may_split and self._spent >= self.patience else ():
                    is_early = place.root.slot.owner in self.splittable
                    self.splitter.consider(place, self._seen[view.agent], self.rounds, is_early)
                start = self._meter.work
                self._methods.advance(lesson, self._seen)
                self._spent += self._meter.work - start
            self._queue.popleft()
            if lesson.faults != empty:
                self.faulty[lesson] = None
            if self.encoding.frozen:
                self._postponed.append(lesson)
            self._ran(lesson)

    def _ran(self, lesson: Lesson) -> None:
        view = lesson.view
        view.waiting -= 1
        view.runs += 1
        if not view.waiting and view.runs * self._meter.tuning.lessons_per_row >= len(view.lessons):
            view.runs = 0
            view.missing &= union(self.encoding.engine.false, (one.missing for one in view.lessons))

    def _meet(self, agent: int, local: Bdd) -> None:
        empty = self.encoding.engine.false
        local &= ~self._seen[agent]
        if local == empty:
            return
        self._seen[agent] |= local
        self._offer(self._wanted(agent, local))

    def _offer(self, rows: Iterable[tuple[View, Bdd]]) -> None:
        for view, wanted in rows:
            if wanted != self.encoding.engine.false:
                view.missing &= ~wanted
                for lesson in view.candidates(wanted, self._meter.tuning.lessons_per_row):
                    if lesson not in self._on_demand:
                        self._assign(lesson, wanted & lesson.missing)

    def _wanted(self, agent: int, local: Bdd) -> Iterator[tuple[View, Bdd]]:
        """The missing rows of each view. Very many narrow views share the work of projecting."""
        views, encoding = self._views[agent].values(), self.encoding
        widths = sum([1 + len(view.places) for view in views])
        if len(views) * len(encoding.places[agent]) <= self._meter.tuning.narrow_views * widths:
            return ((view, view.project(local, view.missing)) for view in views)
        if agent not in self._halvings or len(self._halvings[agent].parts) < len(views):
            parts = sorted(views, key=lambda view: view.slots[-1].position)
            whole = partial(encoding.slots_of, agent)
            self._halvings[agent] = Halving(encoding, whole, parts, lambda view: view.slots)
        return ((view, rows & view.missing) for view, rows in self._halvings[agent].of(local))

    def _assign(self, lesson: Lesson, todo: Bdd) -> None:
        todo = lesson.possible(todo)
        if todo != self.encoding.engine.false:
            lesson.todo |= todo
            lesson.view.waiting += 1
            self._queue.append(lesson)

    def _table(self, query: Query, inputs: Values, pins: Pins) -> Table:
        agent = query.port.agent
        if pins and not any(place.root.shape for place in self.encoding.places[agent]):
            pins = ()  # one table of all outputs is cheap, and serves every label
        table = self._tables.get((query, inputs, pins))
        if table is None:
            table = self._tables[query, inputs, pins] = Table(query, inputs, pins)
            self._tables_of.setdefault(agent, []).append(table)
            for program in query.programs:
                view = self._views[agent].get(program.reads)
                if view is None:
                    view = View(self.encoding, agent, program.reads, self._projections[agent])
                    self._views[agent][program.reads] = view
                lesson = Lesson(view, program, table)
                view.lessons.append(lesson)
                view.missing |= lesson.missing
                for place in lesson.touched:
                    self._touching.setdefault(place.root.slot.owner, []).append(lesson)
                self._start(lesson)
        elif table in self._shelved:
            self._unshelve([table])
        return table

    def _start(self, lesson: Lesson) -> None:
        """A lesson that reads no variable has one row, and does not wait for it to be reached."""
        view = lesson.view
        if not view.places:
            self._assign(lesson, lesson.missing)
        elif self._seen[view.agent] != self.encoding.engine.false:
            self._assign(lesson, view.project(self._seen[view.agent], lesson.missing))

    def _settle(self) -> Sequence[Growth]:
        growths = self.encoding.settle()
        for growth in growths:
            agent = growth.owner[0]
            self._masks.append(growth.mask)
            self._seen[agent] &= growth.mask
            self._projections[agent].clear()
            for lesson in self._touching.get(growth.owner, ()):
                lesson.view.recode()
                lesson.recode(growth)
                lesson.view.missing |= lesson.missing
        return growths
