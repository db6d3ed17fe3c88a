"""The speed that the project aims at, each target beside its figure.

A target is met only if every row that it covers has been measured.
"""

from collections.abc import Iterator, Mapping, Sequence
from math import inf, log
from statistics import geometric_mean
from typing import NamedTuple, TypeAlias

from benchmarks.results import Result
from wms_symbolic.graphs import grouped
from wms_symbolic.system.monitor import GIB

Tables: TypeAlias = Mapping[str, Sequence[Result]]

_FAMILY_UNITS, _FAMILY_GIB, _FAMILY_RATIO = 5, 2, 2
_LARGEST_FAMILY = {"pilots 6": 25}  # units
# The geometric mean and the worst ratio of the heavy rows.
_RATIOS = {
    "public-aside": ("Heavy public models, not tuned to", 4, 1),
    "public-tune": ("Heavy public models, tuned to", 4, 1),
    "public-merc": ("Heavy models of MERCorg, tuned to", 4, 1),
    "day-refinement": ("`refines` on MERCorg's heavy pairs, tuned to", 2, 2),
    "states": ("Heavy rows of `states.tsv`", 6, 2),
    "verdicts": ("Heavy rows of `verdicts.tsv`", 10, 2),
}
_TUNED = "dirac", "wmagent", "properties-tune", "day-tune"
_DIRAC, _DIRAC_RATIO = "DIRAC, 1 job", 10
# Units and GiB.
_COSTS = {
    "DIRAC, 2 jobs": (1.25, inf),
    "DIRAC, 3 jobs": (25, 4),
    "WMAgent, 3 jobs": (1, inf),
    "WMAgent, 7 jobs": (15, inf),
    "WMAgent, 12 jobs": (inf, inf),
    "DIRAC, 2 jobs, no-zombie-jobs": (1, inf),
    "DIRAC, 5 jobs, no-zombie-jobs": (2, inf),
}
# By a row's `target`: the most that it may take, as a multiple of `reach`.
_SEARCHES = {
    "invariant": ("An invariant that holds, on each family", 1.5),
    "response": ("`G (p => F q)` under weak fairness, on DIRAC and WMAgent", 10),
    "coverage": ("`coverage`", 2),
    "refinement": ("DIRAC refines a job's life", 5),
    "load": ("`--load` of a long search", 0.1),
}
_UNSOLVED, _UNSOLVED_SECONDS = 30, 60
_EXPONENT = 1.25  # "about linear": four times the size takes under six times as long
_QUERY_SECONDS = 60


class Target(NamedTuple):
    """`met` is None if the measurements cannot tell."""

    work: str
    target: str
    figure: str
    met: bool | None


def targets(tables: Tables, unit: float | None) -> Iterator[Target]:
    """`tables` has every row, measured or not, and `unit` is in seconds."""
    yield from _families(tables.get("families", ()), unit)
    for table, (work, mean, worst) in _RATIOS.items():
        yield _ratios(work, tables.get(table, ()), mean, worst)
    tuned = [result for table in _TUNED for result in tables.get(table, ())]
    named = {result.row.name: result for result in tuned}
    dirac = named.get(_DIRAC)
    ratio = dirac and dirac.ratio
    figure = ratio_text(dirac) if dirac and ratio else ""
    yield Target(_DIRAC, f"{_DIRAC_RATIO}x", figure, ratio >= _DIRAC_RATIO if ratio else None)
    for name, (units, gib) in _COSTS.items():
        yield _cost(name, named.get(name), unit, units, gib)
    for target, (work, most) in _SEARCHES.items():
        yield _searches(work, [result for result in tuned if result.row.target == target], most)
    yield _unsolved(tables.get("unsolved", ()))
    yield from _growth(tables.get("growth", ()))
    yield from _logs(tables.get("day-tune", ()))
    yield _queries(tables.get("queries", ()))


def ratio_text(result: Result) -> str:
    return f"{result.bound} {result.ratio:.2f}x".lstrip() if result.ratio else "-"


def searches_text(result: Result) -> str:
    return f"{'' if result.finished else '> '}{result.searches:.2f}x" if result.searches else "-"


def units_text(result: Result, unit: float | None) -> str:
    if not (unit and result.ours and result.ours.status in ("done", "timeout")):
        return "-"
    if result.finished:
        return f"{result.ours.seconds / unit:.2f}"
    return f"> {result.ours.timeout / unit:.1f}"


def mean_text(rows: Sequence[Result]) -> str:
    """The mean is a bound if its rows are, and a rough figure if they are bounds both ways."""
    bounds = "".join({result.bound for result in rows})
    return f"{'about' if bounds[1:] else bounds} {_mean(rows):.2f}x".lstrip() if rows else "-"


def worst(heavy: Sequence[Result]) -> Result:
    return min(heavy, key=lambda result: result.ratio or 0)


def _mean(rows: Sequence[Result]) -> float:
    return geometric_mean([result.ratio for result in rows if result.ratio])


def _every(verdicts: Sequence[bool | None]) -> bool | None:
    return False if False in verdicts else True if verdicts and all(verdicts) else None


def _within(result: Result | None, unit: float | None, units: float, gib: float) -> bool | None:
    if result is None or result.ours is None or not (unit or units == inf):
        return None
    seconds, ours = units * (unit or 1), result.ours
    if ours.status == "timeout" and ours.timeout < seconds < inf:
        return None
    return result.finished and ours.seconds <= seconds and ours.memory <= gib * GIB


def _reaches(result: Result, ratio: float) -> bool | None:
    """A light row has nothing to reach. A low lower bound leaves the matter open."""
    if result.ratio is None:
        return True if result.finished and result.peer else None
    if not result.heavy or (result.finished and result.ratio >= ratio):
        return True
    return None if result.bound == ">" else False


