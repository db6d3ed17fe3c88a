"""Merges the parts of a relation that write the same variables into *groups*.

One BDD operation applies a group. `x := x + 1` and `x := 0` make one, and `y := x` another.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from math import isqrt
from typing import Protocol, TypeAlias

from wms_symbolic.symbolic.bdd.engine import Bdd, Engine, renaming
from wms_symbolic.symbolic.encoding.layout import Encoding
from wms_symbolic.symbolic.encoding.relations import Part, Relation, Writes, gathered, merged
from wms_symbolic.symbolic.encoding.slots import Block, bits_of
from wms_symbolic.system.ledger import Images
from wms_symbolic.system.meter import Meter

Written: TypeAlias = tuple[Block, ...]
"""What some steps write: blocks, and for a small agent as a whole its control point."""
GroupKey: TypeAlias = tuple[Written, int]


class Growing(Protocol):
    reached: Bdd


class Frame:
    """The operations that go with a set of written slots, until one of them grows."""

    def __init__(self, engine: Engine, writes: Writes) -> None:
        self.engine = engine
        self.now = bits_of(writes)
        self.next = [bit + 1 for bit in self.now]
        self.middle = [bit + 2 for bit in self.now]

    @cached_property
    def without_now(self) -> Callable[[Bdd, Bdd], Bdd]:
        return self.engine.product(self.now)

    @cached_property
    def next_to_now(self) -> Callable[[Bdd], Bdd]:
        return renaming(self.engine, self.next, self.now)

    @cached_property
    def compose(self) -> Callable[[Bdd, Bdd], Bdd]:
        """A step of one relation followed by a step of another."""
        first = renaming(self.engine, self.next, self.middle)
        second = renaming(self.engine, self.now, self.middle)
        product = self.engine.product(self.middle)
        return lambda one, other: product(first(one), second(other))


class Partitions:
    """Decides which parts are applied as one, and keeps their frames."""

    def __init__(self, encoding: Encoding, meter: Meter, tick: Callable[[], None]) -> None:
        self.meter = meter
        self.encoding = encoding
        self.tick = tick
        """To be called between images."""
        self._frames: dict[Writes, Frame] = {}
        self._keys: dict[Writes, Written] = {}
        self._epoch = encoding.epoch
        self.reachable: Bdd | None = None
        """All reachable states, once they are known."""
        self.stages: Callable[[Relation], list[Relation]] = lambda _: []
        """Steps for a sweep, if one suits: those that take part in each stage, then the stages."""
        self.search: Callable[[list[Group], Bdd, Growing], None] | None = None
        """Adds what some states reach under some groups, by a search that is slower to set up."""
        self.takes_layers = False
        """Whether single steps are taken from sets of states at one distance, which cost more."""
        self._possible: dict[frozenset[Block], Bdd] = {}

    def charge(self, groups: list["Group"], states: Bdd) -> None:
        """A layer's image builds far more nodes than it keeps, the more so as both sides grow."""
        if self.takes_layers:
            size, tuning = self.encoding.engine.size(states), self.meter.tuning
            mean = isqrt(size * sum([group.size for group in groups]))
            price = max(mean - tuning.cheap_layer, 0) // tuning.layer_unit
            self.meter.work += size * min(price, tuning.layer_price)

    def frame(self, writes: Writes) -> Frame:
        if self._epoch != self.encoding.epoch:
            self._frames, self._epoch = {}, self.encoding.epoch
        frame = self._frames.get(writes)
        if frame is None:
            frame = self._frames[writes] = Frame(self.encoding.engine, writes)
        return frame

    def key(self, writes: Writes) -> Written:
        """Parts with one key write the same small agents, and the same blocks of others.

        An entry of a side table counts as the element that it is about.
        """
        key = self._keys.get(writes)
        if key is None:
            places, small = self.encoding.places, 1 + self.meter.tuning.small_agent
            blocks = {slot.element for slot in writes}
            whole = {b for b in blocks if not b[2] and len(places[b[0]]) <= small}
            key = self._keys[writes] = tuple(sorted(blocks - whole | {(b[0], 0, 0) for b in whole}))
        return key

    def groups(self, parts: Iterable[Part], account: Images | None = None) -> list["Group"]:
        """Merges the parts as far as that does not make their diagram much larger."""
        engine, tuning = self.encoding.engine, self.meter.tuning
        clusters: list[Part] = []
        size, start, account = 0, self.meter.work, account or Images()
        for part in gathered(parts):
            own = engine.size(part.steps)
            self.meter.work += tuning.image_price + own
            if clusters and size + own <= tuning.group_nodes:
                both = merged([clusters[-1], part])
                together = engine.size(both.steps)
                self.meter.work += together
                if together <= 2 * (size + own) + tuning.spare_nodes:
                    clusters[-1], size = both, together
                    continue
            clusters.append(part)
            size = own
        account.work += self.meter.work - start
        return [self.group(part, account) for part in clusters]

    def backwards(self, group: "Group", narrowed: bool) -> "Group":
        """The steps reversed; if `narrowed` and all states are known, only from values that occur.

        Otherwise an overwritten slot may have held anything, which fills a pre-image with junk.
        """
        steps, writes = group.part
        if narrowed and self.reachable is not None:
            blocks = frozenset([slot.element for slot in writes])
            if blocks not in self._possible:
                slots = (slot for slot in self.encoding.slots if slot.element in blocks)
                self._possible[blocks] = self.encoding.project(self.reachable, slots)
            steps &= self._possible[blocks]
        frame = group.frame
        for old, new in (
            (frame.next, frame.middle),
            (frame.now, frame.next),
            (frame.middle, frame.now),
        ):
            steps = renaming(frame.engine, old, new)(steps)
        return self.group(Part(steps, writes))

    def group(self, part: Part, account: Images | None = None) -> "Group":
        """Without an account, its work is booked to no rule."""
        return Group(part, self.frame(part.writes), self.meter, account or Images())

    def shared(self, groups: Iterable["Group"]) -> Images:
        """The account for steps that are made of these."""
        return self.meter.ledger.images_of(group.account for group in groups)


