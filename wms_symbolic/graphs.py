"""Walks a directed graph, for what it reaches and for its cycles; and groups things by a key."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Protocol, Self, TypeVar

Vertex = TypeVar("Vertex")
Key = TypeVar("Key")


class _Joinable(Protocol):
    def __or__(self, other: Self, /) -> Self: ...


_Set = TypeVar("_Set", bound=_Joinable)


def components(
    vertices: Collection[Vertex], successors: Callable[[Vertex], Iterable[Vertex]]
) -> Iterator[list[Vertex]]:
    """Tarjan's strongly connected components of the graph on `vertices`, without recursion."""
    unplaced = set(vertices)
    low: dict[Vertex, int] = {}
    stack: list[Vertex] = []
    for root in vertices:
        if root in low:
            continue
        low[root] = 0
        stack.append(root)
        path = [(root, 0, iter(successors(root)))]
        while path:
            vertex, index, pending = path[-1]
            for successor in pending:
                if successor not in unplaced:
                    continue
                if successor not in low:
                    low[successor] = len(stack)
                    path.append((successor, len(stack), iter(successors(successor))))
                    stack.append(successor)
                    break
                low[vertex] = min(low[vertex], low[successor])
            else:
                path.pop()
                if low[vertex] == index:
                    component = stack[index:][::-1]
                    del stack[index:]
                    unplaced.difference_update(component)
                    yield component
                else:
                    parent = path[-1][0]
                    low[parent] = min(low[parent], low[vertex])


def grouped(items: Iterable[Vertex], key: Callable[[Vertex], Key]) -> dict[Key, list[Vertex]]:
    """The items by their keys. Both keep the order in which they come."""
    groups: dict[Key, list[Vertex]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def unions(pairs: Iterable[tuple[Key, _Set]]) -> dict[Key, _Set]:
    """For each key, the union of the sets that come with it."""
    found: dict[Key, _Set] = {}
    for key, members in pairs:
        found[key] = found[key] | members if key in found else members
    return found


def reachable(root: Vertex, successors: Callable[[Vertex], Iterable[Vertex]]) -> Iterator[Vertex]:
    """`root` and all that it leads to, nearest first. Each is given before its successors are."""
    found, seen = [root], {root}
    for vertex in found:
        yield vertex
        for successor in successors(vertex):
            if successor not in seen:
                seen.add(successor)
                found.append(successor)
