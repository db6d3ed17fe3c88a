"""Chooses the first variable order, from which agents and variables are used together.

An agent's places stay together, with its control point first. A *hub*, which very many others
touch, goes on top. The rest is arranged by FORCE (Aloul, Markov and Sakallah, GLSVLSI 2003),
started from the order of the text and from a breadth-first numbering; the shorter total span wins.
If the steps are local, it is turned so that their tops lie low, which suits saturation.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from wms_symbolic.language.trees.traversal import free_variables
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Agent
from wms_symbolic.symbolic.encoding.slots import Owner
from wms_symbolic.system.tuning import TUNING

Edges: TypeAlias = Sequence[frozenset[int]]
Revision: TypeAlias = Callable[[list[int], Edges], list[int]]
"""Makes another order from that of FORCE."""


def variable_order(
    network: Network, revise: Revision | None = None, keeper: int | None = None
) -> tuple[list[Owner], frozenset[Owner]]:
    """The places from the top down, and those that belong to hubs. A `keeper` is taken for one."""
    central, others = arrange(len(network.agents), _meetings(network), revise)
    if keeper in others:
        others.remove(keeper)
        central.append(keeper)
    order: list[Owner] = []
    hubs: set[Owner] = set()
    for agent in central + others:
        first, rest = _variables(network.agents[agent], revise)
        places = [(agent, 1 + variable) for variable in (-1, *first, *rest)]
        order += places
        if agent in central:
            hubs.update(places)
        elif len(network.agents) == 1:
            hubs.update(places[: 1 + len(first)])
    return order, frozenset(hubs)


def other_orders(network: Network) -> list[list[Owner]]:
    """A shortened order and that of the text, each in both directions."""
    shortened: dict[tuple[frozenset[int], ...], list[int]] = {}

    def short(order: list[int], edges: Edges) -> list[int]:
        key = frozenset(order), *edges
        if key not in shortened:
            shortened[key] = _shortened(order, edges)
        return shortened[key]

    def written(order: list[int], edges: Edges) -> list[int]:
        is_fair = _span(sorted(order), edges) <= TUNING.written_span * _span(order, edges)
        return sorted(order) if is_fair else short(order, edges)

    def turned(revise: Revision) -> Revision:
        return lambda order, edges: revise(order, edges)[::-1]

    ways = short, turned(short), written, turned(written)
    orders = (tuple(variable_order(network, revise)[0]) for revise in ways)
    return [list(order) for order in dict.fromkeys(orders)]


def keepers(network: Network) -> list[int]:
    """The agents that are in all meetings."""
    meetings = _distinct(_meetings(network))
    return sorted(frozenset.intersection(*meetings)) if meetings else []


def _meetings(network: Network) -> list[list[int]]:
    return [[port.agent for port in rule.ports] for rule in network.rules]


def _variables(agent: Agent, revise: Revision | None) -> tuple[list[int], list[int]]:
    if len(agent.variables) < 3:
        return [], list(range(len(agent.variables)))
    numbers = {variable: index for index, variable in enumerate(agent.variables)}
    touched = []
    for summand in agent.summands:
        terms = [summand.guard, *(term for _, term in summand.updates)]
        reads = {numbers[v] for term in terms for v in free_variables(term) if v in numbers}
        touched.append(reads.union(index for index, _ in summand.updates))
    return arrange(len(agent.variables), touched, revise)


def arrange(
    count: int, meetings: Iterable[Iterable[int]], revise: Revision | None = None
) -> tuple[list[int], list[int]]:
    """The hubs among `range(count)`, and the rest with the members of each meeting close."""
    edges = _distinct(meetings)
    neighbours = _neighbours(count, edges)
    usual = sorted(map(len, neighbours))[(count - 1) // 2]
    hubs = [v for v in range(count) if len(neighbours[v]) >= max(4, count / 3, 2 * usual)]
    hubs.sort(key=lambda vertex: -len(neighbours[vertex]))
    central = frozenset(hubs)
    edges = _distinct(edge - central for edge in edges)
    rest = sorted(set(range(count)) - central)
    if not edges:
        return hubs, rest
    starts = rest, _breadth_first(rest, _neighbours(count, edges))
    order = min((_force(start, edges) for start in starts), key=lambda o: _span(o, edges))
    if revise is not None:
        return hubs, revise(order, edges)
    if not hubs and _span(order, edges) + len(edges) <= TUNING.local_span * count * len(edges):
        order = max(order, order[::-1], key=lambda o: _depth(o, edges))
    return hubs, order


def _distinct(meetings: Iterable[Iterable[int]]) -> list[frozenset[int]]:
    return [edge for edge in dict.fromkeys(map(frozenset, meetings)) if len(edge) > 1]


def _neighbours(count: int, edges: Edges) -> list[set[int]]:
    neighbours: list[set[int]] = [set() for _ in range(count)]
    for edge in edges:
        for vertex in edge:
            neighbours[vertex] |= edge - {vertex}
    return neighbours


def _breadth_first(vertices: Sequence[int], neighbours: Sequence[set[int]]) -> list[int]:
    """Depth-first would do for a ring; this also keeps the two sides of a ladder together."""
    order: list[int] = []
    seen: set[int] = set()
    done = 0
    for start in sorted(vertices, key=lambda vertex: len(neighbours[vertex])):
        if start not in seen:
            seen.add(start)
            order.append(start)
        while done < len(order):
            new = sorted(neighbours[order[done]] - seen, key=lambda v: (len(neighbours[v]), v))
            seen.update(new)
            order += new
            done += 1
    return order


def _span(order: Sequence[int], edges: Edges) -> int:
    level = {vertex: index for index, vertex in enumerate(order)}.__getitem__
    return sum(max(map(level, edge)) - min(map(level, edge)) for edge in edges)


def _force(order: list[int], edges: Edges) -> list[int]:
    """Move each vertex to the mean of its edges' centres, while that shortens the span."""
    span = _span(order, edges)
    for _ in range(TUNING.force_rounds):
        level = {vertex: index for index, vertex in enumerate(order)}
        pulls: dict[int, list[float]] = {vertex: [] for vertex in order}
        for edge in edges:
            centre = sum(map(level.__getitem__, edge)) / len(edge)
            for vertex in edge:
                pulls[vertex].append(centre)
        goal = {v: sum(pull) / len(pull) if pull else level[v] for v, pull in pulls.items()}
        moved = sorted(order, key=goal.__getitem__)
        shorter = _span(moved, edges)
        if shorter >= span:
            break
        order, span = moved, shorter
    return order


def _depth(order: Sequence[int], edges: Edges) -> int:
    """The sum of the levels above the edges' tops."""
    level = {vertex: index for index, vertex in enumerate(order)}.__getitem__
    return sum(min(map(level, edge)) for edge in edges)


def _shortened(order: list[int], edges: Edges) -> list[int]:
    """Move each vertex to its best place, while that shortens the span and the work allows."""
    span, before = _span(order, edges), None
    moves = TUNING.refine_work // (len(order) * (len(order) + sum(map(len, edges))))
    while span != before and moves >= len(order):
        before, moves = span, moves - len(order)
        for vertex in order:
            rest = [other for other in order if other != vertex]
            tries = ([*rest[:index], vertex, *rest[index:]] for index in range(len(order)))
            order = min(tries, key=lambda o: _span(o, edges))
        span = _span(order, edges)
    return order
