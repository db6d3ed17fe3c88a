"""Simplifies claims, and takes the assumptions that need no tester out of them.

    G F a && (F b || F c)       is the obligation `F (b || c)`, with the recurrence of `a`

No rule relates a leaf to its negation, so all are right where a leaf has no value too.
"""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from wms_symbolic.checking.linear.claims import Claim, Kind
from wms_symbolic.graphs import grouped


class Recurrence(NamedTuple):
    """`G F often || F G settled`, of timeless claims. `settled` may be false."""

    often: Claim
    settled: Claim


class Disjunct(NamedTuple):
    """One way for a claim to hold: by all of these."""

    obligations: tuple[Claim, ...]
    recurrences: tuple[Recurrence, ...]


class Obligations:
    """It makes each claim once, so equal ones are the same object."""

    def __init__(self) -> None:
        self._made: dict[Hashable, Claim] = {}
        self._simplified: dict[Claim, Claim] = {}
        self.true, self.false = self._make("&&", ()), self._make("||", ())

    def simplified(self, claim: Claim) -> Claim:
        if claim not in self._simplified:
            parts = [self.simplified(part) for part in claim.parts]
            if claim.meaning is not None:
                found = self._made.setdefault(claim.meaning, claim)
            elif claim.kind in ("&&", "||"):
                found = self.all_of(parts) if claim.kind == "&&" else self.any_of(parts)
            elif claim.kind == "X":
                found = self._next(parts[0])
            else:
                found = self._temporal(claim.kind, parts[0], parts[1])
            self._simplified[claim] = found
        return self._simplified[claim]

    def all_of(self, parts: Iterable[Claim]) -> Claim:
        return self._junction("&&", _operands("&&", parts))

    def any_of(self, parts: Iterable[Claim]) -> Claim:
        """Those that start with `X`, with `F` or with `G F` wait in one place."""
        merged = []
        for prefix, alike in grouped(_operands("||", parts), _prefix).items():
            if not prefix or len(alike) == 1:
                merged += alike
            elif prefix == "X":
                merged.append(self._next(self.any_of([one.parts[0] for one in alike])))
            else:
                inner = self.any_of([one.parts[1] for one in alike])
                merged.append(self.eventually(inner) if prefix == "F" else self._always(inner))
        return self._junction("||", merged)

    def eventually(self, claim: Claim) -> Claim:
        while claim.kind == "U":
            claim = claim.parts[1]
        is_same = claim in (self.true, self.false) or _prefix(claim) == "G F"
        return claim if is_same else self._make("U", (self.true, claim))

    def _always(self, claim: Claim) -> Claim:
        while claim.kind == "R":
            claim = claim.parts[1]
        if claim.kind == "&&" and not claim.timeless:
            timeless = self.all_of([part for part in claim.parts if part.timeless])
            others = [part for part in claim.parts if not part.timeless]
            return self.all_of([self._always(part) for part in (timeless, *others)])
        is_same = claim in (self.true, self.false) or (claim.eventually or self.true).always
        return claim if is_same else self._make("R", (self.false, claim))

    def _next(self, claim: Claim) -> Claim:
        return claim if claim in (self.true, self.false) else self._make("X", (claim,))

    def _temporal(self, kind: Kind, left: Claim, right: Claim) -> Claim:
        # With the first as its right side it is decided at once; with the second as its left, too.
        ending, going = (self.true, self.false) if kind in "UW" else (self.false, self.true)
        if right is ending or left is going or left is right:
            return right
        if kind in "UR":
            if right is going:
                return going
            if left is ending:
                return self.eventually(right) if kind == "U" else self._always(right)
        elif left is ending:
            return ending
        elif right is going:
            return self._always(left) if kind == "W" else self.eventually(left)
        return self._make(kind, (left, right))

    def _junction(self, kind: Kind, parts: list[Claim]) -> Claim:
        decisive = self.false if kind == "&&" else self.true
        if decisive in parts:
            return decisive
        # Together they may have a value where one of them has none.
        if 1 < len(timeless := [part for part in parts if part.timeless]) < len(parts):
            together = self._junction(kind, _operands(kind, timeless))
            parts = [together, *[part for part in parts if not part.timeless]]
        return parts[0] if len(parts) == 1 else self._make(kind, tuple(parts))

    def _make(self, kind: Kind, parts: tuple[Claim, ...]) -> Claim:
        key = kind, frozenset(parts) if kind in ("&&", "||") else parts
        if key not in self._made:
            self._made[key] = Claim(kind, parts)
        return self._made[key]

    def disjuncts(self, claim: Claim) -> list[Disjunct]:
        """Of a simplified claim. Those with the same recurrences are one."""
        found = []
        for recurrences, alike in grouped(
            self._disjuncts(claim, ()), lambda c: c.recurrences
        ).items():
            either = self.any_of([self.all_of(disjunct.obligations) for disjunct in alike])
            found.append(Disjunct(tuple(_operands("&&", [either])), recurrences))
        return found

    def choices(self, disjunct: Disjunct) -> list[Disjunct]:
        """One for each way to meet its last obligation."""
        *others, last = disjunct.obligations
        ways = _operands("||", [last.eventually or last])
        ways = [self.eventually(way) for way in ways] if last.eventually else ways
        is_split = len(ways) > 1 and not (last.eventually or last).timeless
        return [
            Disjunct((*others, way), disjunct.recurrences) for way in (ways if is_split else [last])
        ]

    def _disjuncts(self, claim: Claim, assumed: tuple[Recurrence, ...]) -> Iterator[Disjunct]:
        for choice in _operands("||", [claim]):
            parts = {part: self._recurrence(part) for part in _operands("&&", [choice])}
            rest = tuple([part for part, recurrence in parts.items() if recurrence is None])
            recurrences = (*assumed, *filter(None, parts.values()))
            if len(rest) == 1 and rest[0].kind == "||":
                yield from self._disjuncts(rest[0], recurrences)
            else:
                yield Disjunct(rest, recurrences)

    def _recurrence(self, claim: Claim) -> Recurrence | None:
        often = settled = self.false
        for part in _operands("||", [claim]):  # it has at most one of each prefix
            if (inner := part.always and part.always.eventually) and inner.timeless:
                often = inner
            elif (inner := part.eventually and part.eventually.always) and inner.timeless:
                settled = inner
            else:
                return None
        return Recurrence(often, settled)


def _operands(kind: Kind, parts: Iterable[Claim]) -> list[Claim]:
    flat = [one for part in parts for one in (part.parts if part.kind == kind else (part,))]
    return list(dict.fromkeys(flat))


def _prefix(claim: Claim) -> str:
    if claim.always and claim.always.eventually:
        return "G F"
    return "F" if claim.eventually else "X" if claim.kind == "X" else ""
