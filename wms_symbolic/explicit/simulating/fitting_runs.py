"""Finds the runs that have the labels of a trace, one for each state in which they can end.

In `a . b + a . c` the trace `a` fits two runs. The search is depth first on one state that it
changes in place, so its memory does not grow with the number of agents.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import inf
from random import Random

from wms_symbolic.errors import LimitReached
from wms_symbolic.explicit.firing import Changes
from wms_symbolic.explicit.simulating.histories import History
from wms_symbolic.explicit.simulating.labelled_moves import LabelledMoves, Order
from wms_symbolic.explicit.simulating.state_offers import Offers
from wms_symbolic.explicit.stepper import Move
from wms_symbolic.explicit.urgency import Urgency
from wms_symbolic.network.parts import Label, Local

_MOST_MOVES = 1_000_000  # a trace with many silent steps can fit exponentially many runs
_FOR_OTHERS = 20_000  # rules and moves that are tried for further ends, in a tenth of a second
_MOST_ENDS = 100
_COPIED = 20  # moves of a run that are copied in the time of trying one


class FittingRuns:
    """`runs` has one that ends in a deadlock first. Unless it `is_whole`, there may be more, such
    as beyond the `most` that are wanted.

    If it is empty, `longest` has as many of the labels as any run, and `fault` may tell why that
    is not certain. Raises LimitReached if too many runs fit a prefix.
    """

    def __init__(self, offers: Offers, labels: Sequence[Label], most: int = _MOST_ENDS) -> None:
        self._most = most
        self._offers = offers
        self._labels = labels
        self._finder = finder = LabelledMoves(offers)
        self._urgency = Urgency(labels, finder.rules)
        # A state is known by the sum of a long random number for each agent's local state.
        self._marks: dict[tuple[int, Local], int] = defaultdict(partial(Random(0).getrandbits, 128))
        self._ends: dict[int, tuple[bool, list[Move]]] = {}
        self.longest: list[Move] = []
        self.is_whole = self._search(finder.alone)
        wider, _, is_exact = offers.widest
        if not self._ends or (self.is_whole and is_exact and wider is not offers.basic):
            self.is_whole = self._search(finder.accompanied)
        self.runs = [run for _, run in sorted(self._ends.values(), key=lambda end: not end[0])]
        self.fault = finder.fault

    def _search(self, find: Callable[[Sequence[Local], Label, Order], Iterator[Move]]) -> bool:
        """Whether it has tried everything."""
        labels, finder = self._labels, self._finder
        history = History(self._offers.network.initial)
        marks, seen = [0], set[tuple[int, int]]()
        choices: list[Iterator[Move]] = []
        spare = _MOST_MOVES + len(labels)
        last_try = finder.tried + _FOR_OTHERS if self._ends else inf
        while finder.tried <= last_try and len(self._ends) < self._most:
            self._offers.check()
            depth, move = history.position, None
            if depth < len(labels):
                if len(choices) == depth:
                    order = partial(self._urgency.ordered, position=depth)
                    choices.append(find(history.state, labels[depth], order))
                move = next(choices[-1], None)
            elif marks[-1] not in self._ends:
                self._ends[marks[-1]] = self._offers.is_deadlock(history.state), history.moves()
                last_try = min(last_try, finder.tried + _FOR_OTHERS) - depth // _COPIED
            if move is None:
                if depth > len(self.longest):
                    self.longest = history.moves()
                if not depth:
                    return True
                del choices[depth:], marks[depth:]
                history.go_to(depth - 1)
                continue
            finder.tried += 1
            if (spare := spare - 1) < 0:
                raise LimitReached(
                    f"the trace fits too many runs: after {_MOST_MOVES:,} steps were tried, "
                    f"none had gone beyond its step {max(depth, len(self.longest))}"
                )
            mark = marks[-1] + self._difference(history.state, move.changes)
            if (depth, mark) not in seen:
                seen.add((depth, mark))
                marks.append(mark)
                history.take(move)
        return False

    def _difference(self, state: Sequence[Local], changes: Changes) -> int:
        marks = self._marks
        return sum([marks[agent, local] - marks[agent, state[agent]] for agent, local in changes])
