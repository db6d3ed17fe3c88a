"""Stands in for an mCRL2 tool: `recorded_tool.py TOOL ARGUMENT...` says what the real one said.

A binary file is replaced by a token. To record anew, with mCRL2 on PATH, remove calls.json and run

    RECORD_MCRL2=$(dirname $(which lpsreach)) pytest tests/batch/test_compare.py
"""

import hashlib
import json
import os
import sys

CALLS = os.path.join(os.path.dirname(__file__), "..", "batch", "recorded", "calls.json")
BY_MACHINE = "--memory-limit=", "--initial-ratio="


def main(tool, *arguments):
    given = sys.stdin.buffer.read()
    question = given
    if os.path.exists("formula.mcf"):
        with open("formula.mcf", "rb") as file:
            question += file.read()
    same_everywhere = [a for a in arguments if not a.startswith(BY_MACHINE)]
    key = " ".join([tool, *same_everywhere, hashlib.sha256(question).hexdigest()[:12]])
    calls = {}
    if os.path.exists(CALLS):
        with open(CALLS) as file:
            calls = json.load(file)
    if folder := os.environ.get("RECORD_MCRL2"):
        calls[key] = record([os.path.join(folder, tool), *arguments], given, key)
        with open(CALLS, "w") as file:
            json.dump(calls, file, indent=1, sort_keys=True)
    sys.stdout.write(calls[key]["stdout"])
    sys.stderr.write(calls[key]["stderr"])
    return calls[key]["code"]


def record(command, given, key):
    import subprocess
    from pathlib import Path

    binaries = Path(sys.argv[0]).parent
    if given.startswith(b"binary "):
        given = (binaries / given.decode()).read_bytes()
    done = subprocess.run(command, input=given, capture_output=True)
    output = done.stdout
    if output.startswith(b"\0"):
        (binaries / f"binary {key}").write_bytes(output)
        output = f"binary {key}".encode()
    return {"stdout": output.decode(), "stderr": done.stderr.decode(), "code": done.returncode}
