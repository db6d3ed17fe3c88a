"""Pictures on a page, each with a link that saves it. The link holds the file itself.

    sequences = Sequences()
    sequences.around(sequences.figure(one, "one"), sequences.figure(other, "other"))

A sequence diagram is there twice, wide and narrow, and the style shows the one that fits.
"""

import re
from base64 import b64encode

from wms_symbolic.reports.pictures.lanes import Lanes
from wms_symbolic.reports.pictures.scenes import MOST_STEPS, Scene
from wms_symbolic.reports.pictures.sequence_diagrams import Diagram

_SMALLEST = 0.75  # of their size, to which wide diagrams shrink before the narrow ones are shown
_WIDTHS = range(300, 1301, 100)  # pixels of a page, at which that may be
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
        lazy = f' class="lazy" style="--height:{wide.height}px"' if self._size > _EAGER else ""
        figure = (
            f'<figure{lazy}>\n<div class="wide">{wide.element()}</div>\n'
            f'<div class="narrow">{diagram.narrow().element()}</div>\n'
            f"{_link(wide.file(), name)}</figure>"
        )
        self._widest = max(self._widest, wide.width)
        self._size += len(figure)
        return figure

    def around(self, *parts: str) -> str:
        needed = next((w for w in _WIDTHS if w >= _SMALLEST * self._widest), _WIDTHS[-1])
        start = f'<div class="sequences from-{needed}" style="--widest:{self._widest}">'
        return "\n".join([start, *parts, "</div>"])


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


def scrolling(element: str, file: str, name: str) -> str:
    """A picture that has one form, and scrolls sideways by itself where it does not fit."""
    return f'<figure><div class="scroll">{element}</div>{_link(file, name)}</figure>'


def _link(file: str, name: str) -> str:
    stem = "-".join(re.findall(r"\w+", name))[:60] or "diagram"
    address = f"data:image/svg+xml;base64,{b64encode(file.encode()).decode()}"
    return f'<figcaption><a download="{stem}.svg" href="{address}">Save as SVG</a></figcaption>'
