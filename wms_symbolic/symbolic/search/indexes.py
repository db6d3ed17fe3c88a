"""Keeps the steps of a rule apart by their *index*: the one element of a table that they touch.

`sum j: Nat . (jobs . j == Waiting) -> claim(j)` has one part for each job. A search can then bring
one job's steps to their fixpoint before it turns to the next, and an image walks past the others.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import product
from typing import TypeAlias

from wms_symbolic.graphs import grouped
from wms_symbolic.symbolic.encoding.layout import Encoding
from wms_symbolic.symbolic.encoding.relations import Part, Relation, gathered
from wms_symbolic.symbolic.encoding.slots import Block, Owner, Slot, bits_of, cube_of
from wms_symbolic.symbolic.learning.joins import Join, Match
from wms_symbolic.system.tuning import Tuning

Index: TypeAlias = tuple[Block, ...]
"""One block, or none for steps that touch no element or several."""


class Indexer:
    def __init__(self, encoding: Encoding, hubs: frozenset[Owner]) -> None:
        self.narrow: set[Join] = set()
        self.wide: set[Join] = set()
        """The joins with steps that touch one element, and those with steps that touch several."""
        self._encoding = encoding
        self._hubs = hubs
        self._relations: dict[Join, dict[Index, Relation]] = {}
        self._elements: dict[int, Block] = {}
        """By BDD variable, the element of a hub's table that it belongs to."""
        self._touched: dict[Part, frozenset[Block]] = {}
        self._heads: set[Slot] = set()
        self._divisions: dict[Part, list[Part]] = {}
        self._epoch = -1

    def relations(self, join: Join) -> dict[Index, Relation]:
        """The steps of a join without labels."""
        if self._epoch != self._encoding.epoch:
            self._epoch, self._touched, self._divisions = self._encoding.epoch, {}, {}
            slots = filter(self.is_indexed, self._encoding.slots if self._hubs else ())
            self._heads = {self._encoding.place(hub).root.slot for hub in self._tables()}
            self._elements = {bit: slot.element for slot in slots for bit in slot.bits}
        matches, are_all = join.take_news()
        known = self._relations[join] = {} if are_all else self._relations.get(join, {})
        new = grouped(self._parts(matches), lambda pair: pair[0])
        for index, pairs in new.items():
            known[index] = gathered([*known.get(index, ()), *(part for _, part in pairs)])
        return known

    def is_indexed(self, slot: Slot) -> bool:
        """Whether it is in an element of a hub's table, or in an entry of a side table."""
        return bool(slot.block[2]) and slot.home in self._hubs

    def suits(self, tuning: Tuning) -> bool:
        """Whether few enough rules touch several elements for sweeps to pay."""
        return len(self.wide) <= tuning.wide_rules * max(len(self.narrow), 8)

    def stages(self, joins: Iterable[Join], tuning: Tuning, relation: Relation) -> list[Relation]:
        """Any steps by index, after those that touch no element; nothing if sweeps do not suit.

        A part may hold the steps of many indexes, which those of the `joins` tell apart.
        """
        if not self._tables():
            return []
        known = [pair for join in joins for pair in self.relations(join).items()]
        if not self.narrow or not self.suits(tuning):
            return []
        sieves = grouped(((i, p) for i, parts in known for p in parts), lambda pair: pair[1].writes)
        engine = self._encoding.engine
        apart: list[Part] = []
        stages: dict[Index, list[Part]] = {}
        for steps, writes in relation:
            left = steps
            for index, sieve in [*sieves.get(writes, ()), ((), None)]:
                part = Part(left if sieve is None else steps & sieve.steps, writes)
                if part.steps != engine.false:
                    left = engine.without(left, part.steps)
                    blocks = tuple(index or self._touch(part))
                    stage = blocks if len(blocks) == 1 else ()
                    (stages.setdefault(stage, []) if blocks else apart).append(part)
        return [gathered(apart), *(gathered(stages[index]) for index in sorted(stages))]

    def _tables(self) -> list[Owner]:
        return [hub for hub in self._hubs if any(b[2] for b in self._encoding.place(hub).blocks)]

    def _parts(self, matches: Iterable[Match]) -> Iterator[tuple[Index, Part]]:
        for match in matches:
            if not self._elements:
                yield from (((), part) for part in match.parts())
                continue
            choices = [[p for own in e.pieces for p in self._divided(own)] for e in match.entries]
            for pieces in product(*choices):
                written = frozenset[Block]().union(*map(self._written, pieces))
                blocks = written or frozenset[Block]().union(*map(self._touch, pieces))
                if blocks:
                    (self.narrow if len(blocks) == 1 else self.wide).add(match.join)
                yield tuple(blocks) if len(blocks) == 1 else (), reduce(Part.beside, pieces)

    def _divided(self, part: Part) -> list[Part]:
        """The steps that change no element, those that change each alone, and the rest.

        `held[next -> x]` may write any entry of a side table, but in each state it writes just one.
        Steps that lengthen a table stay together: a sweep should find all its elements there.
        """
        elements = grouped(filter(self.is_indexed, part.writes), lambda slot: slot.element)
        is_aside = any(slot.owner != slot.home for own in elements.values() for slot in own)
        if len(elements) < 2 or not is_aside or not self._heads.isdisjoint(part.writes):
            return [part]
        if part not in self._divisions:
            engine, (left, writes), parts = self._encoding.engine, part, []
            indexed = frozenset[Slot]().union(*elements.values())
            for own in [[], *(elements[block] for block in sorted(elements))]:
                kept = indexed.difference(own)
                steps = Part(left, frozenset()).over(kept)
                if steps != engine.false:
                    left = engine.without(left, steps)
                    after = cube_of(engine, [bit + 1 for bit in bits_of(kept)])
                    parts.append(Part(engine.exists(steps, after), writes - kept))
            self._divisions[part] = parts + [Part(left, writes)] * (left != engine.false)
        return self._divisions[part]

    def _written(self, part: Part) -> frozenset[Block]:
        return frozenset([slot.element for slot in part.writes if self.is_indexed(slot)])

    def _touch(self, part: Part) -> frozenset[Block]:
        """The elements that a part writes; if none, up to two of those that it reads."""
        blocks = self._touched.get(part)
        if blocks is None:
            blocks = self._touched[part] = self._written(part) or frozenset(self._read(part))
        return blocks

    def _read(self, part: Part) -> set[Block]:
        engine, blocks = self._encoding.engine, set[Block]()
        pending, seen = [part.steps], {part.steps}
        while pending and len(blocks) < 2:
            node = pending.pop()
            if (bit := engine.top(node)) is not None:
                if bit in self._elements:
                    blocks.add(self._elements[bit])
                below = [child for child in engine.cofactors(node, bit) if child not in seen]
                seen.update(below)
                pending += below
        return blocks
