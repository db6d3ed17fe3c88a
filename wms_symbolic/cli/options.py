"""The arguments and options that several commands have."""

from typing import Annotated, NamedTuple

from typer import Argument, Option

ModelPath = Annotated[
    str, Argument(metavar="MODEL", help="An mCRL2 specification, or - for standard input.")
]
FormulaFiles = Annotated[
    list[str] | None,
    Argument(
        metavar="[FORMULA]...",
        help="Files with a formula each: NAME.mcf in the mu-calculus, NAME.ltl in linear time.",
    ),
]
ModalTexts = Annotated[
    list[str] | None,
    Option("-f", "--formula", metavar="TEXT", help="A mu-calculus formula. May be repeated."),
]
LinearTexts = Annotated[
    list[str] | None,
    Option(
        "--ltl",
        metavar="TEXT",
        help="A linear-time formula, such as 'fair weak; G F {finish}'. May be repeated.",
    ),
]
Invariants = Annotated[
    list[str] | None,
    Option(
        "--invariant",
        metavar="EXPR",
        help="What must be true in every reachable state, such as '#Store.table <= 2'. "
        "May be repeated.",
    ),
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
Hidden = Annotated[
    list[str] | None,
    Option(
        "--hide",
        metavar="NAMES",
        help="Actions to leave out of the labels, as in --hide send,ack. May be repeated.",
    ),
]
Engine = Annotated[str, Option("--engine", metavar="oxidd|cudd", help="The BDD library.")]
SavedSpace = Annotated[
    str | None,
    Option("--load", metavar="FILE", help="Start from the space that reach --save put there."),
]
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
        bool, Option("-q", "--quiet", help="Only the answers: no traces, warnings or progress.")
    ] = False
