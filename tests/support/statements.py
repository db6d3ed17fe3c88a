"""Checks what the explanation and the notes of a linear-time verdict say, sentence by sentence."""

import re

from tests.support.tableaux import Tableau
from tests.support.temporal import parsed, truths

_CLAIM = re.compile(
    r"`([^`]+)` (holds|fails) "
    r"(?:(at|from|after) step (\d+)|in the (deadlock)|from the start|in the)"
)
_NAMES = r"((?:\w+(?:, | and ))*\w+)"


def _tree(quoted):
    """None if the formula is cut short, or has a variable of a quantifier."""
    return None if re.search(r"\bq\d+\b|\.\.\.|…", quoted) else parsed(quoted)[0]


def assert_true_explanation(runs, tree, verdict, loop):
    """`loop` is that of the verdict, or the staying in its deadlock."""
    said, back = verdict.explanation, len(verdict.steps)
    steps = [*verdict.steps, *loop]
    numbers = {agent.name: number for number, agent in enumerate(runs.network.agents)}

    def agents(pattern):
        for names, *rest in (found.groups() for found in re.finditer(pattern, said)):
            yield {numbers[name] for name in re.split(", | and ", names)}, *rest

    def position(number):
        return number if number < len(steps) else back + (number - back) % len(loop)

    for quoted, truth, word, number, deadlock in _CLAIM.findall(said):
        at = back if deadlock else position(int(number) - (word != "after")) if word else 0
        if part := _tree(quoted):
            assert truths(part, steps, back, runs.leaf)[at] is (truth == "holds"), verdict
    if broken := re.search(r"is broken (?:at step (\d+)|in the initial state)", said):
        prefix = [steps[position(number)] for number in range(int(broken[1] or 0))]
        assert Tableau(runs, ("!", tree), prefix).holds(""), verdict
    served = {agent for step in loop for agent in step.agents}
    for (named,) in agents(rf"{_NAMES} takes? part"):
        assert named == served, verdict
    for (named,) in agents(rf"{_NAMES} cannot move anywhere"):
        assert not any(named & runs.able[step.source] for step in loop), verdict
    for named, number in agents(rf"{_NAMES} cannot move (?:after step (\d+)|in the initial)"):
        at = position(int(number or 0))
        assert at >= back and not named & runs.able[steps[at].source], verdict
    for named, how in agents(rf"starves {_NAMES}, which could move (all the time|again)"):
        assert named <= runs.starved(loop, "strong" if how == "again" else "weak"), verdict
    if verdict.name.startswith("fair") and verdict.loop:
        assert all(name in said for name in numbers), verdict


def assert_true_notes(runs, tree, fairness, verdict, whole):
    """Each note is true. On the `whole` space, a premise at the top that is never met has one."""

    def never(part):
        return Tableau(runs, ("!", part)).holds(fairness)

    said = "\n".join(verdict.notes)
    assert verdict.holds or not said, verdict
    occurring = {signature.name for label in runs.naive.labels for signature, _ in label}
    assert not occurring.intersection(re.findall(r"action `(\w+)` never occurs", said)), verdict
    for part in filter(None, map(_tree, re.findall(r"`([^`]+)` is never true", said))):
        assert never(("F", part)), verdict
    for part in filter(None, map(_tree, re.findall(r"run satisfies `([^`]+)`", said))):
        assert never(part), verdict
    match whole and tree:
        case "=>", premise, _ if never(premise):
            assert said, verdict
        case "G", ("=>", premise, _) if never(("F", premise)):
            assert said, verdict
