"""Reads the labels of a trace file, for the actions of one model."""

from collections.abc import Iterable, Iterator

from wms_symbolic.errors import Position, Source
from wms_symbolic.language.reading import read_multi_action
from wms_symbolic.language.trees.processes import Action, Signature
from wms_symbolic.network.labels import label
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Label


def read_trace(source: Source, network: Network) -> list[Label]:
    """The labels of a trace in mCRL2's plain text form: a multi-action on each line."""
    return [label for _, label in placed_labels(source, network)]


def placed_labels(source: Source, network: Network) -> Iterator[tuple[Position, Label]]:
    known: dict[str, Label] = {network.terminate.name: ((network.terminate, ()),), "tau": ()}
    start = 0
    for line in source.text.split("\n"):
        text = line.strip()
        if text and not text.startswith("%"):
            if text not in known:
                actions = read_multi_action(source, network.specification, start, start + len(line))
                known[text] = _evaluated(actions, network)
            yield Position(source, start + line.index(text)), known[text]
        start += len(line) + 1


def read_as(text: str, signatures: Iterable[Signature], network: Network) -> Label:
    """A label, as if the model had only these actions: so `a(1)` may be of Nat or of Int."""
    own = network.specification._replace(actions=tuple(dict.fromkeys(signatures)))
    return _evaluated(read_multi_action(Source("<label>", text), own), network)


def _evaluated(actions: Iterable[Action], network: Network) -> Label:
    shown = network.evaluator.shown
    return label((action.signature, tuple(map(shown, action.arguments))) for action in actions)
