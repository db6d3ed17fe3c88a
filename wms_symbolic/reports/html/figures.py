"""Pictures on a page, each with a link that saves it. The link holds the file itself."""

import re
from base64 import b64encode

from wms_symbolic.reports.pictures.lanes import Lanes
from wms_symbolic.reports.pictures.scenes import Scene
from wms_symbolic.reports.pictures.sequence_diagrams import Diagram

_SMALLEST = 0.8  # of its size, to which a wide diagram may shrink before the narrow one is shown
_WIDTHS = 400, 550, 700, 850, 1000, 1150, 1300, 1450  # pixels of a page, at which that may be


def switches() -> str:
    """The style that shows each diagram in the form for which there is room."""
    return "".join(
        f"@container (width < {width}px) {{ .wms .from-{width} > .wide {{ display: none; }}"
        f" .wms .from-{width} > .narrow {{ display: block; }} }}\n"
        for width in _WIDTHS
    )


def sequence(scene: Scene, name: str, lanes: Lanes | None = None) -> str:
    """`name` is for the file."""
    diagram = Diagram(scene, lanes)
    wide = diagram.wide()
    needed = next((width for width in _WIDTHS if width >= _SMALLEST * wide.width), _WIDTHS[-1])
    return (
        f'<figure><div class="from-{needed}">\n<div class="wide">{wide.element()}</div>\n'
        f'<div class="narrow">{diagram.narrow().element()}</div>\n</div>'
        f"{_link(wide.file(), name)}</figure>"
    )


def scrolling(element: str, file: str, name: str) -> str:
    """A picture that has one form, and scrolls sideways by itself where it does not fit."""
    return f'<figure><div class="scroll">{element}</div>{_link(file, name)}</figure>'


def _link(file: str, name: str) -> str:
    stem = "-".join(re.findall(r"\w+", name))[:60] or "diagram"
    address = f"data:image/svg+xml;base64,{b64encode(file.encode()).decode()}"
    return f'<figcaption><a download="{stem}.svg" href="{address}">Save as SVG</a></figcaption>'
