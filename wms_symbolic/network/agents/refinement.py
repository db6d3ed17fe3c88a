"""Two ways to find the nodes of a graph that have equal labels and equivalent successors.

They differ on cycles: two loops that mirror each other are one in the coarsest partition, and
stay apart in the finest. Both give a map from each node to the first node of its class.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import TypeVar

from wms_symbolic.graphs import grouped

Node = TypeVar("Node", bound=Hashable)


def labelled(
    nodes: Collection[Node], glance: Callable[[Node], Hashable], text: Callable[[Node], Hashable]
) -> dict[Node, Hashable]:
    """Hashing terms is dear, so only nodes that are alike at a `glance` get their whole `text`."""
    alike = [node for group in grouped(nodes, glance).values() if len(group) > 1 for node in group]
    return {node: node for node in nodes} | {node: text(node) for node in alike}


def coarsest_partition(
    labels: Mapping[Node, Hashable], successors: Mapping[Node, Sequence[Node]]
) -> dict[Node, Node]:
    """Starts from equal labels, and splits off the nodes whose successors have been split off."""
    block = _numbered(labels)
    sizes = list(Counter(block.values()).values())
    predecessors = _predecessors(successors)
    # What the successors of a block's members were in when the block was last looked at.
    expected: dict[int, tuple[int, ...]] = {}
    changed = dict.fromkeys(labels)
    while changed:
        groups: dict[int, dict[tuple[int, ...], list[Node]]] = {}
        for node in changed:
            targets = tuple([block[successor] for successor in successors[node]])
            if targets != expected.get(block[node]):
                groups.setdefault(block[node], {}).setdefault(targets, []).append(node)
        changed = {}
        for number, parts in groups.items():
            if sum(map(len, parts.values())) == sizes[number]:
                expected[number] = max(parts, key=lambda targets: len(parts[targets]))
                del parts[expected[number]]
            for targets, members in parts.items():
                expected[len(sizes)] = targets
                for node in members:
                    block[node] = len(sizes)
                    changed.update(dict.fromkeys(predecessors[node]))
                sizes[number] -= len(members)
                sizes.append(len(members))
    return _firsts(block)


def finest_partition(
    labels: Mapping[Node, Hashable], successors: Mapping[Node, Sequence[Node]]
) -> dict[Node, Node]:
    """Starts from single nodes, and joins those whose successors have been joined."""
    label = _numbered(labels)
    block = {node: number for number, node in enumerate(labels)}
    members = [[node] for node in labels]
    predecessors = _predecessors(successors)
    seen: dict[tuple[int, ...], Node] = {}
    changed = dict.fromkeys(labels)
    while changed:
        nodes, changed = changed, {}
        for node in nodes:
            key = (label[node], *[block[successor] for successor in successors[node]])
            small, large = block[node], block[seen.setdefault(key, node)]
            if small != large:
                if len(members[small]) > len(members[large]):
                    small, large = large, small
                for member in members[small]:
                    block[member] = large
                    changed.update(dict.fromkeys(predecessors[member]))
                members[large] += members[small]
    return _firsts(block)


def _numbered(labels: Mapping[Node, Hashable]) -> dict[Node, int]:
    numbers: dict[Hashable, int] = {}
    return {node: numbers.setdefault(label, len(numbers)) for node, label in labels.items()}


def _predecessors(successors: Mapping[Node, Sequence[Node]]) -> dict[Node, list[Node]]:
    predecessors: dict[Node, list[Node]] = {node: [] for node in successors}
    for node, targets in successors.items():
        for target in targets:
            predecessors[target].append(node)
    return predecessors


def _firsts(block: Mapping[Node, int]) -> dict[Node, Node]:
    first: dict[int, Node] = {}
    return {node: first.setdefault(number, node) for node, number in block.items()}
