"""Where a user's program starts: `load` reads a model, which can then be explored and checked.

loads("act a; init a . delta;").explore().count()  # 2
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from wms_symbolic.api.loaded_models import Constants, InputFile, LoadedModel
from wms_symbolic.errors import LimitReached, Source
from wms_symbolic.language.reading import read_source

if TYPE_CHECKING:
    from wms_symbolic.api.given_formulas import FormulaLike
    from wms_symbolic.api.results.check_results import Result
    from wms_symbolic.api.results.coverage_results import Coverage
    from wms_symbolic.api.results.refinements import Refinement
    from wms_symbolic.api.results.replay_results import Replay, TraceLike
    from wms_symbolic.api.simulating.simulations import Simulation, Start
    from wms_symbolic.api.state_spaces import StateSpace


def load(path: str | os.PathLike[str], constants: Constants | None = None) -> Model:
    """Read a model from an mCRL2 file; `-` is standard input.

    `constants` replace the equations of constant maps, by name. A value is an int, a bool or mCRL2
    text, as in `{"jobs": 2, "atomic": False, "queue": "[1, 2]"}`. Raises InputError.
    """
    return Model(read_source(path), constants, [InputFile(path)])


def loads(text: str, constants: Constants | None = None, *, name: str = "<model>") -> Model:
    """Read a model from mCRL2 text, as `load` does from a file. Messages call it `name`."""
    return Model(Source(name, text), constants)


class Model(LoadedModel):
    """A model that has been read, checked and taken apart into agents. `load` makes one."""

    def explore(
        self,
        *,
        engine: str = "oxidd",
        strategy: str = "auto",
        timeout: float | None = None,
        memory_limit: float | None = None,
        log: Callable[[str], None] | None = None,
        load: str | os.PathLike[str] | None = None,
    ) -> StateSpace:
        """Find the reachable states.

        `engine` is `oxidd` or `cudd`, and `strategy` is `auto`, `explicit`, `saturation`,
        `chaining` or `bfs`; all give the same states.
        `timeout` is in seconds, for this call and each later one on the space.
        `memory_limit` is in GiB for the whole process, by default three quarters of what is free.
        Both are tested between BDD operations. If one stops the search, there is a RuntimeWarning,
        the space is not `complete`, and its count is a lower bound. `log`, such as `print`,
        gets a line for each decision of the search. `load` is a file from `StateSpace.save` or
        `reach --save`, from which it goes on.
        """
        from wms_symbolic.api.state_spaces import StateSpace

        space = StateSpace(
            self,
            engine=engine,
            strategy=strategy,
            timeout=timeout,
            memory_limit=memory_limit,
            log=log,
            load=load,
        )
        try:
            space.explore()
        except LimitReached as limit:
            warnings.warn(f"the state space is incomplete: {limit}", RuntimeWarning, stacklevel=2)
        return space

    def check(
        self,
        formula: FormulaLike,
        *,
        engine: str = "oxidd",
        timeout: float | None = None,
        memory_limit: float | None = None,
        log: Callable[[str], None] | None = None,
        load: str | os.PathLike[str] | None = None,
    ) -> Result:
        """Decide a formula of any kind as `StateSpace.check` does.

        It explores only as far as needed, so it finds a safety violation in an infinite model too.
        """
        from wms_symbolic.api.state_spaces import StateSpace

        space = StateSpace(
            self, engine=engine, timeout=timeout, memory_limit=memory_limit, log=log, load=load
        )
        return space.check(formula)

    def coverage(
        self,
        *,
        engine: str = "oxidd",
        timeout: float | None = None,
        memory_limit: float | None = None,
        log: Callable[[str], None] | None = None,
        load: str | os.PathLike[str] | None = None,
    ) -> Coverage:
        """List the actions that can never happen, as `StateSpace.coverage` does."""
        from wms_symbolic.api.state_spaces import StateSpace

        space = StateSpace(
            self, engine=engine, timeout=timeout, memory_limit=memory_limit, log=log, load=load
        )
        return space.coverage()

    def refines(
        self,
        spec: Model | str | os.PathLike[str],
        hide: str | Iterable[str] = (),
        *,
        engine: str = "oxidd",
        timeout: float | None = None,
        memory_limit: float | None = None,
        log: Callable[[str], None] | None = None,
        load: str | os.PathLike[str] | None = None,
    ) -> Refinement:
        """Decide weak trace inclusion in a specification, as `StateSpace.refines` does."""
        from wms_symbolic.api.state_spaces import StateSpace

        space = StateSpace(
            self, engine=engine, timeout=timeout, memory_limit=memory_limit, log=log, load=load
        )
        return space.refines(spec, hide)

    def simulate(
        self,
        steps: int = 0,
        *,
        seed: int = 0,
        start: Start | None = None,
        timeout: float | None = None,
        memory_limit: float | None = None,
    ) -> Simulation:
        """A run to go on with, by choice or at random. Nothing is explored.

        It follows `start`, which is a Trace, a Result, a trace file or a list of labels, and then
        takes so many random `steps`. The same `seed` gives the same ones. The limits are for each
        call on the simulation, and are tested between steps.
        """
        from wms_symbolic.api.given_limits import monitor_for
        from wms_symbolic.api.simulating.simulations import Simulation

        simulation = Simulation(self, seed, monitor_for(timeout, memory_limit))
        if start is not None:
            simulation.follow(start)
        if steps:
            simulation.walk(steps)
        return simulation

    def replay(
        self,
        trace: TraceLike,
        observe: str | Iterable[str] | None = None,
        *,
        engine: str = "oxidd",
        timeout: float | None = None,
        memory_limit: float | None = None,
        log: Callable[[str], None] | None = None,
        load: str | os.PathLike[str] | None = None,
    ) -> Replay:
        """Follow a trace as far as this model allows.

        `trace` is the path of a file with a label on each line, or the labels, such as a Trace.
        With `observe`, it is a log of the actions with these names, and any other steps may come
        between. The other arguments are as for `explore`.
        """
        from wms_symbolic.api.state_spaces import StateSpace

        space = StateSpace(
            self, engine=engine, timeout=timeout, memory_limit=memory_limit, log=log, load=load
        )
        return space.replay(trace, observe)
