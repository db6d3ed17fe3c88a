"""The `reach` command."""

import os
from typing import TYPE_CHECKING, Annotated

from typer import Option

from wms_symbolic.cli import codes
from wms_symbolic.cli.options import Defines, Engine, ModelPath, TraceFolder

if TYPE_CHECKING:
    from wms_symbolic.api.state_spaces import StateSpace
    from wms_symbolic.cli.session import Session

_TRACE_FILE = "deadlock.trc"


def reach(
    session: "Session",
    model: ModelPath,
    deadlock: Annotated[
        bool, Option("--deadlock", help="Count deadlocks, and show a shortest trace to one.")
    ] = False,
    transitions: Annotated[
        bool, Option("--transitions", help="Count distinct (source, label, target) triples.")
    ] = False,
    trace_dir: TraceFolder = None,
    strategy: Annotated[
        str | None,
        Option(
            "--strategy",
            metavar="saturation|chaining|bfs",
            help="The order of the search. The default, saturation, is the fastest.",
        ),
    ] = None,
    saturation: Annotated[bool, Option("--saturation", help="As in lpsreach.")] = False,
    chaining: Annotated[
        bool, Option("--chaining", help="As in lpsreach; with --saturation, that is used.")
    ] = False,
    defines: Defines = None,
    engine: Engine = "oxidd",
) -> int:
    """Count the reachable states.

    Prints `number of states = N`, with N exact. If a limit or Ctrl-C stops the search, it prints
    `number of states >= N` instead, and names a variable that keeps growing. A deadlock does not
    change the exit code; `check -f '[true*]<true>true'` does. --trace-dir implies --deadlock.
    """
    from wms_symbolic.reports.wording import counted

    deadlock = deadlock or trace_dir is not None
    asked = {"transitions": transitions, "deadlocks": deadlock}
    fields: dict[str, object] = {"states": None, "complete": False}
    fields |= {key: None for key in asked if asked[key]}
    session.draft(fields)
    loaded = session.load(model, defines)
    if trace_dir is not None:
        from wms_symbolic.reports.files.outputs import Outputs

        Outputs([model], printing=True).claim_traces(
            trace_dir, [_TRACE_FILE], session.trace_kind(loaded)
        )
    strategy = strategy or ("chaining" if chaining and not saturation else "saturation")
    space = session.space(loaded, engine, strategy)
    space.explore()
    fields["states"] = states = space.count()
    session.draft(fields)
    session.say(f"number of states = {states}")
    session.log(f"the states take {counted(space.nodes(), 'BDD node')}")
    if transitions:
        _count(session, fields, "transitions", space.transitions())
    if deadlock:
        _count(session, fields, "deadlocks", space.deadlocks())
        only_counts = session.settings.quiet and not session.settings.json and trace_dir is None
        if fields["deadlocks"] and not only_counts:
            _tell_deadlock(session, fields, space, trace_dir)
    session.draft({**fields, "complete": True})
    return codes.DONE


def _count(session: "Session", fields: dict[str, object], name: str, number: int) -> None:
    fields[name] = number
    session.draft(fields)
    session.say(f"number of {name} = {number}")


def _tell_deadlock(
    session: "Session", fields: dict[str, object], space: "StateSpace", folder: str | None
) -> None:
    from wms_symbolic.reports.text.answers import deadlock_text

    trace = space.deadlock_trace()
    assert trace is not None
    fields |= {"trace": list(trace), "steps": [step.as_json() for step in trace.steps]}
    if not session.settings.quiet:
        session.say(deadlock_text(trace.steps))
    if folder is not None:
        fields["trace_file"] = session.save(trace, os.path.join(folder, _TRACE_FILE))
