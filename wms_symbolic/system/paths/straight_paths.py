"""Finds a shortest path without layers: one that is no longer than a lower bound allows.

It starts in one state, goes along the loop of its place, and ends with a few other arcs. A bound
comes with a plan for the loop, which the stepper follows. If that misses the goal, nothing is lost.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Generic

from wms_symbolic.errors import InputError
from wms_symbolic.system.paths.control_bounds import ControlBounds
from wms_symbolic.system.paths.counter_bounds import CounterBounds
from wms_symbolic.system.paths.fronts import Front
from wms_symbolic.system.paths.routes import Path, Place, Route, Stretch, joined
from wms_symbolic.system.transition_system import States

_LINGERING = 4  # layers


class StraightPaths(Generic[Place]):
    """Those that start as the front `ahead` does, at a `place` with a `loop`."""

    def __init__(self, ahead: Front[Place], place: Place, loop: Route) -> None:
        space, arcs = ahead.space, ahead.arcs
        self._ahead = ahead
        self._arcs = {**arcs, place: [arc for arc in arcs[place] if arc != (loop, place)]}
        self._place = place
        self._loop = loop
        routes = list({route: None for leaving in arcs.values() for route, _ in leaving if route})
        setting = space, space.pick(ahead.start[place]), loop, routes
        self._bounds = ControlBounds(*setting), CounterBounds(*setting)

    def path(self, goal: Mapping[Place, States]) -> Path[Place] | None:
        """None says nothing about whether there is one."""
        ahead = self._ahead
        last = Front(ahead.space, self._arcs, ahead.within, goal, forwards=False)
        while last.layers[-1]:
            if len(last.layers) > 1 + len(ahead.within) or self._lingers(last):
                return None
            last.advance()
        for bounds in self._bounds:
            # A plan may stray to a term without a value, and a counter may have too many values.
            with suppress(InputError):
                if path := self._planned(bounds, last):
                    return path
        return None

    def _lingers(self, last: Front[Place]) -> bool:
        """Whether its layers stay at a place with another loop. They then seldom run out."""
        recent = last.layers[-_LINGERING:]
        return len(recent) == _LINGERING and any(
            route and to == place and all(place in layer for layer in recent)
            for place, leaving in self._arcs.items()
            for route, to in leaving
        )

    def _planned(
        self, bounds: ControlBounds | CounterBounds, last: Front[Place]
    ) -> Path[Place] | None:
        space, place, start = last.space, self._place, self._ahead.start[self._place]
        plans = []
        for depth, layer in enumerate(last.layers):
            if place in layer:
                if (plan := bounds.plan(layer[place])) is None:
                    return None
                plans.append((depth + plan.length, depth, plan))
        if not plans:
            return None
        length, depth, plan = min(plans)
        steps = plan.follow()
        end = space.singleton(steps[-1].target) if steps else start
        if len(steps) > plan.length or end & last.layers[depth][place] == space.empty:
            return None
        space.monitor.meter.decide(f"find a path of {length:,} steps that meets a lower bound")
        first = [Path([start, end], [Stretch(self._loop.exact, steps)], [place, place])]
        return joined([*first[: len(steps)], last.retrace(place, end, depth)])
