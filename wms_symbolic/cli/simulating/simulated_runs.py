"""What `simulate` does around its steps: it loads, starts from a trace, and keeps the run.

However the command ends, the steps so far are in its answer and in the file of `--save-trace`.
"""

import signal
import sys
from collections.abc import Sequence
from functools import partial

from wms_symbolic.api.loaded_models import action_names
from wms_symbolic.api.simulating.simulations import Simulation
from wms_symbolic.cli import codes
from wms_symbolic.cli.foreground import limited
from wms_symbolic.cli.session import Session
from wms_symbolic.errors import InputError
from wms_symbolic.reports.text.story import story
from wms_symbolic.reports.wording import counted
from wms_symbolic.system.monitor import Monitor

_BATCH = 2000  # random steps that are shown together
_KEYS = "trace", "steps", "deadlock", "seed", "left_out"


class SimulatedRun:
    def __init__(self, session: Session, seed: int, start: str | None, file: str | None) -> None:
        self._session = session
        self._seed, self._start, self._file = seed, start, file
        self._shown = 0
        self._has_begun = False  # until then, an earlier trace in the file stays
        self._told: list[dict[str, object]] = []
        self._more: dict[str, object] = {"complete": True}
        session.draft(dict.fromkeys(_KEYS))

    def at_random(self, path: str, defines: Sequence[str] | None, steps: int) -> int:
        session, headline, deadlock = self._session, "", None
        with limited(session):
            simulation = self._begin(path, defines)
        if self._file is not None:
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the run is saved
        try:
            with limited(session, anew=False):
                refusal = self._follow(simulation)
                end = simulation.position + (0 if refusal else steps)
                while (wanted := min(end - simulation.position, _BATCH)) > 0:
                    if len(simulation.walk(wanted)) < wanted:
                        break
                    self._show(simulation)
                deadlock = simulation.is_deadlock
                headline = refusal or simulation.headline(deadlock)
        finally:
            stopped = f"The run has {counted(simulation.position, 'step')} (incomplete)."
            self._end(simulation, deadlock, headline or stopped, is_shown=True)
        return codes.FAILS if refusal else codes.DONE

    def by_choice(self, path: str, defines: Sequence[str] | None) -> int:
        hint = "for a random run, add --steps N"
        if "-" in (path, self._start):
            raise InputError("steps cannot be chosen if a file is on standard input", hint=hint)
        if not sys.stdin.isatty() or not (sys.stdout.isatty() or sys.stderr.isatty()):
            raise InputError("simulate needs a terminal on which to choose steps", hint=hint)
        from wms_symbolic.cli.simulating.dialogue import Dialogue

        with limited(self._session):
            simulation = self._begin(path, defines)
        dialogue = Dialogue(self._session, simulation, partial(self._save, simulation))
        try:
            dialogue.converse(self._start)
        finally:
            self._has_begun |= dialogue.has_begun
            is_shown = not (self._file or dialogue.is_saved) or not sys.stdout.isatty()
            deadlock = dialogue.is_deadlock
            self._end(simulation, deadlock, simulation.headline(deadlock), is_shown)
        return codes.DONE

    def _begin(self, path: str, defines: Sequence[str] | None) -> Simulation:
        model = self._session.load(path, defines)
        if self._file == "-":
            hint = "name a file; --json has the trace too"
            raise InputError("a trace cannot be saved to the standard output", hint=hint)
        if self._file is not None:
            from wms_symbolic.reports.files.outputs import TraceFile

            outputs = model.outputs(*[self._start] if self._start else [])
            self._output = TraceFile(outputs, self._file, action_names(model.network))
        settings = self._session.settings
        return Simulation(model, self._seed, Monitor(settings.timeout, settings.memory_limit))

    def _follow(self, simulation: Simulation) -> str:
        """The reason why the trace to start from is not possible, if so."""
        if self._start is None:
            self._has_begun = True
            return ""
        from wms_symbolic.api.simulating.given_steps import Impossible

        try:
            simulation.follow(self._start)
        except Impossible as refusal:
            self._more["stuck"] = refusal.stuck
            return f"S{refusal.message[1:]}"
        self._has_begun = True
        if note := simulation.doubt:
            self._session.warn(f"note: {note}")
        return ""

    def _show(self, simulation: Simulation) -> None:
        """The steps that have not been shown yet."""
        settings, first = self._session.settings, self._shown
        steps = simulation.steps_from(first).steps
        if settings.json:
            self._told[first:] = [step.as_json() for step in steps]
        text = "" if settings.json or settings.quiet else "\n".join(story(steps, first + 1))
        self._shown = first + len(steps)
        if text:
            self._session.say(text)

    def _save(self, simulation: Simulation) -> None:
        if self._file is not None and (simulation.position or self._has_begun):
            self._has_begun = True
            self._more["trace_file"] = self._output.save(simulation.trace)

    def _end(
        self, simulation: Simulation, deadlock: bool | None, text: str, is_shown: bool
    ) -> None:
        """Saves and shows the run. If one of the two fails, the other still happens."""
        session, fields = self._session, dict[str, object]()
        try:
            self._save(simulation)
        except InputError:
            is_shown = True
            raise
        finally:
            if is_shown or session.settings.json:
                self._show(simulation)
            for reason in simulation.left_out:
                session.warn(f"note: {reason}")
            if session.settings.json:
                values = (
                    list(simulation.trace),
                    self._told,
                    deadlock,
                    self._seed,
                    simulation.left_out,
                )
                fields = simulation.model.provenance | dict(zip(_KEYS, values, strict=True))
                fields |= self._more
            has_run = bool(fields and (self._has_begun or simulation.position))
            session.draft(fields, text, lasting=("trace", "steps") if has_run else ())
