"""The stages for ports of which none is sure to bound their common data alone.

With `sum x: Int . (x > n) -> s(x)` and `sum y: Int . (y < m) -> r(y)`, the receiver first lends
`m`. The sender then lists the values for which both guards hold.
"""

import math
from collections.abc import Sequence, Set

from wms_symbolic.data.solving.prospects import is_hopeless
from wms_symbolic.data.values.building import disjunction
from wms_symbolic.language.trees.terms import TRUE, Term, Variable
from wms_symbolic.language.trees.traversal import conjunction, conjuncts, free_variables, substitute
from wms_symbolic.network.parts import Summand
from wms_symbolic.network.programs.parties import Party, Stage, cheapest
from wms_symbolic.network.programs.summand_programs import Question, stand_in


def pooled(waiting: list[Party], known: set[int], best: Stage) -> list[Stage]:
    """The next stages, given the `best` of those in which a party finds all its data itself."""
    hopeful = [stage for party in waiting if not _is_hopeless(stage := party.final(known))]
    if best.query.cost < math.inf and len(hopeful) < 2:
        return [best]

    # One may bound some of its variables, alone or with its partners' guards.
    offer = cheapest(party.offer(known, [i]) for party in waiting for i in party.divide(known)[2])
    if offer.query.cost < best.query.cost:
        return [offer]
    loans = [_Loan(party, waiting, known) for party in waiting]
    for loan in loans:
        for position in loan.chosen:
            if (stages := loan.offer([position]))[-1].query.cost < best.query.cost:
                return stages

    # A search has most to go by with all the guards together.
    if stages := next(filter(None, (loan.in_private() for loan in loans)), []):
        return stages
    options = [loan.offer(loan.chosen) for loan in loans if loan.conditions]
    options += [[stage] for stage in (best, *hopeful)]
    return next((stages for stages in options if not _is_hopeless(stages[-1])), [best])


def _is_hopeless(stage: Stage) -> bool:
    return any(is_hopeless(program.plan) for program in stage.query.programs)


class _Loan:
    """The conditions that a party's partners put on its arguments.

    The partners first lend the variables that these mention, in columns below zero.
    """

    def __init__(self, party: Party, parties: list[Party], known: set[int]) -> None:
        self._party = party
        self._partners = [partner for partner in parties if partner is not party]
        self._known = known
        self._lending: dict[Party, Stage] = {}
        self._columns: dict[Variable, int] = {}
        self.chosen = party.divide(known)[2]
        self.conditions: list[Term] = []
        for partner in self._partners:
            conditions = self._conditions_of(partner)
            mentioned = {variable for term in conditions for variable in free_variables(term)}
            lent = sorted((v for v in mentioned if not v.name.startswith("@")), key=repr)
            renamed = {v: Variable(f"@{partner.port.agent}.{v.name}", v.sort) for v in lent}
            self.conditions += [substitute(condition, renamed) for condition in conditions]
            if lent:
                columns = [-1 - len(known) - len(self._columns) - i for i in range(len(lent))]
                self._columns.update(zip(renamed.values(), columns, strict=True))
                question = partner.offering(known, [])._replace(lent=tuple(lent))
                self._lending[partner] = partner.stage(question, lent=columns)

    def offer(self, positions: list[int]) -> list[Stage]:
        """The stages in which the party offers these arguments, as all guards bound them."""
        return self._stages(self._party.offering(self._known, positions))

    def in_private(self) -> list[Stage]:
        """The party's last stage, in which it tells nobody what its partners would only test.

        Such an argument need not be listed: it is enough that some value passes all the tests.
        """
        party = self._party
        private = {party.columns[position] for position in self.chosen} - party.told
        for partner in self._partners:
            private -= {c for at, c in partner.columns.items() if not self._only_tests(partner, at)}
        if not private:
            return []
        question = party.final(self._known).query.question
        outputs = tuple([at for at in question.outputs if party.columns[at] not in private])
        stages = self._stages(question._replace(outputs=outputs))
        if _is_hopeless(stages[-1]):
            return []
        for partner in self._partners:
            partner.columns = {at: c for at, c in partner.columns.items() if c not in private}
        for partner, lending in self._lending.items():
            partner.lent.update(zip(lending.outputs, lending.query.question.lent, strict=True))
        return stages

    def _stages(self, question: Question) -> list[Stage]:
        question = question._replace(borrowed=tuple(self.conditions), loans=tuple(self._columns))
        lent = [*self._party.lent] if question.final else []
        own = self._party.stage(question, [*self._columns.values()], lent)
        return [*self._lending.values(), own]

    def _names(self, partner: Party, summand: Summand) -> dict[Variable, Term]:
        """The partner's sum variables that are arguments of the party."""
        party, arguments = self._party, summand.arguments()
        own = {column: stand_in(at, party.profile) for at, column in party.columns.items()}
        return {
            argument: own[column]
            for position, column in partner.columns.items()
            if position in partner.profile.sources[position]
            and column in own
            and isinstance(argument := arguments[position], Variable)
        }

    def _conditions_of(self, partner: Party) -> list[Term]:
        """What all its summands ask of the party's arguments, and that one has the rest it asks."""
        summands = partner.port.summands
        live = _sure_to_be_live(summands)
        asked, cases = [], []
        for summand in summands:
            names = self._names(partner, summand)
            parts = [(part, free_variables(part)) for part in conjuncts(summand.guard)]
            parts = [(part, free) for part, free in parts if free <= live | names.keys()]
            cases.append([substitute(part, names) for part, _ in parts])
            asked.append([substitute(part, names) for part, free in parts if free & names.keys()])
        common = [part for part in asked[0] if all(part in others for others in asked)]
        if any(len(own) == len(common) for own in asked):
            return common
        rest = [conjunction([part for part in case if part not in common]) for case in cases]
        return common if TRUE in rest else [*common, disjunction(rest)]

    def _only_tests(self, partner: Party, position: int) -> bool:
        """Whether the partner's argument occurs in nothing but the conditions that it lends."""
        summand, *others = partner.port.summands
        names, arguments = self._names(partner, summand), summand.arguments()
        variable = arguments.pop(position)
        if others or variable not in names or any(position in tie for tie in partner.ties):
            return False
        unshared = set(summand.variables) - names.keys()
        elsewhere = [*arguments, *[term for _, term in summand.updates]]
        elsewhere += [part for part in conjuncts(summand.guard) if free_variables(part) & unshared]
        return not any(variable in free_variables(term) for term in elsewhere)


def _sure_to_be_live(summands: Sequence[Summand]) -> Set[Variable]:
    """The agent's variables that some guard mentions at each of the summands' control points."""
    read: dict[int, set[Variable]] = {}
    for summand in summands:
        own = free_variables(summand.guard).difference(summand.variables)
        read.setdefault(summand.source, set()).update(own)
    return set.intersection(*read.values())
