"""Sets of positions of runs. A position is a state, and the label of the step taken from it.

    val(P.n > 0) && !{a(1)}       the states with n > 0 for all labels; but none for `a(1)`

Like a `LabelSet`, such a set has a default, the shapes that are exceptions to that, and the labels
that are exceptions to their shape. Two more shapes stand for the positions without a label.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import and_, or_
from typing import TypeAlias, TypeVar, cast

from wms_symbolic.checking.arenas.alphabet import Alphabet, Selection
from wms_symbolic.checking.arenas.label_sets import LabelSet
from wms_symbolic.checking.arenas.predicates import Predicates
from wms_symbolic.checking.game.action_formulas import Doubt
from wms_symbolic.checking.linear.claims import Claim
from wms_symbolic.errors import InputError
from wms_symbolic.graphs import grouped
from wms_symbolic.system.transition_system import States

_Part = TypeVar("_Part")

Key: TypeAlias = tuple[int, ...]
"""Nothing for the default, a shape's number, or that and a label's."""

STAYING: Key = (-1,)
"""The run stays in a deadlock."""
UNTAKEN: Key = (-2,)
"""The step is yet to come, so neither `{a}` nor `!{a}` is known to hold."""


class Moments(dict[Key, States]):
    """The states for each label. It has no entry that its fallback would give too."""

    def __missing__(self, key: Key) -> States:
        return self[key[:-1]]

    def joined(self, operation: Callable[[States, States], States], other: "Moments") -> "Moments":
        found = Moments()
        for key in sorted(self.keys() | other.keys()):
            states = operation(self[key], other[key])
            if not key or states != found[key]:
                found[key] = states
        return found

    def both(self, other: "Moments") -> "Moments":
        return self.joined(and_, other)

    def either(self, other: "Moments") -> "Moments":
        return self.joined(or_, other)


def folded(operation: Callable[[_Part, _Part], _Part], parts: Sequence[_Part]) -> _Part:
    """By halves, since each may add an exception."""
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    return operation(folded(operation, parts[:half]), folded(operation, parts[half:]))


def classes(sets: Iterable[Moments]) -> Iterator[tuple[Key, LabelSet]]:
    """The sets of labels that none of these tells apart, each with the key of one member."""
    split = [one for one in sets if len(one) > 1]
    keys = sorted({key for one in split for key in one if key > ()} - {STAYING, UNTAKEN})
    alike = grouped([(), *keys], lambda key: tuple([one[key] for one in split]))
    leader = {key: group[0] for group in alike.values() for key in group}
    exceptions: dict[Key, list[Key]] = {group[0]: [] for group in alike.values()}
    for key in keys:
        if leader[key] != (outer := leader.get(key[:-1], ())):
            exceptions[leader[key]].append(key)
            exceptions[outer].append(key)
    for key, listed in exceptions.items():
        shapes = frozenset([one[0] for one in listed if len(one) == 1])
        labels = frozenset([(one[0], one[1]) for one in listed if len(one) == 2])
        yield key, LabelSet(not key, shapes, labels)


class Timeless:
    """Gives the moments of an arena at which timeless claims surely hold, or possibly.

    It has a `doubt` once those differ for a claim that it was asked about. `lacking` has the states
    in which each predicate has no value, if there are any.
    """

    def __init__(self, alphabet: Alphabet, predicates: Predicates) -> None:
        self._arena = arena = alphabet.arena
        self._predicates = predicates
        self._found: dict[Claim, tuple[Moments, Moments]] = {}
        self.all, self.none = Moments({(): arena.states}), Moments({(): arena.empty})
        self.has_doubt = False
        self.lacking: dict[Claim, States] = {}

    def of(self, claim: Claim, surely: bool) -> Moments:
        sure, possible = self._bounds(claim)
        self.has_doubt |= sure != possible
        return sure if surely else possible

    def _bounds(self, claim: Claim) -> tuple[Moments, Moments]:
        if claim in self._found:
            return self._found[claim]
        if claim.meaning is None:
            operation = Moments.either if claim.kind == "||" else Moments.both
            neutral = self.none if claim.kind == "||" else self.all
            parts = [self._bounds(part) for part in claim.parts] or [(neutral, neutral)]
            sure, possible = zip(*parts, strict=True)
            found = folded(operation, sure)
            self._found[claim] = found, found if sure == possible else folded(operation, possible)
        else:
            self._found[claim] = self._leaf(claim)
        return self._found[claim]

    def any_of(self, parts: Sequence[Moments]) -> Moments:
        return folded(Moments.either, parts or [self.none])

    def without(self, moments: Moments, others: Moments) -> Moments:
        return moments.joined(self._arena.minus, others)

    def _leaf(self, claim: Claim) -> tuple[Moments, Moments]:
        if claim.kind == "unknown":
            return self.none, self.all
        if claim.kind == "state":
            truth = self._predicates.truth(claim.node, claim.environment)
            if truth.lacking != self._arena.empty:
                self.lacking[claim] = truth.lacking
            return Moments({(): truth.true}), Moments({(): truth.true | truth.lacking})
        negated, selection, doubt = selected(claim)
        sure = possible = self._labelled(selection.labels)
        if doubt is not None and doubt.selection.enabled != self._arena.empty:
            possible = self.any_of([sure, self._labelled(doubt.selection.labels)])
        if not negated:
            return sure, possible
        taken = Moments({(): self._arena.states, UNTAKEN: self._arena.empty})
        return self.without(taken, possible), self.without(taken, sure)

    def _labelled(self, labels: LabelSet) -> Moments:
        states = self._arena.empty, self._arena.states
        found = Moments({(): states[labels.default]})
        found |= {(shape,): states[labels.has_shape(shape)] for shape in labels.shapes}
        found |= {label: states[labels.has(*label)] for label in labels.labels}
        if labels.default:
            found[STAYING] = found[UNTAKEN] = self._arena.empty
        return found


def selected(claim: Claim) -> tuple[bool, Selection, Doubt | None]:
    """Of a leaf about the step: whether it is negated, its steps, and those in doubt."""
    return cast(tuple[bool, Selection, Doubt | None], claim.meaning)


def doubt_about(claim: Claim) -> InputError:
    """Why a leaf that is not about the state may be unknown."""
    doubt = selected(claim)[2] if claim.kind == "step" else None
    return doubt.error if doubt else cast(InputError, claim.meaning)
