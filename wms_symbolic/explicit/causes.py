"""Which unseen steps may be needed before an event: a stubborn set, after Valmari.

    A = x . a . A  beside  B = y . b . B,  with a as the next event:      x, and not y

Any run can be rearranged so that all other unseen steps come after the event.
"""

from collections.abc import Iterable, Sequence

from wms_symbolic.network.parts import Local, Rule


class Causes:
    def __init__(self, unseen: Iterable[Rule]) -> None:
        self._rules: dict[tuple[int, int], list[Rule]] = {}
        for rule in unseen:
            for port in rule.ports:
                for point in port.points:
                    self._rules.setdefault((port.agent, point), []).append(rule)

    def at(self, state: Sequence[Local], event: Sequence[Rule]) -> list[Rule]:
        """It gathers agents until the first step of any of them can only be among them.

        A rule for which one agent is at the wrong control point needs that agent to move first.
        """
        agents, met, found = set[int](), dict.fromkeys(event), []
        rules = list(event)
        for number, rule in enumerate(rules):
            ports = rule.ports
            absent = [p.agent for p in ports if state[p.agent][0] not in p.points]
            if not absent and number >= len(event):
                found.append(rule)
            if agents.isdisjoint(absent):
                for agent in absent[:1] or [p.agent for p in ports if p.agent not in agents]:
                    agents.add(agent)
                    new = [r for r in self._rules.get((agent, state[agent][0]), ()) if r not in met]
                    met.update(dict.fromkeys(new))
                    rules += new
        return found
