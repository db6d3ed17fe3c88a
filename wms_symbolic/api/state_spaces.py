"""The reachable states of a model, and the questions that users ask about them.

Each method imports what it needs, so that a mere count loads no checker.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from wms_symbolic.api.held_spaces import HeldSpace
from wms_symbolic.api.user_calls import Items, guarded
from wms_symbolic.reports.wording import digits

if TYPE_CHECKING:
    from wms_symbolic.api.conversions.dd_functions import Bits
    from wms_symbolic.api.given_formulas import FormulaLike
    from wms_symbolic.api.loaded_models import LoadedModel
    from wms_symbolic.api.results.check_results import Result
    from wms_symbolic.api.results.coverage_results import Coverage
    from wms_symbolic.api.results.lifecycles import Lifecycle
    from wms_symbolic.api.results.refinements import Refinement
    from wms_symbolic.api.results.replay_results import Replay, TraceLike
    from wms_symbolic.api.results.told_traces import Trace
    from wms_symbolic.api.state_sets import StateSet
    from wms_symbolic.api.states.single_states import State
    from wms_symbolic.reports.files.outputs import AnyPath
    from wms_symbolic.reports.files.revisions import Listener
    from wms_symbolic.reports.graphs.chart_layouts import Layout
    from wms_symbolic.reports.profiles.profile import Profile
    from wms_symbolic.reports.text.structure import Structure


class StateSpace(HeldSpace):
    """The states of a model as a BDD. `Model.explore` gives one that is explored.

    A method that needs all states goes on exploring if the space is not complete, and raises
    LimitReached if a limit stops it. After that or Ctrl-C, the space can be used as before.
    """

    def __repr__(self) -> str:
        bound = "" if self.complete else "at least "
        return f"<StateSpace of {self.model.name}: {bound}{digits(self.count())} states>"

    def _repr_html_(self) -> str:
        from wms_symbolic.reports.html.notebooks import space_html

        model = self.model
        return space_html(model.name, model.network, self.count(), self.complete, self.nodes())

    @property
    @guarded
    def states(self) -> StateSet:
        """All reachable states."""
        from wms_symbolic.api.state_sets import StateSet

        return StateSet(self, self._explored().reached)

    @property
    @guarded
    def found(self) -> StateSet:
        """The states found so far, without exploring further.

        The set stays as it is when the exploration goes on. It and the sets made from it have all
        methods of a StateSet, and `trace_to` takes them; `~` gives the others that were found.
        """
        from wms_symbolic.api.results.found_states import found_states

        return self.states if self.complete else found_states(self, self._monitor)

    @property
    @guarded
    def initial(self) -> StateSet:
        """The set of just the initial state."""
        from wms_symbolic.api.state_sets import StateSet

        return StateSet(self, self._explored().initial)

    @guarded
    def post(self, states: StateSet | State, action: str | None = None) -> StateSet:
        """The states that one step leads to from `states`.

        `action` selects the steps: an action's name, whatever its arguments, or anything that may
        stand in a modality, such as `write(0) || tau` or `true*`.
        """
        from wms_symbolic.api.stepping import image

        return image(self, states, action, forward=True)

    @guarded
    def pre(self, states: StateSet | State, action: str | None = None) -> StateSet:
        """The reachable states with a step into `states`. `action` is as for `post`."""
        from wms_symbolic.api.stepping import image

        return image(self, states, action, forward=False)

    @guarded
    def satisfying(self, formula: FormulaLike) -> StateSet:
        """The reachable states in which a formula holds. It is given as for `check`.

        An invariant holds in a state if its expression is true there and in all states after it.
        A linear-time formula is about runs, and is refused.
        """
        from wms_symbolic.api.stepping import satisfying

        return satisfying(self, formula)

    @guarded
    def trace_to(self, states: StateSet | State) -> Trace | None:
        """A shortest trace from the initial state into `states`, or None if there are none.

        For a set from `found`, or a state in that, nothing more is explored, and the trace is a
        shortest one among the states found.
        """
        from wms_symbolic.api.results.found_states import holder_of
        from wms_symbolic.api.results.told_traces import Trace
        from wms_symbolic.api.state_sets import members_of
        from wms_symbolic.system.tracing import shortest_trace

        if (holder := holder_of(self, states, self._monitor)) is not None:
            return holder.trace_to(states)
        self.system.explore()
        target = members_of(self, states)
        if target == self.system.empty:
            return None
        return Trace.of(self.model.network, shortest_trace(self.system, target))

    @guarded
    def bits(self) -> dict[str, Bits]:
        """For each slot, its variables in `StateSet.to_dd` and the values that they encode."""
        from wms_symbolic.api.conversions.dd_functions import legend

        self.system.explore()
        return legend(self.symbolic)

    @guarded
    def transitions(self) -> int:
        """The number of distinct (source, label, target) triples."""
        return self._explored().transitions()

    @guarded
    def deadlocks(self) -> int:
        """The number of reachable states that have no step."""
        return self._explored().count_deadlocks()

    @guarded
    def deadlock_trace(self) -> Trace | None:
        """A shortest trace to a deadlock, or None if there is no deadlock."""
        if not self.deadlocks():
            return None
        from wms_symbolic.api.results.told_traces import Trace
        from wms_symbolic.system.tracing import deadlock_trace

        return Trace.of(self.model.network, deadlock_trace(self.system))

    def check(self, formula: FormulaLike, *, expect: bool = False) -> Result:
        """Decide a formula in the initial state.

        `formula` is mu-calculus text, `ltl(...)`, `invariant(...)`, or a file: a Path, or a string
        that ends in `.mcf` or `.ltl`. `expect` is as for `check_all`. Raises InputError if it is
        wrong, Undecided if the tool cannot decide it, and EvaluationError if it needs a term that
        has no value.
        """
        (result,) = self.check_all([formula], expect=expect)
        if result.refusal is not None:
            raise result.refusal
        return result

    def check_all(
        self,
        formulas: Iterable[FormulaLike],
        *,
        expect: bool = False,
        html: AnyPath | None = None,
        trace_dir: AnyPath | None = None,
        junit: AnyPath | None = None,
    ) -> Iterator[Result]:
        """A result for each formula in turn, exploring once for all of them.

        All are read before this returns. One that cannot be decided has a result with a `refusal`.
        With `expect`, each is `expected` to hold unless a comment in it says `% expect: fails`.
        As the results come, they are put on the page `html` and in the report `junit`, and their
        traces in `trace_dir`.
        """
        from wms_symbolic.api.results.checks import in_order

        found = self.check_as_completed(
            formulas, expect=expect, html=html, trace_dir=trace_dir, junit=junit
        )
        return Items(self, in_order(found))

    def check_as_completed(
        self,
        formulas: Iterable[FormulaLike],
        *,
        expect: bool = False,
        html: AnyPath | None = None,
        trace_dir: AnyPath | None = None,
        junit: AnyPath | None = None,
        on_revision: Listener | None = None,
    ) -> Iterator[tuple[int, Result]]:
        """As `check_all`, but gives each result when it is known, with its formula's index.

        `on_revision` hears of each change to the page and the report, for a caller that may abandon
        the run without ending the iteration: see `reports.files.revisions`.
        """
        from wms_symbolic.api.given_formulas import as_formula
        from wms_symbolic.api.results.checks import as_completed

        given = list(map(as_formula, formulas))
        start = partial(as_completed, self, given, expect, html, trace_dir, junit, on_revision)
        return Items(self, self.call(start))

    @guarded
    def lifecycle(
        self,
        of: str,
        allowed: AnyPath | None = None,
        *,
        traces: bool = True,
        outputs: Iterable[AnyPath] = (),
        trace_dir: AnyPath | None = None,
        interim: Callable[[Lifecycle], None] = lambda _: None,
        layout: Layout = "auto",
    ) -> Lifecycle:
        """The changes that an expression over agents' variables goes through, and their causes.

        `allowed` is the path of a table of permitted changes, with lines like `Old -> New, Other`.
        Each other change gets a shortest trace, which is most of the work, unless `traces` is off.
        `outputs` are files as for `Lifecycle.save`, and `trace_dir` is a folder for the traces.
        `interim` gets the lifecycle as soon as its changes are known, and again with the traces.
        Its pictures have this `layout`: a "graph", a "matrix", or whichever is easier to read.
        """
        from wms_symbolic.api.results.lifecycles import lifecycle

        return lifecycle(self, of, allowed, traces, outputs, trace_dir, interim, layout)

    @guarded
    def coverage(self, *, interim: Callable[[Coverage], None] = lambda _: None) -> Coverage:
        """The actions in the model's text that can never happen, and why.

        It explores only until that is known. Now and then, and before a limit raises LimitReached,
        `interim` gets an incomplete result with the actions that have not happened so far.
        """
        from wms_symbolic.api.results.coverage_results import coverage

        return coverage(self, interim)

    @guarded
    def refines(self, spec: LoadedModel | AnyPath, hide: str | Iterable[str] = ()) -> Refinement:
        """Whether each trace, without silent steps and the actions to `hide`, is one of `spec`.

        `spec` is a Model, or the path of one, which then gets those of this model's constants that
        it declares too. It explores only as far as needed. Raises EvaluationError, with a trace,
        if either side needs a term that has no value.
        """
        from wms_symbolic.api.results.refinements import refinement

        return refinement(self, spec, hide)

    @guarded
    def replay(
        self,
        trace: TraceLike,
        observe: str | Iterable[str] | None = None,
        *,
        interim: Callable[[int], None] = lambda _: None,
    ) -> Replay:
        """See `Model.replay`. It explores only if that pays, and gains from a complete space.

        `interim` is told now and then how many labels are known to fit.
        """
        from wms_symbolic.api.results.fitted_runs import fitted

        return fitted(self.system, trace, observe, interim)

    @guarded
    def info(self) -> Structure:
        """The agents, slots, variable order and read/write matrix, as far as explored."""
        from wms_symbolic.reports.text.structure import structure

        return structure(self.symbolic)

    @guarded
    def profile(self) -> Profile:
        """The variables, summands and rules that have cost the most, as far as explored."""
        from wms_symbolic.reports.profiles.profile import profile

        return profile(self.symbolic)

    @guarded
    def export(self, path: AnyPath, *, force: bool = False, hide: str | Iterable[str] = ()) -> int:
        """Write all states and transitions to an `.aut` or `.dot` file, and count the transitions.

        Unless forced, more than 10,000,000 transitions are refused, and for `.dot` 100,000. The
        actions to `hide` leave their labels, and transitions that become equal count once.
        """
        from wms_symbolic.api.results.exporting import export

        return export(self.system, self.model.outputs(), path, force, hide)
