"""The tester of a claim: a small graph, whose fair paths are the runs on which the claim holds.

    F (p && G q):       {F (p && G q)}  -- p && q -->  {G q}
                         loops on all, and puts F off    loops on q

A place is a set of obligations for the rest of the run. It is a tableau with generalised Büchi
acceptance on its arcs (Couvreur, 1999): no `U` or `M` may be put off for ever. Places are made when
the product comes to them, and an arc is left out where one with fewer obligations can be taken.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial, reduce
from operator import itemgetter, or_
from typing import NamedTuple, TypeAlias

from wms_symbolic.checking.arenas.alphabet import Alphabet
from wms_symbolic.checking.cycles.conditions import Arc, Constraint, Positions
from wms_symbolic.checking.linear.claims import Claim
from wms_symbolic.checking.linear.moments import (
    STAYING,
    UNTAKEN,
    Key,
    Moments,
    Timeless,
    classes,
    folded,
)
from wms_symbolic.errors import Position, Undecided
from wms_symbolic.graphs import grouped
from wms_symbolic.system.transition_system import States, union

FREE = 0
"""The place without obligations. Any other has a bit for each, and for each that those imply."""

# For each target, with a bit for each obligation that is put off: the moments that lead there.
_Options: TypeAlias = dict[int, Moments]


class Recurring(NamedTuple):
    """A fair run has moments of `met` again and again; with `raised`, only if it has those."""

    met: Moments
    raised: Moments | None = None


class Tableau:
    """Takes obligations apart, into what must hold at a position and what is left for the next.

    A leaf holds where it `surely` does, or else where it possibly does.
    """

    def __init__(self, alphabet: Alphabet, timeless: Timeless, surely: bool, at: Position) -> None:
        self.alphabet = alphabet
        self.timeless = timeless
        self.surely = surely
        self.delays = 0
        """The bits that say that the obligation of the bit below is put off."""
        self._at = at
        self._claims: list[Claim] = []
        self._bits: dict[Claim, int] = {}
        self._implied: dict[Claim, int] = {}
        self._options: dict[Claim, _Options] = {}
        self._places: dict[int, _Options] = {}
        self._work = 0

    def place(self, claims: Iterable[Claim]) -> int:
        return reduce(or_, [self._obliging(claim) for claim in claims], FREE)

    def obligations(self, place: int) -> list[Claim]:
        """Those that no other implies."""
        found = []
        while place:  # what a claim implies has lower bits
            found.append(self._claims[place.bit_length() // 2])
            place &= ~self._implied[found[-1]]
        return found

    def options(self, place: int) -> _Options:
        if place not in self._places:
            self._spend(self.alphabet.arena.tuning.tester_place_price)
            self._places[place] = self._all([self._of(one) for one in self.obligations(place)])
        return self._places[place]

    def _obliging(self, claim: Claim) -> int:
        """Its bit, and those of the claims that are taken apart whenever it is."""
        if claim not in self._implied:
            if claim.kind == "&&" and not claim.timeless:
                self._implied[claim] = self.place(claim.parts)
            else:
                implied = self._obliging(claim.parts[1]) if claim.kind in "RM" else FREE
                bit = self._bits[claim] = 1 << 2 * len(self._claims)
                self._claims.append(claim)
                self._implied[claim] = bit | implied
        return self._implied[claim]

    def _of(self, claim: Claim) -> _Options:
        if claim not in self._options:
            self._options[claim] = self._expand(claim)
        return self._options[claim]

    def _expand(self, claim: Claim) -> _Options:
        if claim.timeless:
            return self._pruned([(FREE, self.timeless.of(claim, self.surely))])
        if claim.kind == "X":
            return {self.place(claim.parts): self.timeless.all}
        parts = [self._of(part) for part in claim.parts]
        if claim.kind in ("&&", "||"):
            return self._all(parts) if claim.kind == "&&" else self._any(parts)
        later = self._obliging(claim)
        if claim.kind in "UM":
            self.delays |= 2 * self._bits[claim]
            later |= 2 * self._bits[claim]
        (left, right), again = parts, {later: self.timeless.all}
        if claim.kind in "UW":
            return self._any([right, self._all([left, again])])
        return self._all([right, self._any([left, again])])

    def _any(self, parts: list[_Options]) -> _Options:
        return self._pruned([option for part in parts for option in part.items()])

    def _all(self, parts: list[_Options]) -> _Options:
        """Those without a choice go first, and in pairs: there may be thousands."""
        plain = [part for part in parts if len(part) <= 1]
        others = sorted([part for part in parts if len(part) > 1], key=len)
        first = [folded(self._both, plain)] if plain else []
        return reduce(self._both, first + others or [{FREE: self.timeless.all}])

    def _both(self, left: _Options, right: _Options) -> _Options:
        self._spend(len(left) * len(right))
        return self._pruned([(a | b, x.both(y)) for a, x in left.items() for b, y in right.items()])

    def _pruned(self, options: list[tuple[int, Moments]]) -> _Options:
        """Each keeps the moments at which none with a part of its bits is open."""
        timeless, kept = self.timeless, _Options()
        targets = grouped([one for one in options if one[1] != timeless.none], itemgetter(0))
        for _, alike in sorted(grouped(targets, int.bit_count).items()):
            smaller = list(kept)
            for bits in alike:
                better = [kept[other] for other in smaller if other & bits == other]
                self._spend(1 + len(better) + len(smaller) // 64)
                moments = timeless.any_of([one for _, one in targets[bits]])
                if better:
                    moments = timeless.without(moments, timeless.any_of(better))
                if moments != timeless.none:
                    kept[bits] = moments
        return kept

    def _spend(self, work: int) -> None:
        arena = self.alphabet.arena
        arena.tick()
        self._work += work
        if self._work > arena.tuning.tester_work:
            raise Undecided(
                "the formula has too much to keep in mind at once: "
                f"its tester takes more than {arena.tuning.tester_work:,} steps to build",
                self._at,
                "check its parts one by one, or write assumptions as `G F p` or `G F p => G F q`",
            )


class Tester:
    """Of some obligations, on the runs that have only `allowed` moments."""

    def __init__(
        self,
        tableau: Tableau,
        obligations: Sequence[Claim],
        recurring: Sequence[Recurring] = (),
        allowed: Moments | None = None,
    ) -> None:
        self.start = tableau.place(obligations)
        self._tableau = tableau
        self._alphabet = tableau.alphabet
        self._recurring = recurring
        self._allowed = allowed
        self._waits = len(obligations) == 1 and obligations[0].eventually is not None
        self._arcs: dict[Arc, tuple[Key, _Options]] = {}

    def options(self, place: int) -> _Options:
        options = self._tableau.options(place)
        if self._waits and place == self.start:
            # A loop without a guard is known to reach all states, which saves a search.
            waiting = place | 2 << place.bit_length() - 1
            return {**options, waiting: self._tableau.timeless.all}
        return options

    def leaving(self, place: object) -> Iterator[Arc]:
        assert isinstance(place, int)
        alphabet, arena, options = self._alphabet, self._alphabet.arena, self.options(place)
        told = [one for recurring in self._recurring for one in recurring if one is not None]
        for target, ways in grouped(options, lambda bits: bits & ~self._tableau.delays).items():
            arena.tick()
            own = {bits: options[bits] for bits in ways}
            moments = self._tableau.timeless.any_of(list(own.values()))
            moments = moments if self._allowed is None else moments.both(self._allowed)
            arcs = {STAYING: Arc(place, moments[STAYING] & self._deadlocks, None, target)}
            for key, labels in classes([moments, *own.values(), *told]):
                if moments[key] != arena.empty and not (route := alphabet.select(labels)).void:
                    arcs[key] = Arc(place, moments[key], route, target)
            for key, arc in arcs.items():
                if arc.guard != arena.empty:
                    self._arcs[arc] = key, own
                    yield arc

    @cached_property
    def _deadlocks(self) -> States:
        return self._alphabet.deadlocks(self._alphabet.arena.inner)

    def discharged(self, reached: Positions) -> Positions:
        """The positions that have no obligations left, whatever step comes next."""
        none, empty = self._tableau.timeless.none, self._alphabet.arena.empty
        found = {p: s & self.options(_bits(p)).get(FREE, none)[UNTAKEN] for p, s in reached.items()}
        return {place: states for place, states in found.items() if states != empty}

    def constraints(self) -> list[Constraint]:
        """For the arcs that were made so far."""
        delays = reduce(or_, [bits for _, own in self._arcs.values() for bits in own], 0)
        found = [
            Constraint(partial(self._kept, bit)) for bit in single(delays & self._tableau.delays)
        ]
        for met, raised in self._recurring:
            found.append(
                Constraint(
                    self._on_arcs(met), None, None if raised is None else self._on_arcs(raised)
                )
            )
        return found

    def _kept(self, delay: int, arc: Arc) -> States:
        key, own = self._arcs[arc]
        return union(self._alphabet.space, [own[bits][key] for bits in own if not bits & delay])

    def _on_arcs(self, moments: Moments) -> Callable[[Arc], States]:
        return lambda arc: moments[self._arcs[arc][0]]

    def shadow(self, reached: Positions) -> tuple[Moments, list[Recurring]]:
        """What all its fair runs do, whatever their places: always, and again and again."""
        any_of = self._tableau.timeless.any_of
        taken = [
            (bits, moments.both(Moments({(): states})))
            for place, states in reached.items()
            for bits, moments in self.options(_bits(place)).items()
        ]
        delays = single(reduce(or_, [bits for bits, _ in taken], 0) & self._tableau.delays)
        kept = [any_of([one for bits, one in taken if not bits & delay]) for delay in delays]
        return any_of([one for _, one in taken]), [Recurring(moments) for moments in kept]


def single(bits: int) -> Iterator[int]:
    while bits:
        yield (lowest := bits & -bits)
        bits ^= lowest


def _bits(place: object) -> int:
    assert isinstance(place, int)
    return place
