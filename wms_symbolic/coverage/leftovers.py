"""The declarations that a model makes no use of: in `act a, b; init a;` that is `b`."""

from collections.abc import Iterator

from wms_symbolic.graphs import reachable
from wms_symbolic.language.trees.processes import (
    Call,
    MultiAction,
    Operator,
    Signature,
    Specification,
    subprocesses,
)


def unused_actions(specification: Specification) -> list[str]:
    """Those that no process has, and that no `comm` or `rename` makes."""
    unused = dict.fromkeys(signature.name for signature in specification.actions)
    for body in (specification.initial, *[one.body for one in specification.processes.values()]):
        for part in subprocesses(body):
            if isinstance(part, MultiAction):
                for action in part.actions:
                    unused.pop(action.signature.name, None)
            elif isinstance(part, Operator):
                for entry in part.entries:
                    unused.pop(entry.result or "", None)
    return list(unused)


def unused_processes(specification: Specification) -> list[str]:
    """Those to which no chain of calls leads from `init`."""

    def callees(caller: Signature | None) -> Iterator[Signature | None]:
        body = specification.processes[caller].body if caller else specification.initial
        return (part.signature for part in subprocesses(body) if isinstance(part, Call))

    called = set(reachable(None, callees))
    return [process_name(one) for one in specification.processes if one not in called]


def process_name(signature: Signature) -> str:
    """As written, without the signs that tell apart those with the same sorts."""
    return signature.name.rstrip("^")
