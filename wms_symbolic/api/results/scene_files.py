"""The SVG file of a result's steps. What draws it is imported only when one is asked for."""

from wms_symbolic.reports.pictures.scenes import Scene


def svg_file(scene: Scene) -> str:
    from wms_symbolic.reports.pictures.sequence_diagrams import Diagram

    return Diagram(scene).wide().file()
