"""Looks for a fair run on which a claim holds, in the product of its tester and an arena.

F {crash}                     a shortest path to a `crash`: whatever follows, the claim holds
F ({req} && G !{ack})         a lasso with a `req`, and no `ack` from there on
"""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import cached_property, partial
from math import inf
from typing import NamedTuple

from wms_symbolic.checking.cycles.conditions import Arc, Constraint, fairness
from wms_symbolic.checking.cycles.products import Lasso, Product
from wms_symbolic.checking.linear.claims import Claim
from wms_symbolic.checking.linear.linear_form import LinearForm
from wms_symbolic.checking.linear.obligations import Disjunct, Obligations
from wms_symbolic.checking.linear.relaxations import Relaxation, Shadow
from wms_symbolic.checking.linear.runs import TRUE, UNKNOWN, Run, Truths
from wms_symbolic.checking.linear.tester import FREE, Tableau, Tester
from wms_symbolic.system.paths.routes import Path
from wms_symbolic.system.tracing import replayed
from wms_symbolic.system.transition_system import States


class Witness(NamedTuple):
    """A run. After its `prefix`, if it has one, it only has to meet recurrences and be fair."""

    run: Run
    prefix: Path[Hashable] | None = None

    @property
    def length(self) -> int:
        return len(self.run.steps) if self.prefix is None else self.prefix.length


class _Exists(Exception):
    pass


class RunSearch:
    """It `is_conclusive` as long as no obligation has come to the border of the arena."""

    def __init__(self, form: LinearForm, obligations: Obligations, tableau: Tableau) -> None:
        self._form = form
        self._obligations = obligations
        self._tableau = tableau
        self._alphabet = tableau.alphabet
        self._arena = tableau.alphabet.arena
        self._found: dict[Disjunct, Witness | None] = {}
        self._shadows: dict[Claim, Shadow] = {}
        self.is_conclusive = True

    def shortest(self, disjuncts: Iterable[Disjunct], known: Callable[[], None]) -> Witness | None:
        """`known` is called as soon as there is sure to be one.

        A disjunct without recurrences goes first, since its prefix is a shortest one. Once there is
        a run, the search for a shorter one among the others has limited work.
        """
        meter, end, found = self._arena.meter, inf, []
        for disjunct in sorted(disjuncts, key=lambda disjunct: bool(disjunct.recurrences)):
            if disjunct not in self._found:
                if meter.total > end:
                    break
                self._found[disjunct] = self._refined(disjunct, known)
            if (witness := self._found[disjunct]) is not None:
                known()
                found.append(witness)
                end = min(end, meter.total + meter.tuning.extra_work)
        return min(found, key=lambda witness: witness.length, default=None)

    def exists(self, disjuncts: Iterable[Disjunct]) -> bool:
        """It stops before it has the run, where it can."""

        def stop() -> None:
            raise _Exists

        with suppress(_Exists):
            return self.shortest(disjuncts, stop) is not None
        return True

    def sometimes(self, claim: Claim) -> bool:
        """Whether a timeless claim holds at some position."""
        tester, arena = Tester(self._tableau, [claim]), self._arena
        for arc in tester.leaving(tester.start):
            if arc.route is None or arc.route.basis.enabled(arc.guard) != arena.empty:
                return True
        return False

    def continued(self, prefix: Path[Hashable]) -> Run | None:
        """A fair run that starts with this path, unless it is so long that it would bury that."""
        longest = self._arena.tuning.longest_continuation
        return self._continued(Tester(self._tableau, ()), prefix, longest)[0]

    def _refined(self, disjunct: Disjunct, known: Callable[[], None]) -> Witness | None:
        relaxed = Relaxation(self._tableau, disjunct, self._shadow)
        least = TRUE if self._tableau.surely else UNKNOWN
        while True:
            is_whole = not relaxed.spare
            may_end, tell = (
                is_whole and not disjunct.recurrences,
                known if is_whole else lambda: None,
            )
            found, is_inside = self._search(relaxed.tester(), may_end, tell)
            if found is not None:
                truths = Truths(self._form, found.run, self._arena.space)
                if not (broken := [one for one in relaxed.spare if truths.of(one)[0] < least]):
                    return found
                # Each way to violate the conclusion may need other assumptions.
                if relaxed.has_shadows and len(choices := self._obligations.choices(disjunct)) > 1:
                    return self.shortest(choices, known)
                relaxed.after_breach(broken)
            elif relaxed.has_wishes:
                relaxed.after_denial()
            else:
                self.is_conclusive &= is_inside
                return None

    def _shadow(self, claim: Claim) -> Shadow:
        if claim not in self._shadows:
            tester = Tester(self._tableau, [claim])
            product = Product(self._alphabet, tester.leaving, tester.start)
            self._shadows[claim] = tester.shadow(product.reached)
        return self._shadows[claim]

    def _search(
        self, tester: Tester, may_end: bool, known: Callable[[], None]
    ) -> tuple[Witness | None, bool]:
        """Also whether the product stays off the border. If it `may_end`, a prefix is enough."""
        arena = self._arena
        leaving = partial(_until_free, tester) if may_end else tester.leaving
        product = Product(self._alphabet, leaving, tester.start)
        reached = product.reached
        goal = tester.discharged(reached) if may_end or tester.start != FREE else {}
        arena.meter.decide(f"search a product with {len(reached):,} places")
        if may_end and goal:
            known()
            path = product.path_to(goal)
            assert path is not None
            return Witness(self._run(path), path), False
        lasso = product.lasso(self._constraints(tester), known)
        if lasso is None:
            return None, all(states & arena.inner == states for states in reached.values())
        for _ in range(arena.tuning.unfair_prefixes):
            if not goal or (path := product.path_to(goal)) is None:
                break
            run, beyond = self._continued(tester, path)
            if run is not None:
                return Witness(run, path), False
            goal = {place: arena.minus(states, beyond) for place, states in goal.items()}
        return Witness(self._looped(lasso).shortened()), False

    def _continued(
        self, tester: Tester, prefix: Path[Hashable], longest: float = inf
    ) -> tuple[Run | None, States]:
        """Also the states that can follow the prefix."""
        product = Product(self._alphabet, tester.leaving, FREE, prefix.states[-1])
        beyond = product.reached[FREE]
        lasso = product.lasso(self._constraints(tester))
        if lasso is None or lasso.stem.length + lasso.loop.length > longest:
            return None, beyond
        start, rest = self._run(prefix), self._looped(lasso)
        return Run(start.start, start.stem + rest.stem, rest.loop), beyond

    def _constraints(self, tester: Tester) -> list[Constraint]:
        return [*tester.constraints(), *self._fairness]

    @cached_property
    def _fairness(self) -> list[Constraint]:
        kind = self._form.fairness
        return [] if kind is None else fairness(self._alphabet, kind == "strong")

    def _run(self, path: Path[Hashable]) -> Run:
        """It is endless if it ends in a deadlock."""
        space, end = self._arena.space, path.states[-1]
        is_stuck = self._alphabet.deadlocks(end) == end
        return Run(space.pick(path.states[0]), replayed(space, path), endless=is_stuck)

    def _looped(self, lasso: Lasso) -> Run:
        space = self._arena.space
        start = space.pick(lasso.stem.states[0])
        return Run(start, replayed(space, lasso.stem), replayed(space, lasso.loop))


def _until_free(tester: Tester, place: Hashable) -> Iterable[Arc]:
    return () if place == FREE else tester.leaving(place)
