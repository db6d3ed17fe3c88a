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
    from wms_symbolic.api.given_formulas import Formula, invariant, ltl
    from wms_symbolic.api.models import Model, load, loads
    from wms_symbolic.api.results.check_results import Result
    from wms_symbolic.api.results.coverage_results import Coverage
    from wms_symbolic.api.results.lifecycles import Lifecycle
    from wms_symbolic.api.results.refinements import Refinement
    from wms_symbolic.api.results.replay_results import Replay
    from wms_symbolic.api.results.told_traces import Trace
    from wms_symbolic.api.simulating.simulations import Simulation
    from wms_symbolic.api.state_sets import StateSet
    from wms_symbolic.api.state_spaces import StateSpace
    from wms_symbolic.api.states.python_values import FrozenMap, Struct
    from wms_symbolic.api.states.single_states import State
    from wms_symbolic.batch.sweeps.sweep_rows import Sweep
    from wms_symbolic.batch.sweeps.sweeping import sweep
    from wms_symbolic.errors import EvaluationError, InputError, LimitReached, Undecided, WmsError
    from wms_symbolic.reports.files.space_files import Saved
    from wms_symbolic.reports.profiles.profile import Profile

__version__ = "0.2.0"

__all__ = [
    "Coverage",
    "EvaluationError",
    "Formula",
    "FrozenMap",
    "InputError",
    "Lifecycle",
    "LimitReached",
    "Model",
    "Profile",
    "Refinement",
    "Replay",
    "Result",
    "Saved",
    "Simulation",
    "State",
    "StateSet",
    "StateSpace",
    "Struct",
    "Sweep",
    "Trace",
    "Undecided",
    "WmsError",
    "invariant",
    "load",
    "loads",
    "ltl",
    "sweep",
]

_HOMES = (  # a name is looked for in each in turn, so the lighter ones come first
    "errors",
    "api.given_formulas",
    "api.models",
    "api.state_spaces",
    "api.states.python_values",
    "api.state_sets",
    "api.results.replay_results",
    "api.results.check_results",
    "api.results.lifecycles",
    "api.results.coverage_results",
    "reports.profiles.profile",
    "reports.files.space_files",
    "api.results.refinements",
    "api.simulating.simulations",
    "batch.sweeps.sweeping",
)

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        homes = (import_module(f"{__name__}.{home}") for home in _HOMES)
        return next(getattr(home, name) for home in homes if hasattr(home, name))

    def __dir__():
        return sorted({*globals(), *__all__})
