"""What the message of a stopped run adds to its first line, from the figures at hand.

stopped: the time limit of 5 s was reached
  m.mcrl2:3:8: the variable `P.n` has met 81,920 values and keeps growing
  m.mcrl2:3:20: the summand `up . P(n + 1)` took 42% of the work
"""

from functools import partial

from wms_symbolic.data.effort import Effort
from wms_symbolic.errors import NOWHERE
from wms_symbolic.network.network import Network
from wms_symbolic.reports.profiles.diagnosis import MANY_STATES, MOST, percent, title
from wms_symbolic.reports.profiles.excerpts import summand_text
from wms_symbolic.reports.profiles.rankings import (
    Costs,
    costs,
    ranked_variables,
)
from wms_symbolic.reports.wording import counted
from wms_symbolic.system.census import MANY_VALUES
from wms_symbolic.system.monitor import Monitor

_MOST_LINES = 2  # of each kind
_LEAST_SHARE = 0.05  # of the work or the nodes, for a line
_LEAST_WORK = 1000  # shares of less say nothing
_FEW_VALUES = 3
_LONG_ROUNDS = 50_000
_HINT = "  hint: `wms-symbolic info --profile`, or in Python `space.profile()`, shows more"


def stop_lines(network: Network, monitor: Monitor, hint: bool = True) -> tuple[str, ...]:
    """The likeliest cause comes first."""
    census, meter = monitor.census, monitor.meter
    values, nodes = census.values, census.nodes
    nodes = nodes if sum(nodes.values()) >= MANY_STATES else {}
    variables = ranked_variables(network, meter, values, nodes, partial(census.grows, values))
    found, (busy, work, data) = costs(network, meter, variables), meter.ledger.open()
    is_long = found.share(work + int(data * meter.tuning.data_price)) >= MOST
    if sum(found.work) < _LEAST_WORK:
        lines, is_long = [], False
    elif found.share(found.work.data) >= MOST:
        lines = _step_lines(found) + _variable_lines(found, MANY_VALUES)
    else:
        lines = _variable_lines(found, _FEW_VALUES) + _step_lines(found)
    if busy is not None and (is_long or monitor.is_silent):
        start = f"  {busy.at}: the summand `{summand_text(busy.at)}` "
        own = [f", and {line.removeprefix(start)}" for line in lines if line.startswith(start)]
        others = [line for line in lines if not line.startswith(start)]
        lines = [f"{start}was still being evaluated{''.join(own)}", *others]
    lines[:0] = folding_lines(meter.effort)
    return (*lines, _HINT) if lines and hint else tuple(lines)


def folding_lines(effort: Effort) -> tuple[str, ...]:
    """A term without variables is evaluated once, as a rule while the model is read."""
    term, rounds = effort.folding or (None, 0)
    if term is None or term.at == NOWHERE or effort.rounds - rounds < _LONG_ROUNDS:
        return ()
    return (f"  {term.at}: a constant term in `{summand_text(term.at)}` was still being evaluated",)


def _variable_lines(found: Costs, least: int) -> list[str]:
    """Those with the most values, and the one with the most nodes."""
    variables = found.variables
    nodes = sum([cost.nodes or 0 for cost in variables])
    named = [cost for cost in variables if not cost.is_point and cost.values >= least][:_MOST_LINES]
    named = named[:1] + [cost for cost in named[1:] if cost.values >= MANY_VALUES]
    if nodes:
        named.append(max(variables, key=lambda cost: cost.nodes or 0))
    lines = []
    for cost in dict.fromkeys(named):
        facts = [f"has met {counted(cost.values, 'value')}"] * (cost.values > 0)
        facts += ["keeps growing"] * cost.keeps_growing
        if cost.nodes and cost.nodes >= _LEAST_SHARE * nodes:
            facts.append(f"had {percent(cost.nodes / nodes)} of {counted(nodes, 'node')}")
        if (share := found.share(cost.work)) >= MOST:
            facts.append(f"took {percent(share)} of the work to make them")
        if facts:
            listed = f"{', '.join(facts[:-1])} and {facts[-1]}" if facts[1:] else facts[0]
            lines.append(f"  {cost.at}: {title(cost)} {listed}")
    return lines


def _step_lines(found: Costs) -> list[str]:
    """The costliest summands and rules together. The first is named however little it took."""
    lines = []
    for summand in found.summands[:_MOST_LINES]:
        cause = ", mostly in sums and maps" * (summand.data >= MOST * summand.work)
        what = f"the summand `{summand_text(summand.at)}`"
        lines.append((summand.work, f"  {summand.at}: {what} took", cause))
    for rule in found.rules[:_MOST_LINES]:
        lines.append((rule.work, f"  {rule.summands[0]}: images under `{rule.actions}` took", ""))
    lines.sort(key=lambda line: -line[0])
    return [
        f"{start} {percent(found.share(work))} of the work{end}"
        for rank, (work, start, end) in enumerate(lines[:_MOST_LINES])
        if rank == 0 or found.share(work) >= _LEAST_SHARE
    ]
