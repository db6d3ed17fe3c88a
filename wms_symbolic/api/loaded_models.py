"""A model as it was read: its network, its file and constants, and the lock that guards it.

This is all that state spaces and results need of a model. `models.Model` adds the questions.
"""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeAlias

from wms_symbolic import __version__
from wms_symbolic.api.given_limits import explain_reading
from wms_symbolic.api.user_calls import Answer, guarded
from wms_symbolic.errors import InputError, Source
from wms_symbolic.language.reading import read_model
from wms_symbolic.network.network import Network
from wms_symbolic.recursion import deep_recursion
from wms_symbolic.reports.wording import digits
from wms_symbolic.system.monitor import Monitor

if TYPE_CHECKING:
    from wms_symbolic.reports.files.outputs import AnyPath, Outputs, TraceFolder
    from wms_symbolic.reports.files.space_files import SpaceFile
    from wms_symbolic.symbolic.saving.identities import Identity

Constants: TypeAlias = Mapping[str, int | bool | str]


class InputFile:
    """A path that stays right if the working folder changes, and that prints as it was given."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._given = os.fspath(path)
        self._real = "-" if self._given == "-" else os.path.realpath(path)

    def __fspath__(self) -> str:
        return self._real

    def __str__(self) -> str:
        return self._given


class LoadedModel:
    def __init__(
        self,
        source: Source,
        constants: Constants | None = None,
        files: Iterable[InputFile] = (),
        monitor: Monitor | None = None,
    ) -> None:
        """If the `monitor` stops a run meanwhile, it names the term that takes so long."""
        texts = {name: constant_text(name, value) for name, value in (constants or {}).items()}
        self.name = source.name
        self.title = " ".join([self.name, *(f"-D {name}={text}" for name, text in texts.items())])
        self.files = tuple(files)
        self.constants = texts
        """Those that were given, as mCRL2 text."""
        self._input = source, texts
        self._lock = threading.RLock()
        self._warnings: list[str] = []
        self.network = Network(
            read_model(source, texts, self._warnings), watch=partial(explain_reading, monitor)
        )

    @deep_recursion
    def call(self, work: Callable[[], Answer]) -> Answer:
        """Do some work on `network`, while no other thread does."""
        with self._lock:
            return work()

    def outputs(self, *inputs: AnyPath) -> Outputs:
        """For the files of one call, which must replace neither the model's nor these others."""
        from wms_symbolic.reports.files.outputs import Outputs

        return Outputs([*self.files, *inputs])

    @cached_property
    def identity(self) -> Identity:
        """What a saved space must agree with."""
        from wms_symbolic.symbolic.saving.identities import Identity

        return Identity(*self._input, self.network)

    def space_file(self, path: AnyPath, outputs: Outputs | None = None) -> SpaceFile:
        """Claimed for saving a space of this model."""
        from wms_symbolic.reports.files.space_files import SpaceFile

        return SpaceFile(outputs or self.outputs(), path, self.identity)

    def trace_folder(self, path: AnyPath, outputs: Outputs, names: Iterable[str]) -> TraceFolder:
        """One in which traces of these names have been claimed."""
        from wms_symbolic.reports.files.outputs import TraceFolder

        folder = TraceFolder(outputs, path, action_names(self.network))
        folder.claim(*names)
        return folder

    def __repr__(self) -> str:
        return f"<Model {self.name}: {', '.join(self.agents)}>"

    @property
    def agents(self) -> list[str]:
        """The names of the sequential processes that run in parallel."""
        return [agent.name for agent in self.network.agents]

    @property
    def provenance(self) -> dict[str, object]:
        """The tool's `version`, the `constants` that were given, and `model_sha256`."""
        return provenance(*self._input)

    @property
    @guarded
    def warnings(self) -> list[str]:
        """What is legal but probably not meant, such as an allowed action that cannot occur."""
        return [*self._warnings, *self.network.warnings]


def provenance(model: Source, constants: Mapping[str, str]) -> dict[str, object]:
    """What tells later which input an answer was about."""
    values = {name: plain(text) for name, text in constants.items()}
    return {"version": __version__, "constants": values, "model_sha256": model.sha256}


def action_names(network: Network) -> tuple[str, ...]:
    return tuple(action.name for action in (*network.specification.actions, network.terminate))


def constant_text(name: str, value: object) -> str:
    """The mCRL2 text of a Python value for the constant of this name."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value
    if hasattr(value, "__index__"):
        return digits(value.__index__())
    hint = 'give an int, a bool, or mCRL2 text such as "[1, 2]"'
    raise InputError(f"the constant `{name}` cannot be a {type(value).__name__}", hint=hint)


def plain(text: str) -> int | bool | str:
    """The int or bool that this text spells, and otherwise the text."""
    if re.fullmatch(r"0|-?[1-9][0-9]{0,99}", text):
        return int(text)
    return {"true": True, "false": False}.get(text, text)
