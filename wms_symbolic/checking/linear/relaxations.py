"""Keeps most of many obligations out of a tester, which may need a place for each of their subsets.

    (forall j: Nat. G ({req(j)} => F {ack(j)})) => f          starts as          f

Without a run, it is done. If the run breaks some that were left out, these are tried in turn:

1. Each is replaced by its *shadow*: what its own product with the arena shows of the moments that
   a run must have. That says all, if the model's state shows whether a request is open. In any
   case, a run has `G F {req(j)} => G F {ack(j)}`.
2. A run is sought that grants a *wish* for each broken one: `G F {ack(j)}`, which takes no place.
3. One whose wish cannot be granted joins the tester.
"""

from collections.abc import Callable

from wms_symbolic.checking.linear.claims import Claim
from wms_symbolic.checking.linear.moments import Moments
from wms_symbolic.checking.linear.obligations import Disjunct, Recurrence
from wms_symbolic.checking.linear.tester import Recurring, Tableau, Tester
from wms_symbolic.graphs import reachable

Shadow = tuple[Moments, list[Recurring]]


class Relaxation:
    """Of a disjunct, without its `spare` obligations."""

    def __init__(
        self, tableau: Tableau, disjunct: Disjunct, shadow: Callable[[Claim], Shadow]
    ) -> None:
        self._tableau = tableau
        self._disjunct = disjunct
        self._shadow = shadow
        self._meter = tableau.alphabet.arena.meter
        self._recurring = [self._moments(one) for one in disjunct.recurrences]
        self._allowed: Moments | None = None
        self._granted: list[Claim] = []
        self._wished: list[Claim] = []
        branching = [one for one in disjunct.obligations if _branches(one)]
        # Only a whole tester finds a shortest prefix, so it may be larger if there can be one.
        may_end = not disjunct.recurrences and not any(one.always for one in disjunct.obligations)
        is_few = len(branching) <= self._meter.tuning.few_obligations * (1 + may_end)
        # The last is the negation of what an implication claims.
        self.spare = [] if is_few else branching[:-1]

    @property
    def has_shadows(self) -> bool:
        return self._allowed is not None

    @property
    def has_wishes(self) -> bool:
        """If so, it proves nothing that its tester has no run."""
        return bool(self._wished)

    def tester(self) -> Tester:
        tableau, spare = self._tableau, set(self.spare)
        goals = [goal for one in self._granted + self._wished for goal in _goals(one)]
        wishes = [Recurring(tableau.timeless.of(goal, tableau.surely)) for goal in goals]
        kept = [one for one in self._disjunct.obligations if one not in spare]
        return Tester(tableau, kept, self._recurring + wishes, self._allowed)

    def after_breach(self, broken: list[Claim]) -> None:
        """Ask more of the next run."""
        if self.has_shadows:
            self._granted += self._wished
            self._wished = [one for one in broken if one not in self._granted and _goals(one)]
            if not self._wished:
                self._join(broken[0])
            return
        self._meter.decide(f"assume the shadows of {len(self.spare):,} obligations")
        allowed = self._tableau.timeless.all
        for always, often in [self._shadow(one) for one in self.spare]:
            allowed = allowed.both(always)
            self._recurring += often
        self._recurring += [self._moments(one) for one in map(_weakened, self.spare) if one]
        self._allowed = allowed

    def after_denial(self) -> None:
        """Halve the wishes that no run grants, until one is to blame."""
        if len(self._wished) == 1:
            self._join(self._wished[0])
        else:
            del self._wished[len(self._wished) // 2 :]

    def _join(self, obligation: Claim) -> None:
        self._meter.decide(f"add one of {len(self.spare):,} obligations to the tester")
        self.spare.remove(obligation)
        self._granted, self._wished = [], []

    def _moments(self, recurrence: Recurrence) -> Recurring:
        timeless = self._tableau.timeless
        often, settled = (timeless.of(claim, self._tableau.surely) for claim in recurrence)
        is_justice = settled == timeless.none
        return Recurring(often, None if is_justice else timeless.without(timeless.all, settled))


def _branches(claim: Claim) -> bool:
    while inner := claim.parts[0] if claim.kind == "X" else claim.always:
        claim = inner
    return not claim.timeless


def _weakened(claim: Claim) -> Recurrence | None:
    """`G (p || F q)` implies `F G p || G F q`."""
    if (body := claim.always) and body.kind == "||" and len(body.parts) == 2:
        idle, waiting = sorted(body.parts, key=lambda part: not part.timeless)
        if idle.timeless and waiting.kind == "U" and waiting.parts[1].timeless:
            return Recurrence(waiting.parts[1], idle)
    return None


def _goals(claim: Claim) -> list[Claim]:
    """The timeless claims that its eventualities wait for."""
    waiting = [one for one in reachable(claim, lambda one: one.parts) if one.kind in "UM"]
    return [goal for one in waiting if (goal := one.parts[one.kind == "U"]).timeless]
