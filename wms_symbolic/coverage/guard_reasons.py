"""Words a guard that is never true: which conditions, which part of them, and with what values.

its guard is never true: `busy && n > 5` (4:6); `n > 5` alone never is; there `n` is 0, 1 or 2
"""

from collections.abc import Sequence

from wms_symbolic.coverage.findings import listed, shortened, where
from wms_symbolic.coverage.occurrences import Instance
from wms_symbolic.coverage.offers import Offers
from wms_symbolic.coverage.text_flow import Guard
from wms_symbolic.data.values.building import is_bool
from wms_symbolic.data.values.representation import Value, ordered
from wms_symbolic.language.trees.printing import term_text
from wms_symbolic.language.trees.terms import Term, Variable
from wms_symbolic.language.trees.traversal import conjuncts, negation
from wms_symbolic.network.network import Network

_FEW_VARIABLES = 3  # of a guard, whose values are told
_SHORT = 40  # characters, for the values of one variable


def guards_text(guards: Sequence[Guard]) -> str:
    def text(guard: Guard) -> str:
        own = f"`{shortened(term_text(guard.condition.guard))}` ({where(guard.condition.at)})"
        return own if guard.holds else f"the negation of {own}"

    outer = guards[0].outer
    earlier = ["earlier conditions"] if outer and not outer.passed else []
    return listed([*earlier, *map(text, guards)], "and")


def evidence(
    guards: Sequence[Guard], instances: Sequence[Instance], offers: Offers, network: Network
) -> str:
    """Only about parts that the summands have as written: a call may have put in its arguments."""
    if not offers.has_time:
        return ""
    terms = [g.condition.guard if g.holds else negation(g.condition.guard) for g in guards]
    written = [part for term in terms for part in conjuncts(term)]
    parts: dict[Term, list[tuple[Instance, Term]]] = {}
    for part in written if instances else ():
        if (own := _in_each(part, instances, offers, network)) is not None:
            parts[part] = own
    text = ""
    for part, own in reversed(parts.items()) if len(written) > 1 else ():
        if all(offers.has_time and not offers.may_hold(*one) for one in own):
            parts, text = {part: own}, f"; `{shortened(term_text(part))}` alone never is"
            break
    return text + _values([one for own in parts.values() for one in own], offers, network)


def _in_each(
    part: Term, instances: Sequence[Instance], offers: Offers, network: Network
) -> list[tuple[Instance, Term]] | None:
    found = []
    for instance in instances:
        if not offers.spend():
            return None
        term = network.evaluator.simplify(part, dict(network.agents[instance.agent].constants))
        if not set(conjuncts(term)) <= set(conjuncts(instance.summand.guard)):
            return None
        found.append((instance, term))
    return found


def _values(parts: Sequence[tuple[Instance, Term]], offers: Offers, network: Network) -> str:
    held: dict[Variable, dict[Value, None]] = {}
    for instance, term in parts:
        for variable in offers.read(instance, term):
            values = held.setdefault(variable, {})
            is_worth = offers.has_time and len(held) <= _FEW_VARIABLES
            if not is_worth or (own := offers.held(instance, variable)) is None:
                return ""
            values.update(dict.fromkeys(own))
    told = []
    for variable, values in held.items():
        texts = [network.evaluator.text(value, variable.sort) for value in ordered(list(values))]
        text = _range(texts) or " or ".join(filter(None, [", ".join(texts[:-1]), texts[-1]]))
        if len(text) <= _SHORT and not (is_bool(variable.sort) and len(values) > 1):
            told.append(f"`{variable.name}` is {text}")
    return f"; there {', and '.join(told)}" if told else ""


def _range(texts: list[str]) -> str | None:
    is_run = texts[0].isdigit() and all(t == str(n) for n, t in enumerate(texts, int(texts[0])))
    return f"{texts[0]} to {texts[-1]}" if is_run and len(texts) > _FEW_VARIABLES else None
