"""Matches what the agents of a rule can do, by the values of their actions' arguments.

    the sender can    s(1) in x=1, s(2) in x=2
    the receiver can  r(2) in y=0
    their join        c(2) in x=2 & y=0

Each port is learnt on its own, into *tables*. A join walks the stages of its rule, and waits at
each table for entries that fit the columns it knows, so each combination is matched once. The
BDDs of such a combination are conjoined; the agents' states are never enumerated together.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, reduce
from itertools import product
from operator import and_
from typing import NamedTuple, TypeAlias

from wms_symbolic.data.values.representation import Value
from wms_symbolic.graphs import grouped
from wms_symbolic.network.labels import label
from wms_symbolic.network.parts import Label, Rule
from wms_symbolic.network.programs.parties import Stage
from wms_symbolic.network.programs.summand_programs import Query
from wms_symbolic.symbolic.bdd.engine import Bdd, Engine, union
from wms_symbolic.symbolic.encoding.relations import Part, Relation, Writes, gathered, merged
from wms_symbolic.symbolic.encoding.slots import Block, Owner

Values: TypeAlias = tuple[Value, ...]
Pins: TypeAlias = tuple[tuple[int, Value], ...]
"""Positions among a query's outputs, each with the only value that is of interest there."""


class Entry:
    """The local steps of a port that give these outputs, per lesson that found some."""

    def __init__(self, outputs: Values) -> None:
        self.outputs = outputs
        self.parts: dict[tuple[object, Writes], Part] = {}
        self.matches: list[Match] = []
        self._pieces: list[Part] | None = None
        self._domain: Bdd | None = None

    @property
    def pieces(self) -> list[Part]:
        """The parts, merged as far as they write the same elements of tables."""
        if self._pieces is None:
            alike = grouped(self.parts.values(), lambda part: _elements(part.writes))
            self._pieces = [merged(parts) for parts in alike.values()]
        return self._pieces

    def domain(self, engine: Engine) -> Bdd:
        """The local states that have such a step."""
        if self._domain is None:
            self._domain = union(engine.false, (piece.domain(engine) for piece in self.pieces))
        return self._domain

    def add(self, lesson: object, part: Part) -> None:
        key = lesson, part.writes
        self.parts[key] = merged([self.parts[key], part]) if key in self.parts else part
        self.touch(False)

    def touch(self, recoded: bool) -> None:
        """Tell the joins that the parts have grown, or that they are in a new encoding."""
        self._pieces = self._domain = None
        for match in self.matches:
            match.join.touch(match, recoded)


def _elements(writes: Writes) -> frozenset[Block]:
    return frozenset([slot.block for slot in writes if slot.block[2]])


class Match:
    """Entries that agree on their data, one per port."""

    def __init__(self, join: "Join", label: Label, entries: Sequence[Entry]) -> None:
        self.join = join
        self.label = label
        self.entries = entries

    def parts(self) -> Sequence[Part]:
        if len(self.entries) == 1:
            return list(self.entries[0].parts.values())
        return [reduce(Part.beside, each) for each in product(*[e.pieces for e in self.entries])]


class Waiter(NamedTuple):
    """A join that has passed its first stages, with an entry of each."""

    join: "Join"
    columns: Mapping[int, Value]
    entries: tuple[Entry, ...]

    def condition(self, engine: Engine) -> Bdd:
        """The states in which the join gets so far."""
        return reduce(and_, (entry.domain(engine) for entry in self.entries), engine.true)


class Table:
    """What a query gives for one tuple of inputs."""

    def __init__(self, query: Query, inputs: Values, pins: Pins) -> None:
        self.query = query
        self.inputs = inputs
        self.pins = pins
        self.entries: dict[Values, Entry] = {}
        self.waiters: list[Waiter] = []
        self.is_for_labels = True
        """Whether only joins with labels wait for it."""
        self._indexes: dict[tuple[int, ...], dict[Values, tuple[list[Entry], list[Waiter]]]] = {}

    def add(self, lesson: object, outputs: Values, part: Part) -> Entry:
        entry = self.entries.get(outputs)
        if entry is not None:
            entry.add(lesson, part)
            return entry
        entry = self.entries[outputs] = Entry(outputs)
        entry.add(lesson, part)
        woken = [waiter for known in self._indexes for waiter in self._file(known, entry)]
        for waiter in woken:
            waiter.join.resume(waiter, entry)
        return entry

    def wait(self, waiter: Waiter, known: tuple[int, ...], values: Values) -> None:
        """Resume the waiter with each entry, now or later, that has `values` at `known`."""
        self.waiters.append(waiter)
        self.is_for_labels &= waiter.join.labelled
        waiter.join.tables.add(self)
        if known not in self._indexes:
            self._indexes[known] = {}
            for entry in self.entries.values():
                self._file(known, entry)
        entries, waiters = self._indexes[known].setdefault(values, ([], []))
        waiters.append(waiter)
        for entry in entries:
            waiter.join.resume(waiter, entry)

    def _file(self, known: tuple[int, ...], entry: Entry) -> list[Waiter]:
        values = tuple([entry.outputs[position] for position in known])
        entries, waiters = self._indexes[known].setdefault(values, ([], []))
        entries.append(entry)
        return waiters


