"""Whether a model refines a specification, as users get it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wms_symbolic.api.given_actions import given_actions
from wms_symbolic.api.held_spaces import HeldSpace
from wms_symbolic.api.loaded_models import InputFile, LoadedModel, action_names
from wms_symbolic.api.results.scene_files import svg_file
from wms_symbolic.api.results.told_traces import Trace
from wms_symbolic.checking.refining.inclusion_check import excess
from wms_symbolic.errors import InputError
from wms_symbolic.language.reading import declared_maps, read_source
from wms_symbolic.network.network import Network
from wms_symbolic.network.weak_rules import paired
from wms_symbolic.reports.pictures.scenes import Scene
from wms_symbolic.reports.text.answers import VERDICTS
from wms_symbolic.reports.text.story import story
from wms_symbolic.reports.wording import counted
from wms_symbolic.symbolic.packed.packed_graph import PackedGraph

_SHOWN = 20  # labels in a list, before it is cut short


class Refinement(NamedTuple):
    """Whether each weak trace of `model` is one of `specification`. `str(result)` tells it all.

    If not, `trace` is a shortest run of the model whose last step the specification lacks, and
    `visible` is that run without its silent and hidden actions. `allowed` has what the
    specification could do in place of the last step. `undeclared` names the model's visible
    actions that the specification does not declare.
    """

    model: str
    specification: str
    holds: bool
    hidden: tuple[str, ...] = ()
    trace: Trace = Trace()
    visible: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()
    undeclared: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.holds

    @property
    def headline(self) -> str:
        return f"{self.model} refines {self.specification}: {VERDICTS[self.holds]}"

    def __str__(self) -> str:
        if self.holds:
            return self.headline
        heading = f"  Counterexample, {counted(len(self.trace), 'step')}:"
        return "\n".join([self.headline, heading, *story(self.trace.steps), *self._explanation()])

    def _repr_html_(self) -> str:
        from wms_symbolic.reports.html import figures, pages, prose

        parts = [prose.verbatim([self.headline])]
        if not self.holds:
            parts += figures.sequence(self._scene(), "refines"), prose.verbatim(self._explanation())
        return pages.fragment(*parts)

    def svg(self) -> str:
        """The text of an SVG file, with the counterexample as a sequence diagram."""
        return svg_file(self._scene())

    def _scene(self) -> Scene:
        steps, remark = self.trace.steps, "The specification does not allow this step"
        return Scene(self.headline, steps, (), len(steps) or None, remark)

    def as_json(self) -> dict[str, object]:
        return {
            "holds": self.holds,
            **self.trace.as_json(),
            "visible_trace": list(self.visible),
            "allowed": list(self.allowed),
            "hidden": list(self.hidden),
            "undeclared": list(self.undeclared),
        }

    def _explanation(self) -> Iterator[str]:
        *before, last = self.visible
        if before:
            yield "  The specification can follow these visible steps:"
            if len(before) > _SHOWN:
                yield f"    {len(before) - _SHOWN:,} earlier ones"
            yield from (f"    {label}" for label in before[-_SHOWN:])
        yield f"  {'Then it' if before else 'At the start, the specification'} cannot do {last}."
        yield "  It allows instead:" if self.allowed else "  It allows nothing there."
        yield from (f"    {label}" for label in self.allowed[:_SHOWN])
        if len(self.allowed) > _SHOWN:
            yield f"    and {len(self.allowed) - _SHOWN:,} more"
        if self.undeclared:
            yield "  hint: the model has actions that the specification does not declare. To ignore"
            yield f"  them, use --hide {','.join(sorted([*self.hidden, *self.undeclared]))}"


def refinement(
    space: HeldSpace, given: LoadedModel | str | os.PathLike[str], hide: str | Iterable[str]
) -> Refinement:
    model = space.model
    other = given if isinstance(given, LoadedModel) else _loaded(given, model)
    # A network of its own needs no second lock, which two threads might take in either order.
    network = Network(other.network.specification) if other is given else other.network
    hidden = given_actions(hide, "--hide", model.network, network)
    weak, wanted = paired(model.network, network, hidden)
    found = excess(space.system, weak, wanted, PackedGraph)
    result = Refinement(model.name, other.name, found is None, tuple(sorted(hidden)))
    if found is None:
        return result
    seen = {name for rule in weak.visible for name in weak.names(rule)}
    return result._replace(
        trace=Trace.of(model.network, found.steps, [*model.files, *other.files]),
        visible=tuple(found.visible),
        allowed=tuple(found.allowed),
        undeclared=tuple(sorted(seen.difference(action_names(network)))),
    )


def _loaded(path: str | os.PathLike[str], model: LoadedModel) -> LoadedModel:
    """With those of the model's constants that it declares too."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a specification is a Model or a path, not a {type(path).__name__}")
    source = read_source(path)
    names = declared_maps(source) if model.constants else ()
    shared = {name: text for name, text in model.constants.items() if name in names}
    return LoadedModel(source, shared, [InputFile(path)])
