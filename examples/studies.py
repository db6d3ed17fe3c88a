"""Works out the tables and pictures of docs/dirac.md and docs/wmagent.md, and compares them.

Exits with 1 if the docs say anything else. With --update it rewrites them, which needs Graphviz.
A table stands between `<!-- table: NAME -->` and `<!-- end -->`. A picture ends with a digest of
its DOT text, since versions of Graphviz lay out the same graph differently.
"""

import argparse
import difflib
import hashlib
import re
import sys
from pathlib import Path
from typing import NamedTuple

from wms_symbolic import load

EXAMPLES = Path(__file__).parent


class Study(NamedTuple):
    """`columns` and `sizes` hold constants. `pictures` names a file for some of the columns."""

    model: Path
    expression: str
    columns: dict[str, dict]
    pictures: dict[str, str]
    sizes: list[dict]


STUDIES = {
    "dirac": Study(
        EXAMPLES / "dirac" / "wms.mcrl2",
        "status(Store.table . 0)",
        {
            "Blind": {},
            "Reread": {"discipline": "Reread"},
            "Atomic, forcing": {"discipline": "Atomic", "forcing": True},
            "Atomic": {"discipline": "Atomic"},
        },
        {"Blind": "dirac-blind.svg", "Atomic": "dirac-atomic.svg"},
        [],
    ),
    "wmagent": Study(
        EXAMPLES / "wmagent" / "wmagent.mcrl2",
        "state(Store.table . 0)",
        {
            "Atomic, 1 job": {},
            "Atomic, 2 jobs": {"jobs": 2},
            "Polling, 1 job": {"atomic": False},
            "Polling, 2 jobs": {"atomic": False, "jobs": 2},
        },
        {"Atomic, 1 job": "wmagent-atomic.svg", "Polling, 1 job": "wmagent-polling.svg"},
        [{"jobs": jobs, "max_retries": retries} for jobs in (1, 2) for retries in (0, 3)],
    ),
}


def markdown(heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def verdict(result):
    if result.holds is None:
        return "no answer"
    return "holds" if result.holds else f"fails in {len(result.trace)}"


def work_out(study):
    """The text of each table, and the lifecycle of each picture, by name."""
    formulas = sorted(study.model.parent.glob("properties/*.mcf"))
    verdicts = {formula.stem: [] for formula in formulas}
    counts = {"States": [], "Changes": [], "Not permitted": [], "Permitted, never happening": []}
    pictures = {}
    for column, constants in study.columns.items():
        space = load(study.model, constants).explore()
        for result in space.check_all(formulas):
            verdicts[result.name].append(verdict(result))
        found = space.lifecycle(study.expression, study.model.parent / "allowed.txt", traces=False)
        figures = space.count(), len(found.changes), len(found.violations), len(found.unused)
        for row, figure in zip(counts.values(), figures, strict=True):
            row.append(f"{figure:,}")
        if column in study.pictures:
            pictures[study.pictures[column]] = found
    tables = {
        "verdicts": markdown(
            ["Property", *study.columns], [[f"`{name}`", *row] for name, row in verdicts.items()]
        ),
        "lifecycle": markdown(["", *study.columns], [[name, *row] for name, row in counts.items()]),
    }
    if study.sizes:
        heads = [*(f"`{name}`" for name in study.sizes[0]), "States, atomic", "States, polling"]
        tables["sizes"] = markdown(heads, [size_row(study, size) for size in study.sizes])
    return tables, pictures


def size_row(study, size):
    models = (load(study.model, {**size, "atomic": atomic}) for atomic in (True, False))
    return [*size.values(), *(f"{model.explore().count():,}" for model in models)]


def settle_page(page, tables, update):
    """Whether the page has these tables, or has been given them."""
    old = new = page.read_text(encoding="utf-8")
    for name, table in tables.items():
        start = f"<!-- table: {name} -->\n"
        place = re.search(f"{start}(.*?)<!-- end -->", new, re.DOTALL)
        if place is None:
            sys.exit(f"{page} has no place for the table `{name}`")
        new = f"{new[: place.start(1)]}\n{table}\n{new[place.end(1) :]}"
        print(table)
    if update:
        page.write_text(new, encoding="utf-8")
    elif new != old:
        lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
        sys.stdout.writelines(difflib.unified_diff(*lines, str(page), "as worked out"))
    return update or new == old


def settle_picture(file, lifecycle, update):
    """Whether the file shows this lifecycle, or has been made to."""
    mark = f"<!-- DOT sha256 {hashlib.sha256(lifecycle.dot().encode()).hexdigest()} -->\n"
    if file.exists() and file.read_text(encoding="utf-8").endswith(mark):
        return True
    if update:
        file.write_text(lifecycle.svg() + mark, encoding="utf-8")
    else:
        print(f"{file} is not the picture of {lifecycle!r}")
    return update


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=STUDIES, help="one study")
    parser.add_argument("--docs", type=Path, default=EXAMPLES.parent / "docs", help="their folder")
    parser.add_argument("--update", action="store_true", help="rewrite what differs")
    options = parser.parse_args(arguments)
    settled = []
    for name in [options.only] if options.only else STUDIES:
        print(f"# {name}\n", flush=True)
        tables, pictures = work_out(STUDIES[name])
        settled.append(settle_page(options.docs / f"{name}.md", tables, options.update))
        for file, lifecycle in pictures.items():
            path = options.docs / "figures" / file
            settled.append(settle_picture(path, lifecycle, options.update))
    if not all(settled):
        sys.exit("The docs differ from these results. If the results are right, use --update.")
    print("The docs agree with every table and picture.")


if __name__ == "__main__":
    main()
