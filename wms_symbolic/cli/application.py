"""Reads the command line with Typer, and runs the command under the watchdog.

A command is a function `NAME(session, ...) -> exit code` in `commands/NAME_command.py`, named in
COMMANDS. Its docstring is its help, and it gets the options of `Settings` beside its own.
"""

import inspect
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated, Any

import typer

from wms_symbolic import __version__
from wms_symbolic.cli import codes
from wms_symbolic.cli.given_order import parameter_order
from wms_symbolic.cli.options import Settings
from wms_symbolic.cli.session import Session
from wms_symbolic.errors import InputError

COMMANDS = (
    "reach",
    "check",
    "simulate",
    "replay",
    "info",
    "export",
    "coverage",
    "refines",
    "lifecycle",
    "compare",
    "sweep",
)
# The limits of these hold for each process that they start, and not for the command as a whole.
_DELEGATING = "compare", "sweep"
# These explore nothing, and handle Ctrl-C and the limits themselves.
_FOREGROUND = ("simulate",)

_EXIT_CODES = """\b
Exit codes:
    0  done; every property holds, or with --expect is as expected; the comparison agrees
    1  a property fails or is not as expected, a change is not permitted, a trace is not
       possible, or answers differ
    2  bad input or usage, or a formula that cannot be decided
    3  a limit stopped the run before it had an answer
   70  an internal error, which is a bug
  130  interrupted
"""


def run(arguments: Sequence[str]) -> int:
    """Gives the exit code. Whatever writes output has flushed it."""
    for name in "stdin", "stdout", "stderr":
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    try:
        return _dispatch(arguments)
    except OSError as error:
        with suppress(OSError):
            print(f"error: cannot write the output: {error.strerror}", file=sys.stderr)
        return codes.BAD_INPUT


def _dispatch(arguments: Sequence[str]) -> int:
    application = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    application.callback(epilog=_EXIT_CODES)(_top)
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        command = getattr(import_module(f"wms_symbolic.cli.commands.{name}_command"), name)
        application.command(name, help=command.__doc__)(_watched(command, arguments))
    try:
        application(list(arguments), prog_name="wms-symbolic")
    except SystemExit as end:
        if isinstance(end.__context__, BrokenPipeError):  # Typer's code for it would mean "fails"
            return codes.BROKEN_PIPE
        return int(end.code or 0)
    return codes.DONE


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"wms-symbolic {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Symbolic reachability and model checking for mCRL2 specifications."""


def _watched(command: Callable[..., int], arguments: Sequence[str]) -> Callable[..., None]:
    """The command as Typer sees it: without its session, and with the fields of Settings."""
    _, *own = inspect.signature(command).parameters.values()
    shared = inspect.signature(Settings).parameters.values()

    context = inspect.Parameter(
        "context", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=typer.Context
    )
    parameters = [context, *own, *shared]

    def invoke(context: typer.Context, **given: Any) -> None:
        from wms_symbolic.cli.watchdog import watch

        settings = Settings(*map(given.pop, Settings._fields))
        engine, limited = given.get("engine"), command.__name__ not in _DELEGATING

        def work(session: Session) -> int:
            if [*given.values(), *(given.get("files") or ())].count("-") > 1:
                raise InputError("only one file can be `-`, the standard input")
            return command(session, **given)

        order = list(parameter_order(context, arguments[arguments.index(command.__name__) + 1 :]))
        if command.__name__ in _FOREGROUND:
            from wms_symbolic.cli.foreground import run_in_foreground

            raise SystemExit(run_in_foreground(work, settings, order))
        raise SystemExit(watch(work, settings, order, engine, limited))

    invoke.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    invoke.__annotations__ = {p.name: p.annotation for p in parameters}
    return invoke
