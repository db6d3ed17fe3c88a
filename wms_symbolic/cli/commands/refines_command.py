"""The `refines` command: checks that a model has only the traces that a specification allows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from wms_symbolic.cli import codes
from wms_symbolic.cli.options import Defines, Engine, Hidden, ModelPath, SavedSpace
from wms_symbolic.cli.session import Session, definition
from wms_symbolic.errors import InputError

if TYPE_CHECKING:
    from wms_symbolic.api.models import Model


def refines(
    session: Session,
    model: ModelPath,
    spec: Annotated[
        str, Argument(metavar="SPEC", help="An mCRL2 specification of the traces that are allowed.")
    ],
    hide: Hidden = None,
    save_trace: Annotated[
        str | None,
        Option(
            "--save-trace",
            metavar="FILE",
            help="Save the counterexample, in the plain text that replay and tracepp read.",
        ),
    ] = None,
    load: SavedSpace = None,
    defines: Defines = None,
    engine: Engine = "oxidd",
) -> int:
    """Check that every trace of a model is one of a specification.

    Silent steps and hidden actions are left out on both sides, as in ltscompare -pweak-trace. If
    the model has a trace that SPEC lacks, a shortest one is shown, with what SPEC allows instead,
    and the exit code is 1. -D sets a constant in each of the two files that declares it.
    """
    session.draft({"holds": None, "trace": [], "steps": []})
    loaded, wanted = map(session.announced, _loaded([model, spec], defines))
    output = None
    if save_trace is not None:
        from wms_symbolic.api.loaded_models import action_names
        from wms_symbolic.reports.files.outputs import TraceFile

        output = TraceFile(loaded.outputs(*wanted.files), save_trace, action_names(loaded.network))
    found = session.space(loaded, engine, load=load).refines(wanted, hide or ())
    fields = session.provenance(loaded) | found.as_json()
    if session.settings.json:
        fields["constants"] = {**loaded.provenance["constants"], **wanted.provenance["constants"]}  # type: ignore[dict-item]
        fields["spec_sha256"] = wanted.provenance["model_sha256"]
    text = found.headline if session.settings.quiet else str(found)
    if output is not None and not found.holds:
        fields["trace_file"] = output.save(found.trace)
        text += "" if session.settings.quiet else f"\n  The trace is saved in {save_trace}"
    session.draft(fields, text)
    return codes.DONE if found.holds else codes.FAILS


def _loaded(paths: Sequence[str], defines: Sequence[str] | None) -> list["Model"]:
    """Each with those of the constants that it declares."""
    from wms_symbolic.api.loaded_models import InputFile
    from wms_symbolic.api.models import Model
    from wms_symbolic.language.reading import declared_maps, read_source
    from wms_symbolic.language.syntax.diagnostics import nearest, quoted

    constants, sources = dict(map(definition, defines or ())), list(map(read_source, paths))
    declared = [declared_maps(source) if constants else set() for source in sources]
    known = sorted(set[str]().union(*declared))
    for name in constants:
        if name not in known:
            message = f"neither file declares a constant {quoted(name)} under `map`"
            raise InputError(message, hint=nearest(name, known))
    return [
        Model(source, {n: text for n, text in constants.items() if n in names}, [InputFile(path)])
        for path, source, names in zip(paths, sources, declared, strict=True)
    ]
