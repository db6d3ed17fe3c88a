"""Learns the steps of a rule by label, for formulas and for counting transitions.

Reachability needs neither labels nor the silent steps that may happen at the same time, the rule's
*companions*. So those are learnt only when they are asked for.
"""

from collections.abc import Mapping, Sequence

from wms_symbolic.data.values.representation import Value
from wms_symbolic.network.parts import Label, Rule, agents_of
from wms_symbolic.symbolic.encoding.relations import Part, Relation, gathered, merged
from wms_symbolic.symbolic.learning.joins import Join
from wms_symbolic.symbolic.search.exploration import Exploration


class Labelled:
    """A join that is first asked for is complete only after the learner catches up."""

    def __init__(self, run: Exploration) -> None:
        self._run = run
        self._joins: dict[tuple[Rule, bool, tuple[tuple[int, Value], ...]], Join] = {}
        self._silent: dict[tuple[tuple[Rule, ...], int | None], Part] = {}
        self._prepared: set[tuple[Rule, ...]] = set()
        self._version = run.version
        self.pending = False

    def join(self, rule: Rule, labelled: bool, fixed: Mapping[int, Value] = {}) -> Join:
        rule = rule.escort[0] if rule.escort else rule
        labelled = labelled and bool(rule.actions)
        key = rule, labelled, tuple(fixed.items())
        join = self._joins.get(key)
        if join is None:
            join = None if labelled else self._run.joins.get(rule)
            if join is None:
                join = self._run.learner.join(rule, labelled, fixed)
                self.pending = True
            self._joins[key] = join
            for group in rule.companions:
                if group not in self._prepared:
                    self._prepared.add(group)
                    for silent in group:
                        self.join(silent, False)
        return join

    def accompanied(self, rule: Rule, relation: Relation) -> Relation:
        """The steps of a rule, each with or without the steps of its companions."""
        relation = self._with_companions(rule, relation, rule.escort[1] if rule.escort else None)
        if not any(other.actions for group in rule.companions for other in group):
            return relation
        # There are many such rules, and each involves most agents. Alike, they become one part.
        writes = frozenset(self._run.encoding.slots)
        return gathered(Part(part.over(writes), writes) for part in relation)

    def _with_companions(self, rule: Rule, relation: Relation, agent: int | None) -> Relation:
        """If there is an `agent`, it takes part."""
        if any(port.agent == agent for port in rule.ports):
            agent = None
        for group in rule.companions:
            is_needed = agent is not None and agent in agents_of(group)
            silent = self._beside(group, agent if is_needed else None)
            relation = gathered(part.beside(silent) for part in relation)
        return relation

    def _beside(self, group: tuple[Rule, ...], agent: int | None) -> Part:
        """The group's steps with this agent. Without one, all of them or staying."""
        if self._version != self._run.version:
            self._silent, self._version = {}, self._run.version
        if (group, agent) not in self._silent:
            engine = self._run.engine
            parts = [Part(engine.true if agent is None else engine.false, frozenset())]
            for rule in group:
                if agent is None or agent in rule.agents:
                    own = self.join(rule, False).relations.get((), ())
                    parts += self._with_companions(rule, own, agent)
            self._silent[group, agent] = merged(parts)
        return self._silent[group, agent]


def columns_for(rule: Rule, label: Label) -> dict[int, Value] | None:
    """The values that a label gives to a rule's columns, if it leaves no doubt about them."""
    arguments: dict[object, Sequence[Value]] = dict(label)
    signatures = {signature for signature, _ in rule.actions}
    if arguments.keys() != signatures or not len(arguments) == len(label) == len(rule.actions):
        return None
    return {
        column: value
        for signature, columns in rule.actions
        for column, value in zip(columns, arguments[signature], strict=True)
    }
