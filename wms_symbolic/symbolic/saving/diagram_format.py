"""Writes a diagram as a part of the description and a DDDMP member of the archive, and reads it.

A list `queue` in cells, with its length in the variables b3 and b4 and its first element in b5:

    {"place": [0, 1], "holds": "list", "bits": [3, 4], "values": [...]}
    {"place": [0, 1], "parent": 1, "key": ..., "holds": "whole", "bits": [5], "values": [...]}
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wms_symbolic.data.values.representation import Opaque, Value
from wms_symbolic.language.trees.terms import Sort
from wms_symbolic.network.network import Network
from wms_symbolic.symbolic.encoding.alignments import Alignment
from wms_symbolic.symbolic.encoding.cells import Splitting
from wms_symbolic.symbolic.encoding.shapes import NUMBER, SIGN, UNSET, Shape, Shapes, TableShape
from wms_symbolic.symbolic.encoding.slots import Owner
from wms_symbolic.symbolic.saving.archives import Archive
from wms_symbolic.symbolic.saving.dddmp import dddmp_text, read_dddmp
from wms_symbolic.symbolic.saving.saved_diagrams import root_sort, shape_for
from wms_symbolic.symbolic.saving.snapshots import Choices, SavedCell, SavedDiagram, need
from wms_symbolic.symbolic.saving.value_reading import ValueReader, read_number, typed
from wms_symbolic.symbolic.saving.value_writing import ValueWriter, number_json

_MEMBER = "states.dddmp"
_COUNTS = "work", "tier", "round", "learning_rounds"
_FLAGS = "has_divided", "may_split", "may_sift", "had_heats"


def diagram_json(diagram: SavedDiagram, values: ValueWriter) -> dict[str, object]:
    choices = diagram.choices
    return {
        "states": number_json(diagram.states),
        "cells": [_cell_json(cell, values) for cell in diagram.cells],
        "order": diagram.order,
        "hints": {
            **{name: getattr(choices, name) for name in (*_COUNTS, *_FLAGS)},
            "hubs": sorted(choices.hubs),
            "ranked": choices.ranked,
            "split": [_split_json(owner, how, values) for owner, how in choices.split.items()],
            "cells": [
                [cell.closed, cell.foreseen, cell.block, cell.home, cell.number_head]
                for cell in diagram.cells
            ],
        },
    }


def diagram_members(diagram: SavedDiagram) -> dict[str, Iterable[bytes]]:
    return {_MEMBER: dddmp_text(diagram.nodes)}


def read_diagram(
    given: Mapping[str, Any], archive: Archive, values: ValueReader, network: Network
) -> SavedDiagram:
    reader, hints = _Reader(values, network), given["hints"]
    cells = [reader.cell(*pair) for pair in zip(given["cells"], hints["cells"], strict=True)]
    reader.confirm(cells)
    order, bits = given["order"], [bit for cell in cells for bit in cell.bits]
    need(_is_permutation(order) and len(order) == len(cells), "the order lacks cells")
    need(_is_permutation(bits), "cells share a variable")
    split = dict(map(reader.split, hints["split"]))
    divided = {cell.owner for cell in cells if cell.holds != "whole"}
    need(divided == split.keys(), "a variable in cells is not known as one")
    ranked = [(tuple(map(_block, blocks)), typed(n, int)) for blocks, n in hints["ranked"]]
    counts: list[Any] = [abs(typed(hints[name], int)) for name in _COUNTS]
    flags: list[Any] = [typed(hints[name], bool) for name in _FLAGS]
    choices = Choices(split, frozenset(map(reader.owner, hints["hubs"])), ranked, *counts, *flags)
    nodes = read_dddmp(archive.read(_MEMBER), len(bits))
    return SavedDiagram(cells, order, nodes, read_number(given["states"]), choices)


def _cell_json(cell: SavedCell, values: ValueWriter) -> dict[str, object]:
    above = {} if cell.parent is None else {"parent": cell.parent, "key": values.index(cell.key)}
    held = [None if value is UNSET else values.index(value) for value in cell.values]
    return {"place": cell.owner, **above, "holds": cell.holds, "bits": cell.bits, "values": held}


def _split_json(owner: Owner, splitting: Splitting, values: ValueWriter) -> dict[str, object]:
    braids: dict[object, int | None] = {None: None}
    return {
        "place": owner,
        "samples": values.all(splitting.samples),
        "braid": splitting.braid,
        "foreseen": splitting.is_foreseen,
        "alignment": splitting.alignment,
        "whole_entries": splitting.has_whole_entries,
        "counters": [
            {
                "in": site if isinstance(site, str) else values.index(site),
                "key": values.index(key),
                "largest": number_json(counter.samples[0]),
                "braid": braids.setdefault(counter.braid, len(braids)),
            }
            for (site, key), counter in splitting.within.items()
        ],
    }


def _is_permutation(numbers: Sequence[int]) -> bool:
    return sorted([typed(number, int) for number in numbers]) == list(range(len(numbers)))


def _block(given: Sequence[int]) -> tuple[int, int, int]:
    agent, index, number = (typed(part, int) for part in given)
    return agent, index, number


class _Reader:
    def __init__(self, values: ValueReader, network: Network) -> None:
        self._values = values
        self._network = network
        self._shapes = Shapes(network.evaluator)
        self._owners = {
            (agent, index): (agent, index)
            for agent, local in enumerate(network.initial)
            for index in range(len(local))
        }

    def owner(self, given: Sequence[int]) -> Owner:
        agent, index = given
        return self._owners[agent, index]

    def cell(self, given: Mapping[str, Any], hints: Sequence[Any]) -> SavedCell:
        table, (closed, foreseen, block, home, head) = self._values.table, hints
        held = [UNSET if index is None else table[index] for index in given["values"]]
        need(max(len(held) - 1, 0).bit_length() == len(given["bits"]), "a cell has wrong bits")
        return SavedCell(
            self.owner(given["place"]),
            typed(given["parent"], int) if "parent" in given else None,
            table[given["key"]] if "parent" in given else None,
            given["holds"],
            held,
            given["bits"],
            typed(closed, bool),
            min(abs(typed(foreseen, int)), len(held)),
            typed(block, int),
            self.owner(home),
            None if head is None else typed(head, int),
        )

    def split(self, given: Mapping[str, Any]) -> tuple[Owner, Splitting]:
        values, owner = self._values, self.owner(given["place"])
        samples, within = values.all(given["samples"]), {}
        values.confirm(samples, root_sort(self._network, owner))
        for counter in given["counters"]:
            site = counter["in"] if type(counter["in"]) is str else values.sort(counter["in"])
            own = None if counter["braid"] is None else typed(counter["braid"], int)
            largest = read_number(counter["largest"])
            within[site, values.table[counter["key"]]] = Splitting([largest], own)
        braid = None if given["braid"] is None else self.owner(given["braid"])
        alignment = None
        if given.get("alignment") is not None:
            path, offset = given["alignment"]
            alignment = Alignment(tuple([abs(typed(n, int)) for n in path]), typed(offset, int))
        is_foreseen, are_whole = given["foreseen"], given.get("whole_entries", False)
        return owner, Splitting(
            samples, braid, within, typed(is_foreseen, bool), alignment, typed(are_whole, bool)
        )

    def confirm(self, cells: Sequence[SavedCell]) -> None:
        """That they form a tree for each place, in which every code stands for a value."""
        roots = sorted([cell.owner for cell in cells if cell.parent is None])
        need(roots == list(self._owners), "a variable has no cell, or two")
        shapes: dict[int, Shape] = {}
        keys: dict[int, set[Value]] = {}
        for index, cell in enumerate(cells):
            if cell.parent is None:
                sort = root_sort(self._network, cell.owner)
            else:
                above, known = shapes[cell.parent], keys[cell.parent]
                need(cell.owner == cells[cell.parent].owner, "a cell is of two variables")
                need(cell.key not in known and _is_key(above, cell.key), "a cell has a wrong key")
                known.add(cell.key)
                sort = above.part_sort(cell.key)
            shape = shape_for(self._shapes, cell, sort)
            if shape is not None:
                shapes[index], keys[index] = shape, set()
            self._confirm_values(cell, shape, sort)
        for index, shape in shapes.items():
            for head in cells[index].values:
                wanted = () if head is UNSET else shape.keys(head, keys[index])
                need(keys[index].issuperset(wanted), "a value lacks a cell")

    def _confirm_values(self, cell: SavedCell, shape: Shape | None, sort: Sort) -> None:
        if not cell.owner[1]:
            points = list(range(len(self._network.agents[cell.owner[0]].points)))
            need(shape is None and cell.values == points, "the control points are others")
        held = [value for value in cell.values if value is not UNSET]
        if shape is None or isinstance(shape, TableShape):
            self._values.confirm(held, sort)
        else:
            heads = [typed(value, int) for value in held if type(value) is not Opaque]
            need(min(heads, default=0) >= 0, "a cell has a wrong head")


def _is_key(shape: Shape, key: Value) -> bool:
    if shape is NUMBER or shape.kind == "list":
        return type(key) is int and (SIGN if shape is NUMBER else 0) <= key < 1 << 24
    return type(key) is tuple and len(key) == 2