class _News:
    """What has happened to a join's matches since one reader last looked."""

    def __init__(self) -> None:
        self.touched: dict[Match, None] = {}
        self.is_recoded = False

    def take(self, matches: Sequence[Match]) -> tuple[Iterable[Match], bool]:
        news = matches if self.is_recoded else self.touched, self.is_recoded
        self.touched, self.is_recoded = {}, False
        return news


class Join:
    """The steps of a rule, by label; if the labels are not asked for, all are under `()`."""

    def __init__(
        self,
        rule: Rule,
        stages: Sequence[Stage],
        labelled: bool,
        fixed: Mapping[int, Value],
        table: Callable[[Query, Values, Pins], Table],
        changed: dict["Join", None],
    ) -> None:
        """Only steps with the `fixed` columns count. A join enters `changed` when its steps do."""
        self.rule = rule
        self.stages = stages
        self.agents = frozenset([port.agent for port in rule.ports])
        self.labelled = labelled
        self._fixed = fixed
        self._table = table
        self._changed = changed
        self.tables: set[Table] = set()
        """Those at which it waits."""
        self._matches: list[Match] = []
        self._for_relations, self._for_search = _News(), _News()
        self._relations: dict[Label, Relation] = {}
        self._advance(Waiter(self, fixed, ()))

    @cached_property
    def reads(self) -> frozenset[Owner]:
        return frozenset(
            (stage.port.agent, 1 + variable)
            for stage in self.stages
            for program in stage.query.programs
            for variable in (-1, *program.reads)
        )

    @property
    def relations(self) -> Mapping[Label, Relation]:
        matches, are_all = self._for_relations.take(self._matches)
        if are_all:
            self._relations = {}
        new: dict[Label, list[Part]] = {}
        for match in matches:
            new.setdefault(match.label, []).extend(match.parts())
        for key, parts in new.items():
            self._relations[key] = gathered([*self._relations.get(key, ()), *parts])
        return self._relations

    def take_news(self) -> tuple[Iterable[Match], bool]:
        """The matches that changed since the last call, and whether those are all, recoded."""
        return self._for_search.take(self._matches)

    def touch(self, match: Match, recoded: bool) -> None:
        self._changed[self] = None
        for news in (self._for_relations, self._for_search):
            news.touched[match] = None
            news.is_recoded |= recoded

    def resume(self, waiter: Waiter, entry: Entry) -> None:
        columns = dict(waiter.columns)
        stage = self.stages[len(waiter.entries)]
        for column, value in zip(stage.outputs, entry.outputs, strict=True):
            if columns.setdefault(column, value) != value:
                return
        self._advance(Waiter(self, columns, (*waiter.entries, entry)))

    def _advance(self, waiter: Waiter) -> None:
        columns, fixed = waiter.columns, self._fixed
        if len(waiter.entries) == len(self.stages):
            self._complete(waiter)
            return
        stage = self.stages[len(waiter.entries)]
        inputs = tuple([columns[column] for column in stage.inputs])
        pins = tuple([(i, fixed[c]) for i, c in enumerate(stage.outputs) if c in fixed])
        known = tuple([i for i, column in enumerate(stage.outputs) if column in columns])
        values = tuple([columns[stage.outputs[position]] for position in known])
        self._table(stage.query, inputs, pins).wait(waiter, known, values)

    def _complete(self, waiter: Waiter) -> None:
        value = waiter.columns.__getitem__
        for group in self.rule.apart:
            if len({tuple(map(value, columns)) for columns in group}) == 1:
                return
        actions = self.rule.actions if self.labelled else ()
        key = label([(name, tuple(map(value, columns))) for name, columns in actions])
        entries = [e for e, s in zip(waiter.entries, self.stages, strict=True) if s.query.final]
        match = Match(self, key, entries)
        self._matches.append(match)
        for entry in entries:
            entry.matches.append(match)
        self.touch(match, False)
