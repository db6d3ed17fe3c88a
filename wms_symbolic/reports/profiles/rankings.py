"""Adds up figures by source position, and ranks them: 800 philosophers make one line.

All this reads only what a search keeps at hand, so another thread may do it at any time.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from wms_symbolic.errors import Position
from wms_symbolic.graphs import grouped
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Rule, Summand
from wms_symbolic.system.census import MANY_VALUES, Figures
from wms_symbolic.system.ledger import Images, Ledger
from wms_symbolic.system.meter import Meter


class VariableCost(NamedTuple):
    """A declared variable in all agents that have it, or the control point of a process.

    `name` and `values` are those of the instance with the most values, and `nodes` is a sum.
    `work` is what a listing took to make its values, which is much only if they are large.
    `states_without` and `nodes_without` are what is left of the states found if it is ignored.
    """

    name: str
    at: Position
    places: tuple[tuple[int, int], ...]
    values: int
    growing: bool | None
    nodes: int | None
    work: int
    states_without: int | None = None
    nodes_without: int | None = None

    @property
    def is_point(self) -> bool:
        return self.places[0][1] == 0

    @property
    def keeps_growing(self) -> bool:
        return bool(self.growing) and self.values >= MANY_VALUES


class SummandCost(NamedTuple):
    """The work on one summand of the text, in all `agents` that have it.

    `rows` went into running it on single states, `guarded` into evaluating it for many at once,
    and `data` into its sums, quantifiers and recursive maps.
    """

    at: Position
    agents: int
    rows: int
    guarded: int
    data: int

    @property
    def work(self) -> int:
        return self.rows + self.guarded + self.data


class RuleCost(NamedTuple):
    """The work on images under so many `rules`, which have the same actions and summands."""

    actions: str
    summands: tuple[Position, ...]
    rules: int
    work: int


class Work(NamedTuple):
    """All counted work, by its kind. The first three are those of `SummandCost`.

    `listing` looks steps up and stores states, `values` makes large new values for it, `rounds`
    finds the local states that are new to learning, and `ordering` improves the variable order.
    """

    rows: int
    guarded: int
    data: int
    images: int
    listing: int
    values: int
    rounds: int
    ordering: int
    other: int


class Costs(NamedTuple):
    """Each list has the costliest first."""

    work: Work
    variables: tuple[VariableCost, ...]
    summands: tuple[SummandCost, ...]
    rules: tuple[RuleCost, ...]

    def share(self, work: int) -> float:
        return work / max(sum(self.work), 1)


def ranked_variables(
    network: Network,
    meter: Meter,
    values: Figures,
    nodes: Figures,
    grows: Callable[[tuple[int, int]], bool | None],
) -> tuple[VariableCost, ...]:
    """First one whose values took most work, then those that keep growing; else by their values."""

    def declared(place: tuple[int, int]) -> tuple[int, bool]:
        return position(place).offset, place[1] == 0

    def position(place: tuple[int, int]) -> Position:
        agent = network.agents[place[0]]
        return agent.variables[place[1] - 1].at if place[1] else agent.points[0].at

    def rank(cost: VariableCost) -> tuple[bool, bool, bool, int, int]:
        """Control points are as many as the text has, so they are not to blame for their values."""
        is_light = 2 * cost.work <= meter.work
        return cost.is_point, is_light, not cost.keeps_growing, -cost.values, -(cost.nodes or 0)

    found, making = [], dict(meter.ledger.making)
    for places in grouped(sorted({*values, *nodes}), declared).values():
        index, variable = most = max(places, key=lambda place: values.get(place, 0))
        agent, count = network.agents[index], values.get(most, 0)
        name = f"{agent.name}.{agent.names[variable - 1]}" if variable else agent.name
        own = sum([nodes.get(place, 0) for place in places]) if nodes else None
        if variable or len(agent.points) > 1:
            figures = count, grows(most), own, sum([making.get(place, 0) for place in places])
            found.append(VariableCost(name, position(most), (*places,), *figures))
    return tuple(sorted(found, key=rank))


def costs(network: Network, meter: Meter, variables: tuple[VariableCost, ...]) -> Costs:
    """Includes what the summand has taken so far that is being evaluated now."""
    ledger = meter.ledger
    rows, guarded, data = (Counter(own) for own in ledger.accounts())
    totals = [_by_position(own) for own in (rows, guarded, data)]
    agents = Counter(at for agent in network.agents for at in {s.at.offset for s in agent.summands})
    summands = [
        SummandCost(at, agents[at.offset], by_rows, at_once, int(rounds * meter.tuning.data_price))
        for at in dict.fromkeys(at for own in totals for at in own)
        for by_rows, at_once, rounds in [[own[at] for own in totals]]
    ]
    summands = sorted((s for s in summands if s.work), key=lambda s: (-s.work, s.at.offset))
    rules = _ranked_rules(ledger)
    images = ledger.unshared + sum([account.work for account in ledger.images.copy().values()])
    making = sum(dict(ledger.making).values())
    rest = images, ledger.listing, making, ledger.rounds, ledger.ordering
    other = max(meter.work - rows.total() - guarded.total() - sum(rest), 0)
    work = Work(rows.total(), guarded.total(), sum([s.data for s in summands]), *rest, other)
    return Costs(work, variables, tuple(summands), rules)


def _by_position(account: Counter[Summand]) -> Counter[Position]:
    found = Counter[Position]()
    for summand, work in account.items():
        found[summand.at] += work
    return found


def _ranked_rules(ledger: Ledger) -> tuple[RuleCost, ...]:
    """The work on steps that were merged is shared evenly among what they were merged from."""
    shares: dict[Rule | Images, float] = defaultdict(float)
    for account in reversed(ledger.images.copy().values()):  # each is made after its sources
        work = account.work + shares.pop(account, 0)
        for source in account.sources if work else ():
            shares[source] += work / len(account.sources)
    rules = (rule for rule in shares if isinstance(rule, Rule))
    found = [
        RuleCost(actions, summands, len(alike), int(sum([shares[rule] for rule in alike])))
        for (actions, summands), alike in grouped(rules, _in_the_text).items()
    ]
    return tuple(sorted(found, key=lambda r: (-r.work, r.actions, _offsets(r.summands))))


def _in_the_text(rule: Rule) -> tuple[str, tuple[Position, ...]]:
    names = "|".join([signature.name for signature, _ in rule.actions or rule.hidden])
    positions = {summand.at for port in rule.ports for summand in port.summands}
    return names or "tau", tuple(sorted(positions, key=lambda at: at.offset))


def _offsets(positions: Iterable[Position]) -> list[int]:
    return [at.offset for at in positions]
