"""Tells whether a saved space is of a model: by its text, its constants and its agents.

Texts are compared by their tokens, so comments and layout may change. For the same reason a
position is saved as the number of its token, and `Pilot:4`, a point in line 4, as `Pilot`.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from wms_symbolic.errors import NOWHERE, InputError, Position, Source
from wms_symbolic.language.reading import read_model
from wms_symbolic.language.syntax.lexer import split
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.network.network import Network


class Foreign(Exception):
    """A saved space is whole, but not for this model or release. It has a reason and a hint."""


class Identity:
    """A model as it was read, with the texts of the constants that were given."""

    def __init__(self, source: Source, constants: Mapping[str, str], network: Network) -> None:
        self.source = source
        self.constants = constants
        self.network = network
        self.text = source.plain_text

    def token(self, at: Position) -> int | None:
        """None for a position outside the model's text."""
        return bisect_left(self._offsets, at.offset) if at.source is self.source else None

    def position(self, token: int | None) -> Position:
        return NOWHERE if token is None else Position(self.source, self._offsets[token])

    def agents(self) -> list[dict[str, object]]:
        """What gives a state its meaning, as JSON."""
        return [
            {
                "name": agent.name,
                "variables": [{"name": v.name, "sort": sort_text(v.sort)} for v in agent.variables],
                "points": [
                    {
                        "process": re.split("[:#]", name)[0],
                        "token": self.token(at),
                        "live": sorted(live),
                    }
                    for name, live, at in agent.points
                ],
            }
            for agent in self.network.agents
        ]

    def confirm(self, text: str, description: Mapping[str, Any]) -> None:
        """Raises Foreign unless a space with this text and description is of this model."""
        if text != self.text and split(text)[0] != split(self.text)[0]:
            raise Foreign(
                f"it is of another model than {self.source.name}",
                "only comments and layout may differ; the file is a zip archive, and has the "
                "text that was explored as model.mcrl2",
            )
        constants = description["constants"]
        if constants != self.constants and not self._agrees(constants):
            raise Foreign(
                f"it was saved with other constants: {_options(constants)}, "
                f"and this run has {_options(self.constants)}",
                "give the constants that it was saved with",
            )
        if description["agents"] != self.agents():
            raise Foreign(
                "this release takes the model apart into other agents, points or variables",
                f"explore again, or use wms-symbolic {description['release']}",
            )

    def _agrees(self, constants: Mapping[str, str]) -> bool:
        """Whether they give the same equations, as `-D jobs=1` does where the text says so."""
        try:
            theirs = read_model(self.source, constants).data.equations
        except InputError:
            return False
        return Counter(theirs) == Counter(self.network.specification.data.equations)

    @cached_property
    def _offsets(self) -> list[int]:
        return split(self.source.text)[1]


def _options(constants: Mapping[str, str]) -> str:
    return " ".join([f"-D {name}={text}" for name, text in constants.items()]) or "no -D"
