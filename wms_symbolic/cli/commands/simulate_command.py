"""The `simulate` command: one run of a model, chosen on a terminal or drawn at random."""

from typing import Annotated

from typer import Option

from wms_symbolic.cli.options import Defines, ModelPath
from wms_symbolic.cli.session import Session


def simulate(
    session: Session,
    model: ModelPath,
    steps: Annotated[
        int | None,
        Option("--steps", metavar="N", min=0, help="Take N random steps, and ask nothing."),
    ] = None,
    seed: Annotated[
        int, Option("--seed", metavar="S", min=0, help="The same seed gives the same random steps.")
    ] = 0,
    start: Annotated[
        str | None,
        Option("--from", metavar="TRACE", help="Start at the end of this trace file."),
    ] = None,
    save_trace: Annotated[
        str | None,
        Option("--save-trace", metavar="FILE", help="Save the run as a trace that replay reads."),
    ] = None,
    defines: Defines = None,
) -> int:
    """Step through a model by choosing, or at random.

    On a terminal it lists the possible steps, shows what each one changes, and can undo; type
    `help` there. With --steps it makes a random run instead, which a deadlock ends early. It
    explores nothing, so the number of states does not matter. On a terminal, --timeout holds for
    each command, and waiting does not count.
    """
    from wms_symbolic.cli.simulating.simulated_runs import SimulatedRun

    run = SimulatedRun(session, seed, start, save_trace)
    return run.by_choice(model, defines) if steps is None else run.at_random(model, defines, steps)
