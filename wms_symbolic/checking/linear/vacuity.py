"""Notes on a linear-time property that holds for a poor reason.

    G ({req} => F {ack})          the action `req` never occurs
    G F {retry} => F {done}       no fair run satisfies `G F {retry}`, so what that implies ...

Fairness alone leaves a run from each state, so only an assumption can rule out all.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wms_symbolic.checking.arenas.arena import Arena
from wms_symbolic.checking.formulas.normal_form import Junction, Modal, Node, Quantified
from wms_symbolic.checking.game.action_formulas import Actions
from wms_symbolic.checking.linear.claims import Claim, Claims
from wms_symbolic.checking.linear.linear_form import LinearForm, Next, Temporal
from wms_symbolic.checking.linear.obligations import Obligations
from wms_symbolic.checking.linear.run_search import RunSearch
from wms_symbolic.checking.notes import absent_actions
from wms_symbolic.checking.phrases import quoted_formula

_VACUOUS = "implies holds vacuously"


class _Premise(NamedTuple):
    node: Node
    is_assumed: bool
    """Whether it is about the run as a whole, and not under a temporal operator."""
    is_joint: bool
    """Whether those of the implications round it are about the same position."""


def linear_notes(
    form: LinearForm, actions: Actions, claims: Claims, obligations: Obligations, search: RunSearch
) -> Iterator[str]:
    """The cheap ones first. `search` is in a whole arena, and takes unknown leaves as true."""
    negation = obligations.simplified(claims.root)
    premises = _premises(form, claims, obligations, actions.alphabet.arena)
    texts = {premise: quoted_formula(form.conditions[premise.node]) for premise in premises}
    idle: set[_Premise] = set()
    for action in () if _only_forbids(form.root) else absent_actions(form, actions):
        same = {one for one, text in texts.items() if _bare(text) == _bare(action)}
        idle |= same
        yield f"the action {action} never occurs" + f", so what it {_VACUOUS}" * bool(same)
    if negation is obligations.false:
        if not form.variables:  # the values of a quantifier may come from the model
            yield "the formula is true whatever the model does"
        return
    run = "fair run" if form.fairness else "run"
    for premise, instances in premises.items():
        if premise in idle or (premise.is_joint and idle):
            continue
        claim = obligations.any_of(instances)
        text = texts[premise] + " together with the premises before it" * premise.is_joint
        if premise.is_assumed:
            is_met = search.exists(obligations.disjuncts(claim))
            note = f"no {run} satisfies {text}, so what that {_VACUOUS}"
        elif claim.timeless:
            is_met, note = search.sometimes(claim), f"{text} is never true, so what it {_VACUOUS}"
        else:
            is_met = search.exists(obligations.disjuncts(obligations.eventually(claim)))
            note = f"{text} is never true on a {run}, so what it {_VACUOUS}"
        if not is_met:
            idle.add(premise)
            yield note


def _only_forbids(negation: Node) -> bool:
    """Whether all that the property says is that some actions do not occur."""
    match negation:
        case Quantified() | Next():
            return _only_forbids(negation.body)
        case Temporal(operator="U", operands=(left, right)):
            return left.logical and not left.reads and _only_forbids(right)
        case Junction():
            parts = [part for part in negation.parts if part.reads or not part.logical]
            return (len(parts) == 1 or not negation.conjunctive) and all(map(_only_forbids, parts))
    return isinstance(negation, Modal)


def _bare(text: str) -> str:
    return re.sub("[{} ]", "", text)


def _premises(
    form: LinearForm, claims: Claims, obligations: Obligations, arena: Arena
) -> dict[_Premise, list[Claim]]:
    """The instances of each, outer ones first."""
    found: dict[_Premise, list[Claim]] = {}
    pending, seen = [(claims.root, obligations.true, True)], set()
    for claim, assumed, is_first in pending:
        arena.tick()
        parts = list(claim.parts)
        if claim.kind not in ("&&", "||"):
            assumed, is_first = obligations.true, False
        elif own := next((part for part in parts if part.node in form.conditions), None):
            premise = _Premise(own.node, is_first, assumed is not obligations.true)
            assumed = obligations.all_of([assumed, obligations.simplified(own)])
            if own.node not in claims.folded:
                found.setdefault(premise, []).append(assumed)
            parts.remove(own)
        fresh = [one for part in parts if (one := (part, assumed, is_first)) not in seen]
        seen.update(fresh)
        pending += fresh
    return found
