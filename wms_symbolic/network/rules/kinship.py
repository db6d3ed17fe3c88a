"""Finds the actions that can trade partners in a `comm` without changing the step.

Twelve `push` can meet twelve `pull` in 479,001,600 ways, and all are the same step.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from wms_symbolic.language.trees.terms import Builtin, Term, Variable
from wms_symbolic.language.trees.traversal import operands, substitute
from wms_symbolic.network.parts import Summand
from wms_symbolic.network.rules.joints import Joint, Occurrence

_COMMUTATIVE = ("&&", "||", "+", "*", "min", "max", "==", "!=")


class Kin(NamedTuple):
    """Actions of one `kind` can trade places. If `is_equal`, they also have equal arguments.

    The arguments of those in one `chain` rise with their numbers.
    """

    kind: Hashable
    is_equal: bool
    chain: Hashable = None


def kinship(joint: Joint, actions: Sequence[Occurrence]) -> list[Kin]:
    """Of some actions of a joint, which are ordered by their constants or their places."""
    linked = {place for link in joint.links for place in link}
    found: list[Kin] = []
    terms = [_terms(action) for action in actions]
    repeats = Counter(terms)
    leaders: list[Occurrence] = []
    for action, own in zip(actions, terms, strict=True):
        signature, places, constants = action
        if None not in constants:
            found.append(Kin((signature, constants), True, (joint.ports, signature)))
            continue
        port, first = places[0]
        rank = port.ranked.get(first)
        is_free = linked.isdisjoint(places)
        varying = {at for (_, at), value in zip(places, constants, strict=True) if value is None}
        if is_free and varying <= port.ignored:
            found.append(Kin((signature, constants), False))
        elif is_free and repeats[own] == 1 and port.summands[0].variables and rank is None:
            leader = next((other for other in leaders if _are_symmetric(other, action)), action)
            leaders += [action] if leader is action else []
            found.append(Kin((signature, leader.places), False))
        else:
            chain = None if rank is None else (port, signature, constants, rank)
            found.append(Kin((signature, port, own), True, chain))
    return found


def _terms(action: Occurrence) -> tuple[Term, ...]:
    """Its arguments in each summand."""
    return tuple([s.arguments()[at] for port, at in action.places for s in port.summands])


def _are_symmetric(one: Occurrence, other: Occurrence) -> bool:
    """Whether the port does the same if the sum variables in two of its actions are exchanged."""
    port = one.places[0][0]
    if one.signature != other.signature or other.places[0][0] is not port:
        return False
    pairs = [(a, b) for (_, a), (_, b) in zip(one.places, other.places, strict=True)]
    return all(_is_symmetric(summand, pairs) for summand in port.summands)


def _is_symmetric(summand: Summand, pairs: Sequence[tuple[int, int]]) -> bool:
    arguments = summand.arguments()
    exchanged = list(arguments)
    swap: dict[Variable, Term] = {}
    for a, b in pairs:
        left, right = exchanged[b], exchanged[a] = arguments[a], arguments[b]
        if type(left) is Variable and type(right) is Variable and left.sort == right.sort:
            swap |= {left: right, right: left} if {left, right} <= {*summand.variables} else {}
    return (
        set(swap.values()) == swap.keys()
        and [substitute(argument, swap) for argument in arguments] == exchanged
        and all(
            _unordered(substitute(term, swap)) == _unordered(term)
            for term in (summand.guard, *[term for _, term in summand.updates])
        )
    )


def _unordered(term: Term) -> Hashable:
    """The term, without the order of operands where that means nothing."""
    if type(term) is not Builtin:
        return term
    operator, parts = term.operator, term.arguments
    if operator not in (*_COMMUTATIVE, "set"):
        return operator, *[_unordered(part) for part in parts]
    leaves = parts if operator in ("==", "!=", "set") else operands(term, operator)
    return operator, frozenset(Counter([_unordered(leaf) for leaf in leaves]).items())
