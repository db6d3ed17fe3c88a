"""Reads the examples of a Markdown page, and runs them.

A page's examples run in order, in a folder with `examples/` and the tutorial's files.

- `console`: each `$ ` line is a command, and what follows it is its output.
- `sh` and `python`: a script. If a `text` block comes next, that is its output.
- `mcrl2`, `mcf` and `ltl`: a file, if the first line is a comment with its name.

`...` in an output stands for any text. A block after `<!-- not run: WHY -->` is left out.
"""

import doctest
import os
import re
import shlex
import subprocess
import sys
from typing import NamedTuple

from wms_symbolic.cli import codes

BLOCK = re.compile(
    r"^(?P<mark><!-- not run: [^\n]+ -->\n+)?```(?P<kind>\w*)\n(?P<body>.*?)^```\n"
    r"(?:\n```text\n(?P<output>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)


class Command(NamedTuple):
    text: str
    output: str | None


def blocks(page):
    return [b for b in BLOCK.finditer(page.read_text(encoding="utf-8")) if not b["mark"]]


def commands(block):
    match block["kind"]:
        case "console":
            parts = re.split(r"^\$ ((?:.*\\\n)*.*)\n", block["body"], flags=re.MULTILINE)
            return list(map(Command, parts[1::2], parts[2::2]))
        case "sh":
            return [Command(f"set -e\n{block['body']}", block["output"])]
        case "python":
            return [Command(shlex.join([sys.executable, "-c", block["body"]]), block["output"])]
    return []


def run_script(script, folder, programs):
    """Runs the commands in the folder, with the folder `programs` first on PATH."""
    path = os.pathsep.join([str(programs), os.environ["PATH"]])
    code = 0
    for text, output in script:
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", f"(exit {code}); {text}"],
            cwd=folder,
            env={**os.environ, "PATH": path, "XDG_CACHE_HOME": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        code, said = done.returncode, done.stdout
        assert "Traceback" not in said, said
        if output is None:
            finding = re.search(r"\bfails\b|NOT PERMITTED", said)
            assert code == (codes.FAILS if finding else codes.DONE), f"{text}\n{said}"
        else:
            fits = doctest.OutputChecker().check_output(output, said, doctest.ELLIPSIS)
            assert fits, f"{text}\nshould print\n{output}but prints\n{said}"