def _families(rows: Sequence[Result], unit: float | None) -> Iterator[Target]:
    def counted(target: str, verdicts: list[bool | None]) -> Target:
        figure = f"{verdicts.count(True)} of {len(rows)} rows"
        for word, verdict in ("missed", False), ("open", None):
            names = [r.row.name for r, v in zip(rows, verdicts, strict=True) if v is verdict]
            figure += f"; {word}: {', '.join(names)}" if names else ""
        told = any(verdict is not None for verdict in verdicts)
        return Target(
            "Each row of `families.tsv`", target, figure if told else "", _every(verdicts)
        )

    larger = "".join(f"; {name} in {units} units" for name, units in _LARGEST_FAMILY.items())
    allowed = [_LARGEST_FAMILY.get(result.row.name, _FAMILY_UNITS) for result in rows]
    costs = [_within(r, unit, units, _FAMILY_GIB) for r, units in zip(rows, allowed, strict=True)]
    yield counted(f"{_FAMILY_UNITS} units and {_FAMILY_GIB} GiB{larger}", costs)
    ratios = [_reaches(result, _FAMILY_RATIO) for result in rows]
    yield counted(f"{_FAMILY_RATIO}x where mCRL2 needs 1 s", ratios)


def _ratios(work: str, rows: Sequence[Result], mean: float, least: float) -> Target:
    target, heavy = f"{mean}x, worst {least}x", [result for result in rows if result.heavy]
    if not heavy:
        return Target(work, target, "", None)
    figure = f"{mean_text(heavy)}, worst {ratio_text(worst(heavy))}, over {len(heavy)} rows"
    met = _every([_reaches(result, least) for result in rows])
    if unknown := sum(not (result.ours and result.peer) for result in rows):
        figure += f"; {unknown} more are not measured on both sides"
    elif _mean(heavy) < mean:
        met = False
    return Target(work, target, figure, met)


def _cost(name: str, result: Result | None, unit: float | None, units: float, gib: float) -> Target:
    target = "finishes" if units == inf else f"{units:g} unit{'s' * (units != 1)}"
    target += f", under {gib} GiB" if gib < inf else ""
    figure = ""
    if result and (ours := result.ours):
        figure = f"{units_text(result, unit)} units" if unit else f"{ours.seconds:.1f} s"
        figure = f"{figure}, {ours.memory / GIB:.2f} GiB"
        figure = figure if result.finished else f"no answer ({ours.status}): {figure}"
    return Target(name, target, figure, _within(result, unit, units, gib))


def _searches(work: str, rows: Sequence[Result], most: float) -> Target:
    verdicts = [
        _within(r, r.reach.seconds, most, inf) if r.reach and r.searches else None for r in rows
    ]
    figure = ""
    if measured := [result for result in rows if result.searches]:
        slowest = max(measured, key=lambda result: result.searches or 0)
        figure = f"{verdicts.count(True)} of {len(rows)} rows; the worst is {slowest.row.name}"
        figure += f", {searches_text(slowest)}"
    return Target(work, f"{most:g} times `reach`", figure, _every(verdicts))


def _unsolved(rows: Sequence[Result]) -> Target:
    verdicts = [_within(result, 1, _UNSOLVED_SECONDS, inf) for result in rows]
    solved, unknown = verdicts.count(True), verdicts.count(None)
    figure = f"{solved} of {len(rows)}" if any(result.ours for result in rows) else ""
    figure += f"; {unknown} have not had that long" if figure and unknown else ""
    met = True if solved >= _UNSOLVED else False if rows and solved + unknown < _UNSOLVED else None
    return Target(f"`unsolved.txt`, {_UNSOLVED_SECONDS} s each", f"{_UNSOLVED}", figure, met)


def _growth(rows: Sequence[Result]) -> Iterator[Target]:
    """Between the two largest sizes, where start-up hides the least."""
    for family in dict.fromkeys(result.row.family for result in rows):
        *_, small, large = (result for result in rows if result.row.family == family)
        yield _exponent(family, small, large, (small.row.size, large.row.size))


def _logs(rows: Sequence[Result]) -> Iterator[Target]:
    logs = grouped((r for r in rows if r.row.events), lambda r: r.row._replace(events=0).key)
    for *others, large in logs.values():
        for small in others[-1:]:
            name = large.row.name.rpartition(",")[0]
            yield _exponent(name, small, large, (small.row.events, large.row.events))


def _exponent(name: str, small: Result, large: Result, sizes: tuple[int, int]) -> Target:
    figure, met = "", None
    if small.ours and large.ours and small.finished and large.finished:
        exponent = log(large.ours.seconds / small.ours.seconds, sizes[1] / sizes[0])
        figure, met = f"{exponent:.2f}", exponent <= _EXPONENT
    elif small.ours and large.ours:
        figure, met = "no answer", False
    work = f"Growth: {name}, {sizes[0]:,} to {sizes[1]:,}"
    return Target(work, f"an exponent of {_EXPONENT} at most", figure, met)


def _queries(rows: Sequence[Result]) -> Target:
    done = [(r.ours.seconds, r.row.name) for r in rows if r.ours and r.finished]
    figure = f"{len(done)} of {len(rows)} finish" if any(result.ours for result in rows) else ""
    if done:
        seconds, name = max(done)
        figure += f"; the slowest of those is {name}, {seconds:.1f} s"
    met = _every([_within(result, 1, _QUERY_SECONDS, inf) for result in rows])
    return Target("Queries on the large families", f"{_QUERY_SECONDS} s each", figure, met)
