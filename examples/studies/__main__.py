"""Works out the tables and pictures of docs/dirac.md and docs/wmagent.md, and compares them.

    python -m examples.studies --only wmagent --quick

Exits with 1 if the docs say anything else. With --update it rewrites them, which needs Graphviz.
A table stands between `<!-- table: NAME -->` and `<!-- end -->`.
"""

import argparse
import difflib
import hashlib
import re
import sys
from pathlib import Path

from examples.studies import dirac, wmagent
from examples.studies.runs import EXAMPLES, Runs

STUDIES = {"dirac": dirac.STUDY, "wmagent": wmagent.STUDY}


def settle_table(page, name, table, update):
    """Whether the page has this table, or has been given it."""
    old = page.read_text(encoding="utf-8")
    place = re.search(f"<!-- table: {name} -->\n(.*?)<!-- end -->", old, re.DOTALL)
    if place is None:
        sys.exit(f"{page} has no place for the table `{name}`")
    new = f"{old[: place.start(1)]}\n{table}\n{old[place.end(1) :]}"
    print(table, flush=True)
    if update:
        page.write_text(new, encoding="utf-8")
    elif new != old:
        lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
        sys.stdout.writelines(difflib.unified_diff(*lines, str(page), "as worked out"))
    return update or new == old


def settle_picture(file, picture, update):
    """Whether the file shows this picture, or has been made to."""
    mark = f"<!-- source sha256 {hashlib.sha256(picture.source.encode()).hexdigest()} -->\n"
    if file.exists() and file.read_text(encoding="utf-8").endswith(mark):
        return True
    if update:
        file.write_text(picture.draw() + mark, encoding="utf-8")
    else:
        print(f"{file} is not the picture that was worked out")
    return update


def settle(name, options):
    """For each chosen table and picture of a study, whether the docs have it."""
    study = STUDIES[name]
    runs, page = Runs(study.model), options.docs / f"{name}.md"
    for part, work_out in study.parts.items():
        if options.parts and part not in options.parts:
            continue
        if options.quick and part in study.slow:
            print(f"Left out, since it is slow: {part}\n")
        elif part.endswith(".svg"):
            yield settle_picture(options.docs / "figures" / part, work_out(runs), options.update)
        else:
            yield settle_table(page, part, work_out(runs), options.update)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="names of tables and pictures; by default, all")
    parser.add_argument("--only", choices=STUDIES, help="one study")
    parser.add_argument("--quick", action="store_true", help="leave out what takes minutes")
    parser.add_argument("--docs", type=Path, default=EXAMPLES.parent / "docs", help="their folder")
    parser.add_argument("--update", action="store_true", help="rewrite what differs")
    options = parser.parse_args(arguments)
    names = [options.only] if options.only else list(STUDIES)
    if unknown := set(options.parts).difference(*(STUDIES[name].parts for name in names)):
        parser.error(f"no table or picture is called {', '.join(sorted(unknown))}")
    settled = []
    for name in names:
        print(f"# {name}\n", flush=True)
        settled += settle(name, options)
    if not all(settled):
        sys.exit("The docs differ from these results. If the results are right, use --update.")
    print(f"The docs agree with these {len(settled)} tables and pictures.")


if __name__ == "__main__":
    main()
