"""Says in which tables the steps of a packed state are to be looked up.

Each rule is led by one of its agents. That agent's *switch* gives, for its local state, its own
steps and the tables of the rules that it is ready for. Such a table gives the rule's steps for
what all its ports read and write:

    switch of Pilot: idle         -> no steps of its own; see the table of `claim`
    table of claim:  idle, next=1 -> add 0b0110

So most states cost a few look-ups. Where an agent's local states do not recur, as when it is the
only one, it has *narrow* switches instead: each reads one variable that guards test for constants,
and gives a table for each summand.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TypeAlias

from wms_symbolic.graphs import grouped
from wms_symbolic.network.guard_index import GuardIndex
from wms_symbolic.network.guard_keys import requirements
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Port, Rule, Summand
from wms_symbolic.network.programs.summand_programs import Program, Query
from wms_symbolic.symbolic.packed.lookups import StepTable, Table
from wms_symbolic.symbolic.packed.packed_joins import PackedJoins
from wms_symbolic.system.meter import Meter

_Entry: TypeAlias = tuple[Sequence[int], Sequence[StepTable]]
_Lead: TypeAlias = tuple[Summand, Rule]

_ENTRY_BYTES, _ELEMENT_BYTES = 170, 24  # in a table, and in a value


class StepTables:
    """All but the switches are made when a state first needs them."""

    def __init__(self, network: Network, joins: PackedJoins, meter: Meter) -> None:
        self._network = network
        self._packing = joins.programs.packing
        self._meter, self._tuning = meter, meter.tuning
        self.bytes = self._elements = 0
        self.next_look = self.reviewed = 0
        """The numbers of expanded states at which `look` is due, and at the last review."""
        self._joins, self._programs, self._tables = joins, joins.programs, joins.tables
        self.tables, self.judged = self._tables.all, self._joins.judged
        self._sizes: list[int] = []
        self._by_summand: dict[Query, dict[Summand, Program]] = {}
        self._steps: dict[Rule | _Lead | tuple[StepTable, ...], StepTable] = {}
        ports = {port: None for rule in joins.rules for port in rule.ports}
        readiness = {port: self._readiness(port) for port in ports}
        self._leads: dict[int, list[_Lead]] = {}
        for rule in joins.rules:
            port = min(rule.ports, key=readiness.__getitem__)
            self._leads.setdefault(port.agent, []).extend([(s, rule) for s in port.summands])
        is_alone = len(network.agents) == 1
        self._wide = {} if is_alone else {self._wide_switch(a): a for a in sorted(self._leads)}
        self.switches = [*self._wide] or [s for a in self._leads for s in self._narrow_switches(a)]

    def look(self, expanded: int) -> None:
        """Weigh what is held after so many states, and give up tables whose keys do not recur."""
        self.next_look = expanded * 9 // 8 + 1
        weights = {field: field.weight() for field in dict.fromkeys(self._packing.widened)}
        elements = sum(weights.values())
        # Making a new value takes most of the time where values are large.
        self._meter.work += max(0, elements - self._elements)
        self._programs.books.made(weights, elements - self._elements)
        self._elements = max(elements, self._elements)
        entries = sum([len(table.known) for table in self.tables])
        self.bytes = entries * _ENTRY_BYTES + elements * _ELEMENT_BYTES
        if expanded - self.reviewed >= max(self._tuning.review_states, self.reviewed // 2):
            self._review(expanded - self.reviewed)
            self.reviewed = expanded

    def _review(self, states: int) -> None:
        """Give up the tables that had no entry for too many of the states since the last review."""
        sizes = [len(table.known) for table in self.tables]
        most = self._tuning.useless_misses * states
        for table, size, before in zip(self.tables, sizes, self._sizes, strict=False):
            # A switch takes longer over a new entry than narrow ones do over a state.
            if table.keeps and size - before > (most / 3 if table in self._wide else most):
                if table in self._wide and table in self.switches:
                    others = [switch for switch in self.switches if switch is not table]
                    self.switches = others + self._narrow_switches(self._wide[table])
                table.keeps = False
                table.known.clear()
        self._sizes = sizes

    def _readiness(self, port: Port) -> tuple[float, bool]:
        """The port that is ready at the fewest points leads, and among those one that sends."""
        points = len(self._network.agents[port.agent].points)
        return len(port.points) / points, any(port.profile.sources)

    def _index(self, agent: int, leads: list[_Lead]) -> GuardIndex[_Lead]:
        entries = [(lead[0], lead) for lead in leads]
        return GuardIndex(self._network.agents[agent], self._network.evaluator, entries)

    def _wide_switch(self, agent: int) -> Table[_Entry]:
        fields, index = self._packing.fields[agent], self._index(agent, self._leads[agent])

        def choose(state: int) -> _Entry:
            local = tuple([field.values[state & field.mask] for field in fields])
            steps: list[int] = []
            shared: dict[frozenset[int], list[StepTable]] = {}
            for table, rule in {self._table(lead): lead[1] for lead in index.at(local)}.items():
                if len(rule.ports) == 1:
                    steps += self._tables.get(table, state)
                elif self._joins.is_open(rule, agent, state):
                    shared.setdefault(frozenset([p.agent for p in rule.ports]), []).append(table)
            return tuple(dict.fromkeys(steps)), tuple(map(self._merged, shared.values()))

        return self._tables.new(fields, choose, 4 * self._tuning.packed_run_price)

    def _narrow_switches(self, agent: int) -> list[Table[_Entry]]:
        network, leads = self._network, self._leads[agent]
        required = {s: requirements(s, network.agents[agent], network.evaluator) for s, _ in leads}
        tests = {test for each in required.values() for test in each.items() if test[0].position}
        cases = Counter(subject for subject, _ in tests)

        def selector(lead: _Lead) -> int:
            """The variable with the most cases, unless a look-up would rule out too little."""
            best = max(required[lead[0]], key=cases.__getitem__)
            return best.position if cases[best] > 2 else 0

        return [self._narrow_switch(agent, at, own) for at, own in grouped(leads, selector).items()]

    def _narrow_switch(self, agent: int, position: int, leads: list[_Lead]) -> Table[_Entry]:
        fields, index = self._packing.fields[agent], self._index(agent, leads)

        def choose(state: int) -> _Entry:
            local: dict[int, object] = defaultdict(type(None))  # which rules nothing out
            local.update({at: fields[at].values[state & fields[at].mask] for at in (0, position)})
            return (), tuple(dict.fromkeys(map(self._table, index.at(local))))

        price = 4 * self._tuning.packed_run_price
        return self._tables.new([fields[0], fields[position]], choose, price)

    def _table(self, lead: _Lead) -> StepTable:
        """A rule that has no data to match gets a table for each summand, which reads less."""
        summand, rule = lead
        table = self._steps.get(rule) or self._steps.get(lead)
        if table is None:
            first, *others = self._joins.stages(rule)
            if others or first.outputs or rule.apart or self._joins.is_labelled(rule):
                table = self._steps[rule] = self._joins.table(rule)
            else:
                query = first.query
                if query not in self._by_summand:
                    self._by_summand[query] = {p.summand: p for p in query.programs}
                run, fields, price = self._programs.of(
                    query, self._by_summand[query][summand], bare=True
                )
                table = self._steps[lead] = self._tables.new(fields, run, price)
                self._watch(table, summand)
        return table

    def _watch(self, table: StepTable, summand: Summand) -> None:
        """Note the summand's first step. After that the table is as fast as before."""
        run = table.compute

        def watched(state: int) -> Sequence[int]:
            if steps := run(state):
                self._joins.used.add(summand)
                table.compute = run
            return steps

        table.compute = watched

    def _merged(self, tables: list[StepTable]) -> StepTable:
        """One look-up then serves all rules with the same agents."""
        if len(tables) == 1:
            return tables[0]
        get = self._tables.get

        def gather(state: int) -> Sequence[int]:
            return tuple({step: None for table in tables for step in get(table, state)})

        if (key := tuple(tables)) not in self._steps:
            fields = [field for table in tables for field in table.fields]
            price = self._tuning.packed_run_price + len(tables)
            self._steps[key] = self._tables.new(fields, gather, price)
        return self._steps[key]
