"""A trace as users get it: a tuple of labels, which also tells who moves and what changes."""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wms_symbolic.api.loaded_models import InputFile, action_names
from wms_symbolic.api.results.scene_files import svg_file
from wms_symbolic.explicit.stepper import Move
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Step
from wms_symbolic.reports.pictures.scenes import Scene
from wms_symbolic.reports.text.story import Event, Teller, story


class _Run(NamedTuple):
    """The very steps of a trace, which mean something only in their own network."""

    network: weakref.ref[Network]
    is_from_start: bool
    moves: Sequence[Move]


class Trace(tuple[str, ...]):
    """The labels of a run, as mCRL2 prints them. It equals a list or tuple of the same labels.

    `str(trace)` tells it as a numbered story, and `steps` has the parts of that story: for each
    step its `label`, `hidden` actions, `agents`, and `changes` of variables.
    """

    steps: tuple[Event, ...]
    _inputs: tuple[InputFile, ...] = ()
    _actions: tuple[str, ...] = ()
    _run: _Run | None = None

    def __new__(cls, steps: Iterable[Event] = ()) -> Trace:
        steps = tuple(steps)
        trace = super().__new__(cls, [step.label for step in steps])
        trace.steps = steps
        return trace

    @classmethod
    def of(cls, network: Network, steps: Iterable[Step], inputs: Iterable[InputFile] = ()) -> Trace:
        """`inputs` are files that the trace comes from, and that `save` must not replace."""
        steps = tuple(steps)
        is_from_start = not steps or steps[0].source == network.initial
        moves = [*map(Move.of, steps)]
        before = (tuple([(agent, step.source[agent]) for agent in step.agents]) for step in steps)
        events = map(Teller(network).event, moves, before)
        return cls.told(network, events, moves, is_from_start, inputs)

    @classmethod
    def told(
        cls,
        network: Network,
        steps: Iterable[Event],
        moves: Sequence[Move],
        is_from_start: bool,
        inputs: Iterable[InputFile],
    ) -> Trace:
        """As `of`, for moves whose events are at hand."""
        trace = cls(steps)
        trace._inputs, trace._actions = tuple(inputs), action_names(network)
        trace._run = _Run(weakref.ref(network), is_from_start, moves)
        return trace

    def moves_in(self, network: Network) -> Sequence[Move] | None:
        """Its very steps, if it was found in this network and starts in the initial state."""
        run = self._run
        return run.moves if run and run.network() is network and run.is_from_start else None

    def then(self, other: Trace) -> Trace:
        """This trace, followed by one that starts where it ends."""
        trace = Trace(self.steps + other.steps)
        trace._inputs, trace._actions = self._inputs, self._actions
        if self._run and (other._run or not other):
            later = other._run.moves if other._run else ()
            trace._run = self._run._replace(moves=[*self._run.moves, *later])
        return trace

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_run": None}

    def __getnewargs__(self) -> tuple[tuple[Event, ...]]:
        return (self.steps,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple) and list(self) == list(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = tuple.__hash__

    def __repr__(self) -> str:
        return f"Trace({list(self)!r})"

    def __str__(self) -> str:
        return "\n".join(story(self.steps))

    def _repr_html_(self) -> str:
        from wms_symbolic.reports.html import pages

        return pages.fragment(pages.trace(self.steps))

    def svg(self) -> str:
        """The text of an SVG file, with the steps as a sequence diagram."""
        return svg_file(Scene.of_trace(self.steps))

    def as_json(self) -> dict[str, object]:
        return {"trace": list(self), "steps": [step.as_json() for step in self.steps]}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the labels in mCRL2's plain text form, which `tracepp` and `replay` read.

        Raises InputError if the file exists and is not such a trace.
        """
        from wms_symbolic.reports.files.outputs import Outputs, TraceFile

        TraceFile(Outputs(self._inputs), path, self._actions or self).save(self)
