"""Looks for a run with given events, one state at a time.

It goes on from the furthest event that it has fitted, so a choice costs nothing until it proves
wrong. Where no plain step fits, it *widens*: for a log it takes unseen steps, the nearest first,
and for a trace it lets silent steps join the step. Those may have no end, so each stage has *room*
for only some, the less the further back it is. All get more until an event fits.
"""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from typing import NamedTuple, TypeAlias

from wms_symbolic.errors import EvaluationError, InputError
from wms_symbolic.explicit.causes import Causes
from wms_symbolic.explicit.labelled_moves import LabelledMoves
from wms_symbolic.explicit.sights import Sight
from wms_symbolic.explicit.state_keys import Key, StateKeys
from wms_symbolic.explicit.stepper import Move
from wms_symbolic.explicit.urgency import Urgency
from wms_symbolic.network.labels import label_text
from wms_symbolic.network.parts import Label, State

_Entry: TypeAlias = tuple[Key, Move]
_End: TypeAlias = tuple[State, list[Move]]

_FIRST_ROOM = 32
_STRIDE = 32  # idle events, such as polls, that count as one when it goes back
_FOR_OTHERS = 5000  # states and moves that are tried for further ends, in a tenth of a second
_MOST_ENDS = 100
_COPIED = 20  # moves of a run that are copied in the time of trying one


class Replay(NamedTuple):
    """`moves` are a run with the first `fitted` labels, which is as many as any run has.

    If that is not all, `stuck` is the next label, and `possible` has those that some such run
    could go on with. It lacks multi-actions that fall apart, where there are too many to list, and
    the labels of `unlisted` actions, such as those with an open input.
    """

    moves: list[Move]
    fitted: int
    stuck: Label | None = None
    possible: Sequence[Label] = ()
    unlisted: Sequence[str] = ()

    @property
    def complete(self) -> bool:
        return self.stuck is None


class _Stage:
    """The states found after the same number of events, each with the state and move before it."""

    __slots__ = ("entries", "joining", "place", "spent", "states", "tried", "trying", "waiting")

    def __init__(self, place: int) -> None:
        self.place = place
        """How far it is from the start. An *idle* event, which changes no state, adds 1."""
        self.entries: dict[Key, _Entry | None] = {}
        self.states: list[Key] = []
        self.tried = self.spent = 0
        """How many of them were tried for the next event, and how much room is used."""
        self.waiting: list[tuple[int, int]] = []
        """A heap of those that are still to be widened, each by its distance and its index."""
        self.trying: Iterator[_Entry] = iter(())
        self.joining: Iterator[_Entry] | None = None

    def add(self, state: Key, entry: _Entry | None, distance: int = 0) -> bool:
        if is_new := state not in self.entries:
            self.entries[state] = entry
            heappush(self.waiting, (distance, len(self.states)))
            self.states.append(state)
        return is_new


