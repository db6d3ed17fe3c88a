"""The arguments and options that several commands have."""

from typing import Annotated, NamedTuple

from typer import Argument, Option

ModelPath = Annotated[
    str, Argument(metavar="MODEL", help="An mCRL2 specification, or - for standard input.")
]
FormulaFiles = Annotated[
    list[str] | None, Argument(metavar="[FORMULA.mcf]...", help="Files with a formula each.")
]
Defines = Annotated[
    list[str] | None,
    Option(
        "-D",
        "--define",
        metavar="NAME=VALUE",
        help="Replace the equation of a constant map, as in -D jobs=2. May be repeated.",
    ),
]
Engine = Annotated[str, Option("--engine", metavar="oxidd|cudd", help="The BDD library.")]
TraceFolder = Annotated[
    str | None,
    Option(
        "--trace-dir",
        metavar="DIR",
        help="Save each trace as DIR/NAME.trc, in the plain text that replay and tracepp read.",
    ),
]


class Settings(NamedTuple):
    """The options of every command."""

    timeout: Annotated[
        float | None,
        Option("--timeout", metavar="SECONDS", help="Stop after this long, with exit code 3."),
    ] = None
    memory_limit: Annotated[
        float | None,
        Option(
            "--memory-limit",
            metavar="GIB",
            help="Stop at this much memory; by default three quarters of what is free.",
        ),
    ] = None
    json: Annotated[
        bool, Option("--json", help="Print one JSON object, and nothing else, on standard output.")
    ] = False
    verbose: Annotated[
        int,
        Option(
            "-v",
            "--verbose",
            count=True,
            show_default=False,
            metavar="",
            help="Log phases, progress and the decisions of the search on standard error.",
        ),
    ] = 0
    quiet: Annotated[
        bool, Option("-q", "--quiet", help="Only the answers: no stories, warnings or progress.")
    ] = False
