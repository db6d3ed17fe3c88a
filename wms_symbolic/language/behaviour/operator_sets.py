"""Reads and checks the sets of `allow`, `block`, `comm`, `hide` and `rename`."""

from collections.abc import Iterator, Sequence

from wms_symbolic.errors import InputError
from wms_symbolic.language.behaviour.action_reader import Signatures
from wms_symbolic.language.syntax.diagnostics import Errors, nearest, quoted
from wms_symbolic.language.syntax.parser import Parser
from wms_symbolic.language.trees.printing import product_text
from wms_symbolic.language.trees.processes import Entry


def read_entries(
    parser: Parser, kind: str, actions: Signatures, errors: Errors
) -> tuple[Entry, ...]:
    def action() -> str:
        if parser.tokens[parser.index] == "tau":
            hint = "`hide` makes an action silent, and silent steps are always allowed"
            raise parser.fault(f"`tau` cannot occur in `{kind}`", hint)
        name = parser.name("an action")
        if name not in actions:
            at = parser.position(parser.index - 1)
            errors.add(InputError(f"unknown action {quoted(name)}", at, nearest(name, actions)))
        return name

    opening = parser.index
    parser.expect("{")
    entries: list[Entry] = []
    while parser.accept(",") if entries else parser.tokens[parser.index] != "}":
        at = parser.position(parser.index)
        names, result = [action()], None
        while kind in ("allow", "comm") and parser.accept("|"):
            names.append(action())
        if kind == "comm" and len(names) == 1:
            raise parser.unexpected("`|`", "`comm` joins two or more actions; `rename` takes one")
        if kind in ("comm", "rename"):
            parser.expect("->")
            result = action()
        entries.append(Entry(tuple(names), result, at))
    parser.close(opening)
    if kind in ("comm", "rename"):
        for error in _faults(kind, entries, actions):
            errors.add(error)
    if kind == "comm":
        for entry in entries:
            _warn_of_unequal_sorts(entry, actions, errors)
    return tuple(entries)


def _warn_of_unequal_sorts(entry: Entry, actions: Signatures, errors: Errors) -> None:
    names = [name for name in dict.fromkeys((*entry.names, entry.result or "")) if name in actions]
    joined = [sorts for name in names if name in entry.names for _, sorts in actions[name]]
    for name in names:
        own = {sorts for _, sorts in actions[name]}
        if lacking := [sorts for sorts in joined if sorts not in own]:
            shown = product_text(lacking[0]) or "no arguments"
            message = f"mCRL2 rejects this `comm`: {quoted(name)} is not declared with {shown}"
            hint = "declare each of its actions with all the sorts of those on the left"
            errors.warn(message, entry.at, hint)
            return


def _faults(kind: str, entries: Sequence[Entry], actions: Signatures) -> Iterator[InputError]:
    owners: dict[str, Entry] = {}
    for entry in entries:
        for name in entry.names:
            if owners.setdefault(name, entry) is not entry:
                message = f"{quoted(name)} is on the left of two entries of this `{kind}`"
                yield InputError(message, entry.at)
    for entry in entries:
        result = entry.result or ""
        if kind == "comm" and owners.get(result, entry) is not entry:
            message = f"{quoted(result)} is both a result and on the left of another entry"
            yield InputError(message, entry.at, "nest two `comm` operators")
        names = [name for name in dict.fromkeys((*entry.names, result)) if name in actions]
        if names and not any(
            all(any(other.sorts == sorts for other in actions[name]) for name in names[1:])
            for _, sorts in actions[names[0]]
        ):
            declared = "; ".join(
                f"{name}: {product_text(sorts) or 'no arguments'}"
                for name in names
                for _, sorts in actions[name]
            )
            message = f"the actions of this `{kind}` entry must have the same sorts"
            yield InputError(message, entry.at, f"declared: {declared}")
