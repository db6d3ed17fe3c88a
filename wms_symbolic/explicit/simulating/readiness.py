"""Tells which ports of an agent may step in a local state, and which rules each port leads.

A rule is *led* by its port that is in the most rules. If a lock that serves 4,000 clients is taken,
one test of the lock's port then rules out all 4,000 rules that acquire it.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from wms_symbolic.caches import Cache
from wms_symbolic.graphs import grouped
from wms_symbolic.network.guard_index import GuardIndex
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Local, Port, Rule

_FEW_PORTS = 8  # at one control point; with more, the guards are worth an index


class Readiness:
    def __init__(self, network: Network, rules: Iterable[Rule]) -> None:
        self._network = network
        ordered = sorted(rules, key=lambda rule: [port.agent for port in rule.ports])
        uses = Counter([port for rule in ordered for port in rule.ports])
        self.led = grouped(ordered, lambda rule: max(rule.ports, key=uses.__getitem__))
        self._ports = grouped(uses, lambda port: port.agent)
        self._at: dict[tuple[int, int], dict[Port, None]] = {}
        for port in uses:
            for summand in port.summands:
                self._at.setdefault((port.agent, summand.source), {})[port] = None
        self._indices: dict[int, GuardIndex[Port]] = {}
        self._known: Cache[Local, dict[Port, None]] = Cache()

    def ports(self, agent: int, local: Local) -> Collection[Port]:
        """Those that the control point, and perhaps the guards, do not rule out."""
        ports = self._at.get((agent, local[0]), ())
        if len(ports) <= _FEW_PORTS:
            return ports
        if agent not in self._indices:
            entries = [(summand, port) for port in self._ports[agent] for summand in port.summands]
            network = self._network
            self._indices[agent] = GuardIndex(network.agents[agent], network.evaluator, entries)
        index = self._indices[agent]
        key = agent, *map(local.__getitem__, index.positions)
        if (known := self._known.get(key)) is None:
            known = self._known.keep(key, dict.fromkeys(index.at(local)))
        return known

    def obstacle(self, state: Sequence[Local], ports: Iterable[Port]) -> Port | None:
        """The first of these that is ruled out."""
        for port in ports:
            if port not in self.ports(port.agent, state[port.agent]):
                return port
        return None

    def rules(self, state: Sequence[Local]) -> Iterable[Rule]:
        """Those whose ports are all ready."""
        return (
            rule
            for agent, local in enumerate(state)
            for port in self.ports(agent, local)
            for rule in self.led.get(port, ())
            if len(rule.ports) == 1 or self.obstacle(state, rule.ports) is None
        )
