"""Pictures on a page, each with a link that saves it. The link holds the file itself.

    sequences = Sequences()
    sequences.around(sequences.figure(one, "one"), sequences.figure(other, "other"))

A sequence diagram is there twice, wide and narrow, and the style shows the one that fits.
"""

from __future__ import annotations

import re
from base64 import b64encode
from typing import TYPE_CHECKING

from wms_symbolic.reports.pictures.lanes import Lanes
from wms_symbolic.reports.pictures.scenes import MOST_STEPS, Scene
from wms_symbolic.reports.pictures.sequence_diagrams import Diagram

if TYPE_CHECKING:
    from wms_symbolic.reports.graphs.chart_layouts import Drawn

_SMALLEST = 0.75  # of their size, to which a wide diagram shrinks before its narrow form is shown
_WIDTHS = range(500, 1301, 50)  # pixels of a page, at which that may be; on a phone it always is
_SMALLEST_MATRIX = 0.7  # of its size
_WIDEST_GRAPH = 900  # pixels, to which a wider one shrinks
_EAGER = 1_000_000  # characters of diagrams, after which a browser lays out only those in sight
_ROOM = 8_000_000  # characters of diagrams, after which further ones have fewer steps
_FEW_STEPS = 40


class Sequences:
    """The diagrams of one page. They have the same lanes, and shrink alike so that those align."""

    def __init__(self) -> None:
        self._lanes = Lanes()
        self._widest = 0
        self._size = 0

    def figure(self, scene: Scene, name: str) -> str:
        """It must stand within `around`. `name` is for the file."""
        diagram = Diagram(scene, self._lanes, MOST_STEPS if self._size < _ROOM else _FEW_STEPS)
        wide = diagram.wide()
        look = _switch(_SMALLEST * wide.width) + " lazy" * (self._size > _EAGER)
        figure = (
            f'<figure class="{look}" style="--height:{wide.height}px">\n'
            f'<div class="wide">{wide.element()}</div>\n'
            f'<div class="narrow">{diagram.narrow().element()}</div>\n'
            f"{_link(wide.file(), name)}</figure>"
        )
        self._widest = max(self._widest, wide.width)
        self._size += len(figure)
        return figure

    def around(self, *parts: str) -> str:
        sizes = f"--widest:{self._widest};--smallest:{_SMALLEST}px"
        return "\n".join([f'<div class="sequences" style="{sizes}">', *parts, "</div>"])


def sequence(scene: Scene, name: str) -> str:
    """A diagram that stands alone."""
    sequences = Sequences()
    return sequences.around(sequences.figure(scene, name))


def switches() -> str:
    """The style that shows diagrams in the form for which there is room."""
    return "".join(
        f"@container (width < {width}px) {{ .wms .from-{width} .wide {{ display: none; }}"
        f" .wms .from-{width} .narrow {{ display: block; }} }}\n"
        for width in _WIDTHS
    )


def scrolling(picture: Drawn, name: str) -> str:
    """A picture that has one form. Where it does not fit it scrolls sideways, and says so."""
    return (
        f'<figure class="fitted" style="--least:{_least(picture)}px">'
        '<div class="scrolls">Scroll sideways for the rest of the picture →</div>'
        f'<div class="scroll">{picture.element}</div>{_link(picture.file, name)}</figure>'
    )


def with_stand_in(picture: Drawn, stand_in: Drawn, heading: str, name: str) -> str:
    """The second is folded under the heading, but comes first where the picture has no room."""
    other = scrolling(stand_in, name)
    return (
        f'<div class="fitted {_switch(_least(picture))}">\n<div class="narrow">{other}</div>\n'
        f"{scrolling(picture, name)}\n"
        f'<details class="wide"><summary>{heading}</summary>{other}</details>\n</div>'
    )


def _least(picture: Drawn) -> int:
    """The pixels to which it may shrink."""
    if picture.layout == "matrix":
        return round(_SMALLEST_MATRIX * picture.width)
    return min(picture.width, _WIDEST_GRAPH)


def _switch(needed: float) -> str:
    """The class of an element that shows its `wide` parts only on a page of so many pixels."""
    return f"from-{next((width for width in _WIDTHS if width >= needed), _WIDTHS[-1])}"


def _link(file: str, name: str) -> str:
    stem = "-".join(re.findall(r"\w+", name))[:60] or "diagram"
    address = f"data:image/svg+xml;base64,{b64encode(file.encode()).decode()}"
    return f'<figcaption><a download="{stem}.svg" href="{address}">Save as SVG</a></figcaption>'
