"""Reads and checks the sets of `allow`, `block`, `comm`, `hide` and `rename`."""

from collections.abc import Sequence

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
        _check(kind, entries, actions, errors)
    return tuple(entries)


def _check(kind: str, entries: Sequence[Entry], actions: Signatures, errors: Errors) -> None:
    owners: dict[str, Entry] = {}
    for entry in entries:
        for name in entry.names:
            if owners.setdefault(name, entry) is not entry:
                message = f"{quoted(name)} is on the left of two entries of this `{kind}`"
                errors.add(InputError(message, entry.at))
    for entry in entries:
        result = entry.result or ""
        if kind == "comm" and owners.get(result, entry) is not entry:
            message = f"{quoted(result)} is both a result and on the left of another entry"
            errors.add(InputError(message, entry.at, "nest two `comm` operators"))
        own = {n: [s.sorts for s in actions[n]] for n in (*entry.names, result) if n in actions}
        if own and not set.intersection(*map(set, own.values())):
            declared = "; ".join(f"{n}: {product_text(sorts)}" for n in own for sorts in own[n])
            message = f"the actions of this `{kind}` entry must have the same sorts"
            errors.add(InputError(message, entry.at, f"declared: {declared}"))
        joined = [sorts for name in own if name in entry.names for sorts in own[name]]
        lacking = [(name, sorts) for name in own for sorts in joined if sorts not in own[name]]
        for name, sorts in lacking[:1] if kind == "comm" else ():
            fault = f"{quoted(name)} is not declared with {product_text(sorts)}"
            hint = "declare each of its actions with all the sorts of those on the left"
            errors.warn(f"mCRL2 rejects this `comm`: {fault}", entry.at, hint)
