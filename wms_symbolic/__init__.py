"""Symbolic reachability and model checking for mCRL2 specifications.

    from wms_symbolic import load

    space = load("examples/dirac/wms.mcrl2", constants={"jobs": 1}).explore()
    space.count()
    result = space.check("[true*]<true>true")
    result.holds, result.trace

The names below are imported when they are first used, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wms_symbolic.api.lifecycles import Lifecycle
    from wms_symbolic.api.model import Model, load, loads
    from wms_symbolic.api.results import Replay, Result
    from wms_symbolic.api.sets import StateSet
    from wms_symbolic.api.space import StateSpace
    from wms_symbolic.api.states import State
    from wms_symbolic.api.traces import Trace
    from wms_symbolic.api.values import FrozenMap, Struct
    from wms_symbolic.errors import EvaluationError, InputError, LimitReached, Undecided, WmsError
    from wms_symbolic.experiments.rows import Sweep
    from wms_symbolic.experiments.sweeping import sweep

__version__ = "0.2.0"

__all__ = [
    "EvaluationError",
    "FrozenMap",
    "InputError",
    "Lifecycle",
    "LimitReached",
    "Model",
    "Replay",
    "Result",
    "State",
    "StateSet",
    "StateSpace",
    "Struct",
    "Sweep",
    "Trace",
    "Undecided",
    "WmsError",
    "load",
    "loads",
    "sweep",
]

_HOMES = (
    "errors",
    "api.model",
    "api.space",
    "api.traces",
    "api.results",
    "api.values",
    "api.sets",
    "api.lifecycles",
    "experiments.sweeping",
)

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        homes = (import_module(f"{__name__}.{home}") for home in _HOMES)
        return next(getattr(home, name) for home in homes if hasattr(home, name))

    def __dir__():
        return sorted({*globals(), *__all__})
