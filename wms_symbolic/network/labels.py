"""Multi-actions with their data: one order for comparing them, and their text."""

from collections.abc import Container, Iterable

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.values.representation import Value, ordered
from wms_symbolic.language.trees.printing import called
from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.network.parts import Label


def label(actions: Iterable[tuple[Signature, tuple[Value, ...]]]) -> Label:
    """The actions in an order that makes equal multi-actions equal labels.

    It is by name, as in mCRL2, which leaves the rest open; then by sorts and by values.
    """
    listed = tuple(actions)
    if len(listed) < 2:
        return listed
    alike: dict[Signature, list[tuple[Value, ...]]] = {}
    for signature, values in listed:
        alike.setdefault(signature, []).append(values)
    signatures = sorted(alike, key=lambda signature: signature.name)
    if len({signature.name for signature in signatures}) < len(signatures):
        signatures.sort(key=lambda signature: (signature.name, repr(signature.sorts)))
    # The hash settles what `ordered` leaves tied, such as terms that hold different functions.
    return tuple((s, values) for s in signatures for values in ordered(sorted(alike[s], key=hash)))


def without(label: Label, names: Container[str]) -> Label:
    """What is left of it when the actions of these names are hidden."""
    return tuple([action for action in label if action[0].name not in names])


def action_text(signature: Signature, values: tuple[Value, ...], evaluator: Evaluator) -> str:
    return called(signature.name, [*map(evaluator.text, values, signature.sorts)])


def label_text(label: Label, evaluator: Evaluator) -> str:
    return "|".join(action_text(*action, evaluator) for action in label) or "tau"
