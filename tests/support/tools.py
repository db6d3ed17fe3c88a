"""A PATH with stand-ins for mCRL2's tools, and a watch on the processes that a test causes."""

import sys
import time
from contextlib import suppress

import psutil

from tests.support.command import ROOT

MCRL2 = "mcrl22lps", "lpsreach", "lpspp", "lps2pbes", "pbessolve", "pbessolvesymbolic"


def install(folder, name, code):
    """A program with this Python code."""
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!{sys.executable} -IS\nimport os, sys, time\n{code}\n")
    (folder / name).chmod(0o755)


def install_recorded(folder):
    for name in MCRL2:
        install(
            folder,
            name,
            f"sys.path.append({str(ROOT / 'tests' / 'support')!r})\n"
            f"import recorded_tool\nsys.exit(recorded_tool.main({name!r}, *sys.argv[1:]))",
        )


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def descendants(pid, argument=None):
    """Those that live, and have this argument if one is given."""
    found = []
    for process in alive(psutil.Process(pid).children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            if argument is None or argument in process.cmdline():
                found.append(process)
    return found
