"""Tells in which order a command's arguments were given. Typer keeps that only within each option.

`check m.mcrl2 --ltl=A b.mcf -qf C` gives `model, linear, files, texts`.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, repeat

from typer import Context
from typer.core import TyperOption


def parameter_order(context: Context, arguments: Sequence[str]) -> Iterator[str | None]:
    """The parameter that each value went to. Typer has accepted these `arguments`."""
    valued: dict[str, str | None] = {}
    places = []
    for parameter in context.command.params:
        if not isinstance(parameter, TyperOption):
            places.append(parameter.name)
        elif not (parameter.is_flag or parameter.count):
            valued |= dict.fromkeys(parameter.opts, parameter.name)
    positional, rest = chain(places, repeat(places[-1])), iter(arguments)
    for argument in rest:
        if argument == "--":
            yield from (next(positional) for _ in rest)
        elif argument == "-" or not argument.startswith("-"):
            yield next(positional)
        else:
            for option, has_value in _options(argument):
                if option in valued:
                    yield valued[option]
                    if not has_value:
                        next(rest)
                    break


def _options(argument: str) -> Iterator[tuple[str, bool]]:
    """Those that it may hold, each with whether more follows it there."""
    if argument.startswith("--"):
        yield argument.partition("=")[0], "=" in argument
    else:
        for end, letter in enumerate(argument[1:], 2):
            yield f"-{letter}", end < len(argument)
