"""A command's way to its model, and to the user."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from wms_symbolic.api.given_limits import exhaustion_as_limit
from wms_symbolic.cli import codes
from wms_symbolic.cli.messages import Draft, End, Message, Text
from wms_symbolic.cli.options import Settings
from wms_symbolic.errors import InputError, LimitReached
from wms_symbolic.recursion import too_deep
from wms_symbolic.reports.wording import counted
from wms_symbolic.system.monitor import Monitor

if TYPE_CHECKING:
    from wms_symbolic.api.models import Model
    from wms_symbolic.api.state_spaces import StateSpace


class Session:
    """One run of a command. It may be abandoned at any moment, so it keeps a `draft` up to date."""

    def __init__(
        self,
        settings: Settings,
        arguments: Sequence[str],
        monitor: Monitor,
        send: Callable[[Message], None],
    ) -> None:
        self.settings = settings
        self.arguments = arguments
        self.monitor = monitor
        self.send = send
        monitor.meter.log = self.log
        self._spaces: list[StateSpace] = []  # kept, since freeing them would only delay the end

    def load(self, path: str, defines: Sequence[str] | None) -> Model:
        from wms_symbolic.api.models import load

        model = load(path, dict(map(definition, defines or ())))
        self.log(f"read {model.name}: {counted(len(model.agents), 'agent')}")
        for warning in model.warnings:
            self.warn(warning)
        return model

    def space(self, model: Model, engine: str, strategy: str = "saturation") -> StateSpace:
        """Unexplored, and under the run's limits."""
        from wms_symbolic.api.state_spaces import StateSpace

        space = StateSpace(model, engine=engine, strategy=strategy, monitor=self.monitor)
        self._spaces.append(space)
        return space

    def one_standard_input(self, *paths: str) -> None:
        if paths.count("-") > 1:
            raise InputError("only one file can be `-`, the standard input")

    def draft(
        self, fields: dict[str, object], text: str = "", lasting: tuple[str, ...] = ()
    ) -> None:
        """Set the JSON object, and the text to be shown, for when the run ends or is stopped."""
        self.send(Draft(dict(fields), text, lasting))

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

    def warn(self, text: str) -> None:
        if not self.settings.quiet:
            self.complain(text)

    def log(self, text: str) -> None:
        if self.settings.verbose:
            self.warn(f"[{self.monitor.seconds:.2f} s] {text}")

    def run(self, command: Callable[[Session], int]) -> None:
        """Sends an End, whatever happens."""
        try:
            with exhaustion_as_limit(self.monitor):
                end = End(command(self))
        except LimitReached as limit:
            end = End.at(limit)
        except InputError as error:
            end = self._refusal(error)
        except RecursionError:
            end = self._refusal(too_deep())
        except BaseException as error:  # a panic in OxiDD is no Exception
            end = self._failure(error)
        self.send(self.monitor.progress)
        self.send(end)

    def _refusal(self, error: InputError) -> End:
        self.complain(error.text(traces=not self.settings.quiet))
        return End(codes.BAD_INPUT, error=_error_fields(error))

    def _failure(self, error: BaseException) -> End:
        message = f"internal error: {type(error).__name__}: {error}"
        if self.settings.verbose > 1:
            import traceback

            self.complain("".join(traceback.format_exception(error)))
        self.complain(f"{message}\n  hint: this is a bug in wms-symbolic; -vv shows where it is")
        return End(codes.INTERNAL_ERROR, error={"message": message})


def _error_fields(error: InputError) -> dict[str, object]:
    fields: dict[str, object] = {"message": error.message, "hint": error.hint, "trace": error.trace}
    if error.at is not None and error.at.source.text:
        fields |= {"file": error.at.source.name, "line": error.at.line, "column": error.at.column}
    return {key: value for key, value in fields.items() if value is not None}


def definition(text: str) -> tuple[str, str]:
    """The two sides of a -D option."""
    name, _, value = map(str.strip, text.partition("="))
    if not (name and value):
        raise InputError(f"-D needs NAME=VALUE, not `{text}`", hint="for example -D jobs=2")
    return name, value
