"""Chooses the first variable order, from which agents and variables are used together.

An agent's places stay together, with its control point first. A *hub*, which very many others
touch, goes on top. The rest is arranged by FORCE (Aloul, Markov and Sakallah, GLSVLSI 2003),
started from the order of the text and from a breadth-first numbering; the shorter total span wins.
"""

from collections.abc import Iterable, Sequence

from wms_symbolic.language.trees.traversal import free_variables
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Agent
from wms_symbolic.symbolic.encoding.slots import Owner
from wms_symbolic.system.tuning import TUNING


def variable_order(network: Network) -> tuple[list[Owner], frozenset[Owner]]:
    """The places from the top down, and those that belong to hubs."""
    meetings = [[port.agent for port in rule.ports] for rule in network.rules]
    central, others = arrange(len(network.agents), meetings)
    order: list[Owner] = []
    hubs: set[Owner] = set()
    for agent in central + others:
        first, rest = _variables(network.agents[agent])
        places = [(agent, 1 + variable) for variable in (-1, *first, *rest)]
        order += places
        if agent in central:
            hubs.update(places)
        elif len(network.agents) == 1:
            hubs.update(places[: 1 + len(first)])
    return order, frozenset(hubs)


def _variables(agent: Agent) -> tuple[list[int], list[int]]:
    if len(agent.variables) < 3:
        return [], list(range(len(agent.variables)))
    numbers = {variable: index for index, variable in enumerate(agent.variables)}
    touched = []
    for summand in agent.summands:
        terms = [summand.guard, *(term for _, term in summand.updates)]
        reads = {numbers[v] for term in terms for v in free_variables(term) if v in numbers}
        touched.append(reads.union(index for index, _ in summand.updates))
    return arrange(len(agent.variables), touched)


def arrange(count: int, meetings: Iterable[Iterable[int]]) -> tuple[list[int], list[int]]:
    """The hubs among `range(count)`, and the rest with the members of each meeting close."""
    edges = _distinct(meetings)
    neighbours = _neighbours(count, edges)
    usual = sorted(map(len, neighbours))[(count - 1) // 2]
    hubs = [v for v in range(count) if len(neighbours[v]) >= max(4, count / 3, 2 * usual)]
    hubs.sort(key=lambda vertex: -len(neighbours[vertex]))
    edges = _distinct(set(edge).difference(hubs) for edge in edges)
    rest = sorted(set(range(count)).difference(hubs))
    if not edges:
        return hubs, rest
    starts = rest, _breadth_first(rest, _neighbours(count, edges))
    return hubs, min((_force(start, edges) for start in starts), key=lambda o: _span(o, edges))


def _distinct(meetings: Iterable[Iterable[int]]) -> list[frozenset[int]]:
    return [edge for edge in dict.fromkeys(map(frozenset, meetings)) if len(edge) > 1]


def _neighbours(count: int, edges: Sequence[frozenset[int]]) -> list[set[int]]:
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


def _span(order: Sequence[int], edges: Sequence[frozenset[int]]) -> int:
    level = {vertex: index for index, vertex in enumerate(order)}.__getitem__
    return sum(max(map(level, edge)) - min(map(level, edge)) for edge in edges)


def _force(order: list[int], edges: Sequence[frozenset[int]]) -> list[int]:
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
