"""Looks for a fair run on which a claim holds, in the product of its tester and an arena.

    F {crash}                     a shortest path to a `crash`: whatever follows, the claim holds
    F ({req} && G !{ack})         a lasso with a `req`, and no `ack` from there on

A tester for many obligations may have a place for each of their subsets. So most are first left
out. If a run breaks one, each is replaced by its *shadow*: what its own product with the arena
shows of the states and steps that a run must have. Only those still broken then join the tester.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from wms_symbolic.checking.arenas.label_sets import EVERYTHING
from wms_symbolic.checking.cycles.conditions import Arc, Demand, fairness
from wms_symbolic.checking.cycles.products import Lasso, Product
from wms_symbolic.checking.linear.claims import Claim
from wms_symbolic.checking.linear.linear_form import LinearForm
from wms_symbolic.checking.linear.moments import Moments
from wms_symbolic.checking.linear.obligations import Case, Recurrence
from wms_symbolic.checking.linear.runs import FALSE, TRUE, Run, Truths
from wms_symbolic.checking.linear.tester import FREE, Recurring, Tableau, Tester
from wms_symbolic.system.paths.routes import Path
from wms_symbolic.system.tracing import replayed
from wms_symbolic.system.transition_system import States


class Finding(NamedTuple):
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

    def __init__(self, form: LinearForm, tableau: Tableau) -> None:
        self._form = form
        self._tableau = tableau
        self._alphabet = tableau.alphabet
        self._arena = tableau.alphabet.arena
        self._found: dict[Case, Finding | None] = {}
        self.is_conclusive = True

    def shortest(self, cases: Iterable[Case], known: Callable[[], None]) -> Finding | None:
        """`known` is called as soon as there is sure to be one."""
        found = []
        for case in cases:
            if case not in self._found:
                self._found[case] = self._refined(case, known)
            if (finding := self._found[case]) is not None:
                known()
                found.append(finding)
        return min(found, key=lambda finding: finding.length, default=None)

    def exists(self, cases: Iterable[Case]) -> bool:
        """It stops before it has the run, where it can."""

        def stop() -> None:
            raise _Exists

        with suppress(_Exists):
            return self.shortest(cases, stop) is not None
        return True

    def sometimes(self, claim: Claim) -> bool:
        """Whether a timeless claim holds at some position."""
        tester, arena = Tester(self._tableau, [claim]), self._arena
        for arc in tester.leaving(tester.start):
            if arc.route is None or arc.route.basis.enabled(arc.guard) != arena.empty:
                return True
        return False

    def continued(self, prefix: Path[Hashable]) -> Run | None:
        """A fair run that starts with this path."""
        return self._continued(Tester(self._tableau, ()), prefix)[0]

    def _refined(self, case: Case, known: Callable[[], None]) -> Finding | None:
        arena, tableau = self._arena, self._tableau
        branching = [one for one in case.obligations if not (one.always or one).timeless]
        # The last is the negation of what an implication claims.
        spare = branching[:-1] if len(branching) > arena.tuning.few_obligations else []
        kept = [one for one in case.obligations if one not in set(spare)]
        recurring, allowed = [self._recurring(one) for one in case.recurrences], None
        while True:
            tester = Tester(tableau, kept, recurring, allowed)
            may_end = not case.recurrences and not any(one.always for one in spare)
            found, is_inside = self._search(tester, may_end, (lambda: None) if spare else known)
            if found is None:
                self.is_conclusive &= is_inside
                return None
            truths = Truths(self._form, found.run, arena.space)
            needed = TRUE if tableau.surely else FALSE + 1
            broken = [one for one in spare if truths.of(one)[0] < needed]
            if not broken:
                return found
            if allowed is None:
                arena.meter.decide(f"assume the shadows of {len(spare):,} obligations")
                allowed, more = self._shadows(spare)
                recurring += more
            else:
                arena.meter.decide(f"add one of {len(spare):,} obligations to the tester")
                kept.append(broken[0])
                spare.remove(broken[0])

    def _recurring(self, recurrence: Recurrence) -> Recurring:
        timeless = self._tableau.timeless
        often, settled = (timeless.of(claim, self._tableau.surely) for claim in recurrence)
        is_justice = settled == timeless.none
        return Recurring(often, None if is_justice else timeless.without(timeless.all, settled))

    def _shadows(self, obligations: Sequence[Claim]) -> tuple[Moments, list[Recurring]]:
        allowed, recurring = self._tableau.timeless.all, []
        for claim in obligations:
            tester = Tester(self._tableau, [claim])
            reached = Product(self._alphabet, tester.leaving, tester.start).reached
            always, often = tester.shadow(reached)
            allowed = allowed.both(always)
            recurring += often
        return allowed, recurring

    def _search(
        self, tester: Tester, may_end: bool, known: Callable[[], None]
    ) -> tuple[Finding | None, bool]:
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
            return Finding(self._run(path), path), False
        lasso = product.lasso(self._demands(tester), known)
        if lasso is None:
            return None, all(states & arena.inner == states for states in reached.values())
        for _ in range(arena.tuning.unfair_components):
            if not goal or (path := product.path_to(goal)) is None:
                break
            run, beyond = self._continued(tester, path)
            if run is not None:
                return Finding(run, path), False
            goal = {place: arena.minus(states, beyond) for place, states in goal.items()}
        return Finding(self._looped(lasso).shortened()), False

    def _continued(self, tester: Tester, prefix: Path[Hashable]) -> tuple[Run | None, States]:
        """Also the states that can follow the prefix."""
        product = Product(self._alphabet, tester.leaving, FREE, prefix.states[-1])
        beyond = product.reached[FREE]
        if (lasso := product.lasso(self._demands(tester))) is None:
            return None, beyond
        start, rest = self._run(prefix), self._looped(lasso)
        run = Run(start.start, start.stem + rest.stem, rest.loop)
        return run.shortened(len(start.stem)), beyond

    def _demands(self, tester: Tester) -> list[Demand]:
        return [*tester.demands(), *self._fairness]

    @cached_property
    def _fairness(self) -> list[Demand]:
        kind = self._form.fairness
        return [] if kind is None else fairness(self._alphabet, kind == "strong")

    def _run(self, path: Path[Hashable]) -> Run:
        """It is endless if it ends in a deadlock."""
        arena, end = self._arena, path.states[-1]
        idle = arena.minus(end & arena.inner, self._alphabet.select(EVERYTHING).enabled)
        steps = replayed(arena.space, path)
        return Run(arena.space.pick(path.states[0]), steps, endless=idle == end)

    def _looped(self, lasso: Lasso) -> Run:
        space = self._arena.space
        start = space.pick(lasso.stem.states[0])
        return Run(start, replayed(space, lasso.stem), replayed(space, lasso.loop))


def _until_free(tester: Tester, place: Hashable) -> Iterable[Arc]:
    return () if place == FREE else tester.leaving(place)
