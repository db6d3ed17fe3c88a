"""Says in two sentences what the figures of a profile show: the largest variable, and the work.

`P.n` (m.mcrl2:3:8) keeps growing: it has 81,920 values so far. Listing states took 58% of the work.
"""

from wms_symbolic.reports.profiles.rankings import Costs, VariableCost
from wms_symbolic.reports.wording import counted, readable
from wms_symbolic.system.census import MANY_VALUES

MOST = 0.5
MANY_STATES = 1000  # or nodes; fewer are not worth a remark
_CHEAP = 300_000  # work, which is about a tenth of a second
_FACTOR = 4  # by which the states or nodes must shrink without a variable, for that to be said
_LEAST_SHARE = 0.1  # of the work, for a summand or rule to be singled out


def percent(share: float) -> str:
    return f"{share:.0%}" if share == 0 or share >= 0.01 else "<1%"


def title(cost: VariableCost) -> str:
    kind = "the control point of" if cost.is_point else "the variable"
    others = f" (and {len(cost.places) - 1:,} like it)" if cost.places[1:] else ""
    return f"{kind} `{cost.name}`{others}"


def verdict(costs: Costs, states: int, nodes: int | None, is_complete: bool) -> str:
    sentences = [_on_variables(costs, states, nodes), _on_work(costs)]
    if is_complete and sum(costs.work) < _CHEAP:
        sentences = ["all states are known, and this run took little work.", sentences[0]]
    elif costs.share(costs.work.data) >= MOST:
        is_notable = any(v.values >= MANY_VALUES and not v.is_point for v in costs.variables)
        sentences = [sentences[1], sentences[0] * is_notable]
    return "\n".join(sentence[0].upper() + sentence[1:] for sentence in sentences if sentence)


def _on_variables(costs: Costs, states: int, nodes: int | None) -> str:
    """What counts is the nodes, or the states if those are listed."""
    size, unit = (states, "state") if nodes is None else (nodes, "node")

    def left(cost: VariableCost) -> int:
        return (cost.states_without if nodes is None else cost.nodes_without) or size

    def is_heavy(cost: VariableCost) -> bool:
        return size >= max(MANY_STATES, _FACTOR * left(cost))

    variables = [cost for cost in costs.variables if not cost.is_point]
    if not variables:
        return _on_nodes(costs, nodes)
    first, heaviest = variables[0], min(variables, key=left)
    if (share := costs.share(first.work)) >= MOST:
        return f"{_located(first)} has large values: making them took {percent(share)} of the work."
    if first.keeps_growing:
        return f"{_located(first)} keeps growing: it has {counted(first.values, 'value')} so far."
    named = heaviest if is_heavy(heaviest) and not is_heavy(first) else first
    has = f"{_located(named)} has {counted(named.values, 'value')}"
    if is_heavy(named):
        return f"{has}; without it, {counted(size, unit)} would be {readable(left(named))}."
    if first.values >= MANY_VALUES and first.states_without == states:
        return f"{has}, which follow from the rest of the state."
    if first.values >= MANY_VALUES:
        return f"{has}, and none has more."
    few = f"no variable has more than {counted(first.values, 'value')}"
    return f"{few}; {most}" if (most := _on_nodes(costs, nodes)) else f"{few}."


def _on_nodes(costs: Costs, nodes: int | None) -> str:
    most = max(costs.variables, key=lambda cost: cost.nodes or 0, default=None)
    if most is None or not most.nodes or nodes is None or nodes < MANY_STATES:
        return ""
    return f"{_located(most)} has the most nodes, {percent(most.nodes / nodes)} of {nodes:,}."


def _located(cost: VariableCost) -> str:
    return f"{title(cost)} at {cost.at}"


def _on_work(costs: Costs) -> str:
    work = costs.work
    kinds = {
        "sums and maps": work.data,
        "evaluating summands": work.rows + work.guarded,
        "images": work.images,
        "listing states": work.listing,
        "rounds of learning": work.rounds,
        "changing the variable order": work.ordering,
    }
    kind = max(kinds, key=kinds.__getitem__)
    if costs.share(kinds[kind]) < _LEAST_SHARE:
        return ""
    start, most, name = f"{kind} took {percent(costs.share(kinds[kind]))} of the work", 0, ""
    if kind == "images" and costs.rules:
        rule = costs.rules[0]
        most, name = rule.work, f"those under `{rule.actions}` at {rule.summands[0]}"
    elif kind in ("sums and maps", "evaluating summands"):
        own = {s.at: s.data if kind == "sums and maps" else s.work - s.data for s in costs.summands}
        at = max(own, key=own.__getitem__)
        most, name = own[at], f"the summand at {at}"
    if costs.share(most) < _LEAST_SHARE:
        return f"{start}."
    if most >= (1 - _LEAST_SHARE) * kinds[kind]:
        return f"{start}, {'all' if most == kinds[kind] else 'nearly all'} in {name}."
    return f"{start}; {name} took {percent(costs.share(most))}."
