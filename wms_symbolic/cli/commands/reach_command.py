"""The `reach` command: counts states, transitions and deadlocks."""

from typing import Annotated

from typer import Option

from wms_symbolic.cli import codes
from wms_symbolic.cli.options import Defines, Engine, ModelPath, SavedSpace, TraceFolder
from wms_symbolic.cli.session import Session
from wms_symbolic.reports.wording import counted

_TRACE_FILE = "deadlock.trc"


def reach(
    session: Session,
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
            metavar="auto|explicit|saturation|chaining|bfs",
            help="How to search. The default, auto, chooses by the model and by trial; "
            "explicit lists the states one by one.",
        ),
    ] = None,
    saturation: Annotated[bool, Option("--saturation", help="As in lpsreach.")] = False,
    chaining: Annotated[
        bool, Option("--chaining", help="As in lpsreach; with --saturation, that is used.")
    ] = False,
    save: Annotated[
        str | None,
        Option(
            "--save",
            metavar="FILE",
            help="Also save the space, whole or as far as a limit or Ctrl-C lets it come.",
        ),
    ] = None,
    load: SavedSpace = None,
    defines: Defines = None,
    engine: Engine = "oxidd",
) -> int:
    """Count the reachable states.

    Prints `number of states = N`, with N exact. If a limit or Ctrl-C stops the search, it prints
    `number of states >= N` instead, and names a variable that keeps growing. A deadlock does not
    change the exit code; `check -f '[true*]<true>true'` does. --trace-dir implies --deadlock.
    """

    deadlock = deadlock or trace_dir is not None
    asked = {"transitions": transitions, "deadlocks": deadlock}
    fields: dict[str, object] = {"states": None, "complete": False}
    fields |= {key: None for key in asked if asked[key]}
    fields |= {} if save is None else {"saved": None}

    def show(name: str, number: int) -> None:
        fields[name] = number
        session.draft(fields)
        session.say(f"number of {name} = {number}")

    session.draft(fields)
    loaded, folder = session.load(model, defines), None
    outputs = None if trace_dir is None and save is None else loaded.outputs()
    if trace_dir is not None and outputs is not None:
        folder = loaded.trace_folder(trace_dir, outputs, [_TRACE_FILE])
    file = None if save is None else loaded.space_file(save, outputs)
    strategy = strategy or ("saturation" if saturation else "chaining" if chaining else "auto")
    space = session.space(loaded, engine, strategy, load)
    if file is None:
        space.explore()
        show("states", space.count())
    else:
        from wms_symbolic.cli.rescuing import Saver

        Saver(session, space, file, fields).explore(lambda: show("states", space.count()))
    if session.settings.verbose:
        session.log(f"the states take {counted(space.nodes(), 'BDD node')}")
    if transitions:
        show("transitions", space.transitions())
    if deadlock:
        show("deadlocks", space.deadlocks())
    only_counts = session.settings.quiet and not session.settings.json and folder is None
    if fields.get("deadlocks") and not only_counts:
        from wms_symbolic.reports.text.answers import deadlock_text

        trace = space.deadlock_trace()
        assert trace is not None
        if session.settings.json:
            fields |= trace.as_json()
        session.tell(deadlock_text(trace.steps))
        if folder is not None:
            fields["trace_file"] = folder.save(_TRACE_FILE, trace)
            session.tell(f"  The trace is saved in {fields['trace_file']}")
    session.draft({**fields, "complete": True})
    return codes.DONE
