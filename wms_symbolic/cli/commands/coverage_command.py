"""The `coverage` command: lists the actions that can never happen, and why."""

from typing import TYPE_CHECKING

from wms_symbolic.cli import codes
from wms_symbolic.cli.options import Defines, Engine, ModelPath, SavedSpace
from wms_symbolic.cli.session import Session

if TYPE_CHECKING:
    from wms_symbolic.api.results.coverage_results import Coverage


def coverage(
    session: Session,
    model: ModelPath,
    load: SavedSpace = None,
    defines: Defines = None,
    engine: Engine = "oxidd",
) -> int:
    """List the actions that can never happen, and why.

    Each is given with its position and its cause: its control point is never reached, its guard is
    never true, its partner never offers those values, or `allow` or `block` removes it. Exploring
    ends once every action has happened. The exit code is 0 whatever is found.
    """
    session.draft({"never": None})
    loaded = session.load(model, defines)

    def draft(found: "Coverage") -> None:
        text = "" if session.settings.json else found.text(details=not session.settings.quiet)
        session.draft({**session.provenance(loaded), **found.as_json()}, text)

    draft(session.space(loaded, engine, load=load).coverage(interim=draft))
    return codes.DONE
