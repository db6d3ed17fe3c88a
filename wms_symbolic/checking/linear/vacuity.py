"""Notes on a linear-time property that holds for a poor reason.

    G ({req} => F {ack})          the action `req` never occurs
    G F {retry} => F {done}       no fair run satisfies `G F {retry}`, so what that implies ...

Fairness alone leaves a run from each state, so only an assumption can rule out all.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wms_symbolic.checking.explanations import absent_actions, quoted_formula
from wms_symbolic.checking.formulas.normal_form import Node
from wms_symbolic.checking.game.action_formulas import Actions
from wms_symbolic.checking.linear.claims import Claim
from wms_symbolic.checking.linear.linear_form import LinearForm
from wms_symbolic.checking.linear.obligations import Obligations
from wms_symbolic.checking.linear.run_search import RunSearch

_VACUOUS = "implies holds vacuously"


class _Premise(NamedTuple):
    node: Node
    is_assumed: bool
    """Whether it is about the run as a whole, and not under a temporal operator."""
    is_joint: bool
    """Whether those of the implications round it are about the same position."""


def linear_notes(
    form: LinearForm, actions: Actions, root: Claim, obligations: Obligations, search: RunSearch
) -> Iterator[str]:
    """The cheap ones first. `search` is in a whole arena, and takes unknown leaves as true."""
    premises, absent = _premises(form, root, obligations), absent_actions(form, actions)
    written = {re.sub("[{} ]", "", quoted_formula(one.node.origin.formula)) for one in premises}
    is_explained = False
    for action in absent:
        is_explained |= (is_premise := action.replace(" ", "") in written)
        yield f"the action {action} never occurs" + f", so what it {_VACUOUS}" * is_premise
    if obligations.simplified(root) is obligations.false:
        yield "the formula is true whatever the model does"
        return
    for (node, is_assumed, is_joint), claims in () if is_explained else premises.items():
        claim = obligations.any_of(claims)
        if not is_assumed and claim.timeless:
            is_met = search.sometimes(claim)
        else:
            is_met = search.exists(
                obligations.cases(claim if is_assumed else obligations.eventually(claim))
            )
        if is_met:
            continue
        text, run = quoted_formula(node.origin.formula), "fair run" if form.fairness else "run"
        text += " together with the premises before it" * is_joint
        if is_assumed:
            yield f"no {run} satisfies {text}, so what that {_VACUOUS}"
        else:
            yield f"{text} is never true, so what it {_VACUOUS}"
        return


def _premises(
    form: LinearForm, root: Claim, obligations: Obligations
) -> dict[_Premise, list[Claim]]:
    """The instances of each, outer ones first."""
    found: dict[_Premise, list[Claim]] = {}
    pending, seen = [(root, obligations.true, True)], set()
    for claim, assumed, is_first in pending:
        parts = list(claim.parts)
        if claim.kind not in ("&&", "||"):
            assumed, is_first = obligations.true, False
        elif premises := [part for part in parts if part.node in form.conditions]:
            premise = _Premise(premises[0].node, is_first, assumed is not obligations.true)
            assumed = obligations.all_of([assumed, obligations.simplified(premises[0])])
            found.setdefault(premise, []).append(assumed)
            parts.remove(premises[0])
        fresh = [part for part in parts if part not in seen]
        seen.update(fresh)
        pending += [(part, assumed, is_first) for part in fresh]
    return found