class Follower:
    """A step that cannot be computed matters only if no run is found without it."""

    def __init__(self, sight: Sight, labels: Sequence[Label]) -> None:
        self.sight, self.labels = sight, labels
        self._finder = LabelledMoves(sight, self._note)
        self._keys = StateKeys(sight.network.initial)
        self._causes = Causes(sight.unseen)
        self._urgency = Urgency(labels, sight.first)
        self.is_stuck = False
        """Whether the next event is known not to fit. It then looks for those that do."""
        self._fault: InputError | None = None
        self._may_join = sight.observed is None
        self._stages = [_Stage(0)]
        self._stages[0].add(self._keys.initial, None)
        self._depth = 0
        self._room = _FIRST_ROOM

    @property
    def fitted(self) -> int:
        return len(self._stages) - 1

    def follow(self, tries: int) -> Replay | None:
        """None if so many more steps, states and rules were tried without an answer."""
        while self._depth < len(self.labels):
            if tries <= 0:
                return None
            if (tried := self._advance()) is not None:
                tries -= tried
            elif self.is_stuck:
                return self.refusal()
            elif self._fault is not None:
                raise self._fault
            else:
                last = self._stages[-1]
                self.is_stuck, self._depth, self._may_join = True, self.fitted, False
                last.waiting, last.spent = [(0, at) for at in range(len(last.states))], 0
        return Replay(self.longest_run(), self.fitted)

    def ends(self, run: Iterable[Move], may_join: bool) -> tuple[list[_End], bool]:
        """From one run with a whole trace, a run to each state in which that trace can end.

        In `a . b + a . c` the trace `a` has two. It also tells whether it has found them all.
        """
        stages, key, tries = self._stages, self._keys.initial, _FOR_OTHERS
        for depth, move in enumerate(run):
            self._enter(depth, key, move)
            key = self._keys.after(key, move.changes)
        self._depth, self._may_join = self.fitted, may_join
        ends, price, is_whole = stages[-1].states, self.fitted // _COPIED, not self.labels
        while not is_whole and len(ends) < _MOST_ENDS and tries > price * (len(ends) - 1):
            self._depth = min(self._depth, self.fitted - 1)
            tried = self._advance()
            tries, is_whole = tries - (tried or 0), tried is None
        return [(tuple(self._keys.opened(k)), self._run_to(self.fitted, k)) for k in ends], is_whole

    def _advance(self) -> int | None:
        """Does the next thing, and counts what that has tried. None if nothing is left to try."""
        stages, depth = self._stages, self._depth
        stage = stages[depth]
        if entry := next(stage.trying, None):
            self._depth += self._enter(depth, *entry)
            return 1
        if stage.tried < len(stage.states):
            key, wanted, finder = stage.states[stage.tried], self.labels[depth], self._finder
            stage.tried += 1
            state = self._keys.opened(key)
            rules = self._urgency.ordered(finder.ready(state, self.sight.first(wanted)), depth)
            moves = (move for rule in rules for move in finder.by(state, rule, wanted))
            stage.trying = self._leaving(key, moves)
            return 1 if self.sight.observed is None else 1 + len(rules)
        room = share = self._room * _STRIDE // (stages[-1].place - stage.place + _STRIDE)
        if depth < self.fitted and stages[depth + 1].place == stage.place + 1:
            share = self._room // (len(stages) - depth) ** 2  # the next stage has the same to find
        if stage.spent < share and self._may_widen(depth):
            stage.spent += 1
            return self._join(depth) if self._may_join else self._take_unseen(depth)
        if depth and room:
            self._depth -= 1
        elif depth or any(map(self._may_widen, range(min(len(stages), len(self.labels))))):
            self._depth, self._room = self.fitted, 4 * self._room
        else:
            return None
        return 0

    def _leaving(self, key: Key, moves: Iterator[Move]) -> Iterator[_Entry]:
        """The `moves` are found lazily in the opened state, so that must be this one each time."""
        while self._keys.opened(key) and (move := next(moves, None)):
            yield key, move

    def _enter(self, depth: int, key: Key, move: Move) -> bool:
        stages, target = self._stages, self._keys.after(key, move.changes)
        if depth == self.fitted:
            is_idle = target == stages[-1].states[0]
            stages.append(_Stage(stages[-1].place + (1 if is_idle else _STRIDE)))
            self._room = _FIRST_ROOM
        return stages[depth + 1].add(target, (key, move))

    def _may_widen(self, depth: int) -> bool:
        stage = self._stages[depth]
        if stage.joining is None and not stage.waiting:
            return False
        if self._may_join:
            return bool(self._finder.further_rules(self.labels[depth]))
        return bool(self.sight.unseen)

    def _join(self, depth: int) -> int:
        stage = self._stages[depth]
        if stage.joining is None:
            key = stage.states[heappop(stage.waiting)[1]]
            moves = self._finder.further(self._keys.opened(key), self.labels[depth])
            stage.joining = self._leaving(key, moves)
        if entry := next(stage.joining, None):
            self._depth += self._enter(depth, *entry)
        else:
            stage.joining = None
        return 1

    def _take_unseen(self, depth: int) -> int:
        stage, keys, tried = self._stages[depth], self._keys, 1
        distance, at = heappop(stage.waiting)
        state, label = keys.opened(key := stage.states[at]), self.labels[depth]
        wanted = self.sight.seen if self.is_stuck else self.sight.rules(label)
        for rule in self._causes.at(state, wanted):
            moves = self._finder.of(state, rule)
            for move in moves:
                further = distance + self._urgency.length(move, label)
                stage.add(keys.after(key, move.changes), (key, move), further)
            tried += 1 + len(moves)
        return tried

    def longest_run(self) -> list[Move]:
        return self._run_to(self.fitted, self._stages[-1].states[0])

    def _run_to(self, depth: int, key: Key) -> list[Move]:
        moves = []
        while entry := self._stages[depth].entries[key]:
            key, move = entry
            moves.append(move.in_order())
            depth -= self.sight.is_event(move.label)
        return moves[::-1]

    def _note(self, error: InputError) -> None:
        if self._fault is None and isinstance(error, EvaluationError) and not self.is_stuck:
            run = self._run_to(self._depth, self._keys.current)
            evaluator = self.sight.network.evaluator
            error = error.reached_by([label_text(move.label, evaluator) for move in run])
        self._fault = self._fault or error

    def refusal(self) -> Replay:
        """Once it `is_stuck`. Before `follow` has ended, any action may have further labels."""
        sight, labels, unlisted = self.sight, dict[Label, None](), set[str]()
        if self._fault is not None or self._may_widen(self.fitted):
            unlisted.update(sight.observed or ())
        for state in map(self._keys.opened, self._stages[-1].states):
            for rule in self._finder.ready(state, sight.seen):
                self._fault = None
                labels.update((sight.shown(m.label), None) for m in self._finder.of(state, rule))
                if self._fault is not None:
                    unlisted.add("|".join(sight.names(rule)) or "tau")
        possible, stuck = sorted(labels, key=sight.event), self.labels[self.fitted]
        return Replay(self.longest_run(), self.fitted, stuck, possible, sorted(unlisted))
