"""Loading a model, and what can be asked of it."""

from __future__ import annotations

import os
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, TypeAlias

from wms_symbolic.api.user_calls import Answer, guarded
from wms_symbolic.errors import InputError, LimitReached, Source
from wms_symbolic.language.reading import read_model, read_source
from wms_symbolic.network.network import Network
from wms_symbolic.recursion import deep_recursion

if TYPE_CHECKING:
    from wms_symbolic.api.given_formulas import FormulaLike
    from wms_symbolic.api.results.check_results import Replay, Result
    from wms_symbolic.api.state_spaces import StateSpace

Constants: TypeAlias = Mapping[str, int | bool | str]


def load(path: str | os.PathLike[str], constants: Constants | None = None) -> Model:
    """Read a model from an mCRL2 file; `-` is standard input.

    `constants` replace the equations of constant maps, by name. A value is an int, a bool or mCRL2
    text, as in `{"jobs": 2, "atomic": False, "queue": "[1, 2]"}`. Raises InputError.
    """
    return Model(read_source(path), constants)


def loads(text: str, constants: Constants | None = None, *, name: str = "<model>") -> Model:
    """Read a model from mCRL2 text, as `load` does from a file. Messages call it `name`."""
    return Model(Source(name, text), constants)


class Model:
    """A model that has been read, checked and taken apart into agents. `load` makes one."""

    def __init__(self, source: Source, constants: Constants | None = None) -> None:
        texts = {name: constant_text(name, value) for name, value in (constants or {}).items()}
        self.name = source.name
        self._lock = threading.RLock()
        self._warnings: list[str] = []
        self.network = Network(read_model(source, texts, self._warnings))

    @deep_recursion
    def call(self, work: Callable[[], Answer]) -> Answer:
        """Do some work on `network`, while no other thread does."""
        with self._lock:
            return work()

    def __repr__(self) -> str:
        return f"<Model {self.name}: {', '.join(self.agents)}>"

    @property
    def agents(self) -> list[str]:
        """The names of the sequential processes that run in parallel."""
        return [agent.name for agent in self.network.agents]

    @property
    @guarded
    def warnings(self) -> list[str]:
        """What is legal but probably not meant, such as an allowed action that cannot occur."""
        return [*self._warnings, *self.network.warnings]

    def explore(
        self,
        *,
        engine: str = "oxidd",
        strategy: str = "saturation",
        timeout: float | None = None,
        memory_limit: float | None = None,
    ) -> StateSpace:
        """Find the reachable states.

        `engine` is `oxidd` or `cudd`, and `strategy` is `saturation`, `chaining` or `bfs`; all give
        the same states. `timeout` is in seconds, for this call and each later one on the space.
        `memory_limit` is in GiB for the whole process, by default three quarters of what is free.
        Both are tested between BDD operations. If one stops the search, there is a RuntimeWarning,
        the space is not `complete`, and its count is a lower bound.
        """
        from wms_symbolic.api.state_spaces import StateSpace

        space = StateSpace(
            self, engine=engine, strategy=strategy, timeout=timeout, memory_limit=memory_limit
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
    ) -> Result:
        """Decide a formula as `StateSpace.check` does, exploring only as far as it needs.

        So a safety violation is found in a huge or infinite model too.
        """
        from wms_symbolic.api.state_spaces import StateSpace

        space = StateSpace(self, engine=engine, timeout=timeout, memory_limit=memory_limit)
        return space.check(formula)

    @guarded
    def replay(self, trace: str | os.PathLike[str] | Iterable[str]) -> Replay:
        """Follow a trace with the explicit semantics, as far as this model allows.

        `trace` is the path of a file with a label on each line, or the labels, such as a Trace.
        """
        from wms_symbolic.api.results.replay_results import replayed

        return replayed(self, trace)


def constant_text(name: str, value: object) -> str:
    """The mCRL2 text of a Python value for the constant of this name."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value
    if hasattr(value, "__index__"):
        from wms_symbolic.reports.wording import digits

        return digits(value.__index__())
    hint = 'give an int, a bool, or mCRL2 text such as "[1, 2]"'
    raise InputError(f"the constant `{name}` cannot be a {type(value).__name__}", hint=hint)
