"""A command's way to its model, and to the user.

`--help` imports this and every command, so they import the rest of the package only when they run.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from wms_symbolic.cli import codes
from wms_symbolic.cli.messages import Draft, Message, Text
from wms_symbolic.cli.options import Settings
from wms_symbolic.errors import InputError
from wms_symbolic.reports.wording import counted

if TYPE_CHECKING:
    from wms_symbolic.api.given_formulas import Formula
    from wms_symbolic.api.models import Model
    from wms_symbolic.api.state_spaces import StateSpace
    from wms_symbolic.system.monitor import Monitor


class Session:
    """One run of a command. It may be abandoned at any moment, so it keeps a `draft` up to date."""

    def __init__(
        self,
        settings: Settings,
        order: Sequence[str | None],
        monitor: Monitor,
        send: Callable[[Message], None],
    ) -> None:
        """`order` names the command's parameter for each value on the command line."""
        self.settings = settings
        self._order = order
        self.monitor = monitor
        self.send = send
        monitor.meter.log = self.log
        self._spaces: list[StateSpace] = []  # kept, since freeing them would only delay the end
        self._refusals: set[str] = set()
        self.rescue: Callable[[], None] | None = None
        """For another thread to call when the run is to stop: see `rescuing`."""

    def formulas(
        self,
        files: Sequence[str] | None,
        texts: Sequence[str] | None,
        linear: Sequence[str] | None,
        invariants: Sequence[str] | None,
    ) -> list[Formula]:
        """In the order given, from the command's parameters of these names. No file is read."""
        from wms_symbolic.api.given_formulas import Formula

        given: dict[str | None, Iterator[Formula]] = {
            "files": map(Formula.in_file, files or ()),
            "texts": map(Formula.from_text, texts or ()),
            "linear": (Formula.from_text(text, "ltl") for text in linear or ()),
            "invariants": (Formula.from_text(text, "invariant") for text in invariants or ()),
        }
        return [next(given[name]) for name in self._order if name in given]

    def load(self, path: str, defines: Sequence[str] | None) -> Model:
        from wms_symbolic.api.loaded_models import InputFile
        from wms_symbolic.api.models import Model
        from wms_symbolic.language.reading import read_source

        constants = dict(map(definition, defines or ()))
        return self.announced(Model(read_source(path), constants, [InputFile(path)], self.monitor))

    def announced(self, model: Model) -> Model:
        """Logs that it has been read, and shows its warnings."""
        self.log(f"read {model.name}: {counted(len(model.agents), 'agent')}")
        for warning in model.warnings:
            self.warn(warning)
        return model

    def space(
        self, model: Model, engine: str, strategy: str = "auto", load: str | None = None
    ) -> StateSpace:
        """Under the run's limits. It is unexplored, or as the file `load` has it."""
        from wms_symbolic.api.state_spaces import StateSpace

        space = StateSpace(model, engine=engine, strategy=strategy, load=load, monitor=self.monitor)
        self._spaces.append(space)
        return space

    def draft(
        self,
        fields: dict[str, object],
        text: str = "",
        lasting: tuple[str, ...] = (),
        code: int = codes.DONE,
    ) -> None:
        """Set the JSON object, and the text to be shown, for when the run ends or is stopped."""
        self.send(Draft(dict(fields), text, lasting, code))

    def say(self, text: str) -> None:
        """Show part of the answer now, unless that is wanted as JSON."""
        if not self.settings.json:
            self.send(Text(text, False))

    def tell(self, text: str) -> None:
        """Show more than the bare answer."""
        if not self.settings.quiet:
            self.say(text)

    def complain(self, text: str) -> None:
        self.send(Text(text, True))

    def refuse(self, error: InputError) -> None:
        """Show an error once, though several formulas may meet it."""
        if (text := error.text(traces=not self.settings.quiet)) not in self._refusals:
            self._refusals.add(text)
            self.complain(text)

    def provenance(self, model: Model) -> dict[str, object]:
        """The keys of JSON that tell which input the answer is about."""
        return model.provenance if self.settings.json else {}

    def warn(self, text: str) -> None:
        if not self.settings.quiet:
            self.complain(text)

    def log(self, text: str) -> None:
        if self.settings.verbose:
            self.warn(f"[{self.monitor.seconds:.2f} s] {text}")


def definition(text: str) -> tuple[str, str]:
    """The two sides of a -D option."""
    name, _, value = map(str.strip, text.partition("="))
    if not (name and value):
        raise InputError(f"-D needs NAME=VALUE, not `{text}`", hint="for example -D jobs=2")
    return name, value