class Group:
    """A part, ready for images."""

    def __init__(self, part: Part, frame: Frame, meter: Meter, account: Images) -> None:
        self._meter = meter
        self.account = account
        self.part = part
        self.frame = frame

    @cached_property
    def size(self) -> int:
        return self.frame.engine.size(self.part.steps)

    def closure(self, most: int | None = None) -> tuple[Part, bool, int]:
        """Up to 2^n of its steps in a row, whether that is any number of them, and n.

        It squares the relation until that changes nothing, or would take more than `most` nodes.
        """
        engine, (steps, writes), meter = self.frame.engine, self.part, self._meter
        steps |= Part(engine.true, frozenset()).over(writes)
        size, doublings = engine.size(steps), 0
        most = most or size * 3 // 2 + meter.tuning.spare_nodes
        while size <= most and (longer := self.frame.compose(steps, steps)) != steps:
            size = engine.size(longer)
            self.charge(4 * (meter.tuning.image_price + size))
            if size <= most:
                steps, doublings = longer, doublings + 1
        return Part(steps, writes), size <= most, doublings

    @cached_property
    def domain(self) -> Bdd:
        return self.part.domain(self.frame.engine)

    def image(self, states: Bdd) -> Bdd:
        """As `post`, for a caller that counts the work itself."""
        return self.frame.next_to_now(self.frame.without_now(states, self.part.steps))

    def post(self, states: Bdd) -> Bdd:
        frame, meter = self.frame, self._meter
        found = self.image(states)
        # Walking a node costs a fraction of building one.
        walked = (meter.sample(frame.engine.size, states) + self.size) // 8
        self.charge(meter.tuning.image_price + meter.sample(frame.engine.size, found) + walked)
        return found

    def charge(self, work: int) -> None:
        self._meter.work += work
        self.account.work += work
