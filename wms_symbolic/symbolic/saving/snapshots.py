"""What a search has found, as plain data that belongs to no engine and never changes.

    search --take--> Snapshot --write--> file --read--> Snapshot --restore--> search

It has a listing, a diagram, or both while they take turns. All their states are reachable.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from wms_symbolic.data.values.representation import Value
from wms_symbolic.network.parts import Summand

if TYPE_CHECKING:
    from wms_symbolic.symbolic.encoding.cells import Splitting
    from wms_symbolic.symbolic.encoding.slots import Owner
    from wms_symbolic.symbolic.images.groups import GroupKey

Holds: TypeAlias = Literal["whole", "number", "list", "struct", "function", "set", "bag"]

UNUSED = object()
"""Stands for the value of a field's code that no state has."""


class Damaged(Exception):
    """A file is not as it was written, or its parts contradict each other."""


def need(condition: object, fault: str) -> None:
    if not condition:
        raise Damaged(fault)


class SavedField(NamedTuple):
    """The bits of `mask`, read as one number, index `values`."""

    mask: int
    values: Sequence[Value | None]


class SavedListing(NamedTuple):
    """The attributes of a `PackedSearch`."""

    fields: Sequence[Sequence[SavedField]]
    width: int
    states: list[int]
    parents: Sequence[int]
    expanded: int
    stuck: Sequence[int]
    work: int
    used: frozenset[Summand] | None
    """None unless it is all that had a step."""


class Nodes(NamedTuple):
    """A BDD with complement edges, over variables that are numbered from the top down.

    Node 1 is true, and `triples` has a variable, a then-edge and an else-edge for each later one.
    An edge is the number of an earlier node, or minus that for its negation.
    """

    variables: int
    triples: Sequence[int]
    root: int


class SavedCell(NamedTuple):
    """Cells are named by their index. One without a `parent` is the root of its `owner`."""

    owner: Owner
    parent: int | None
    key: Value
    holds: Holds
    values: Sequence[Value]
    bits: Sequence[int]
    closed: bool
    foreseen: int
    block: int
    home: Owner
    number_head: int | None


class Choices(NamedTuple):
    """What a search on BDDs has decided and spent so far. Only speed depends on it."""

    split: Mapping[Owner, Splitting]
    hubs: frozenset[Owner]
    ranked: Sequence[GroupKey]
    work: int
    tier: int
    round: int
    learning_rounds: int
    has_divided: bool
    may_split: bool
    may_sift: bool
    had_heats: bool


class SavedDiagram(NamedTuple):
    """`cells` has parents before their parts, and `order` lists them from the top down."""

    cells: Sequence[SavedCell]
    order: Sequence[int]
    nodes: Nodes
    states: int
    choices: Choices


class Snapshot(NamedTuple):
    """A complete one has just one part. `may_list` says that a listing is still to be started."""

    complete: bool
    listing: SavedListing | None
    diagram: SavedDiagram | None
    may_list: bool = False
    work: int = 0
    """All that it has cost, with the work on data and that of the runs before."""

    @property
    def states(self) -> int:
        """The number in its larger part."""
        listed = len(self.listing.states) if self.listing else 0
        return max(listed, self.diagram.states if self.diagram else 0)

    @property
    def size(self) -> int:
        """About the work that it takes to write it."""
        listed = len(self.listing.states) if self.listing else 0
        return listed + (4 * len(self.diagram.nodes.triples) if self.diagram else 0)
