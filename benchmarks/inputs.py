"""The second file of a command, such as a log or a saved space. Making it is not timed."""

from pathlib import Path

from benchmarks.rows import FILE, MODEL, Row
from wms_symbolic import loads
from wms_symbolic.batch.running import own_runs
from wms_symbolic.batch.running.pipelines import Command, Limits, run

_STRIDE = 1000  # random steps between two looks at the length of a log
_STEPS_PER_EVENT = 100  # a run that has left all observed actions behind ends there


def command_line(row: Row, arguments: tuple[str, ...], file: Path) -> Command:
    """Ours, with the row's model and constants."""
    name, *others = (str(file) if argument == FILE else argument for argument in arguments)
    model = [MODEL, *[f"-D{n}={text}" for n, text in row.job.constants.items()]] if row.job else []
    return [*own_runs.COMMAND, name, *model, *others]


def make_input(row: Row, file: Path, limits: Limits) -> None:
    """If that fails, so does the row's command."""
    if row.spec is not None:
        file.write_text(row.spec.text, encoding="utf-8")
    elif row.job and row.before:
        run([command_line(row, row.before, file)], limits, files={MODEL: row.job.model.text})
    elif row.job and row.events:
        observed = row.command[row.command.index("--observe") + 1].split(",")
        walker, log = loads(row.job.model.text, row.job.constants).simulate(), list[str]()
        for _ in range(row.events * _STEPS_PER_EVENT // _STRIDE + 1):
            if len(log) < row.events:
                log += [label for label in walker.walk(_STRIDE) if label.split("(")[0] in observed]
        if len(log) >= row.events:
            file.write_text("\n".join(log[: row.events]), encoding="utf-8")
