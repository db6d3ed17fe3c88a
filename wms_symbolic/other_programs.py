"""Runs a helper program, such as Graphviz's `dot` or mCRL2's `lpspp`, for its output.

Runs that are to be measured, or kept under a memory limit, are for `batch.running` instead.
"""

import subprocess
from collections.abc import Sequence

from wms_symbolic.errors import InputError, LimitReached


def output_of(command: Sequence[str], seconds: float, failure: str, source: bytes = b"") -> bytes:
    """`source` is its input, and `failure` the message if it refuses that."""
    try:
        done = subprocess.run(command, input=source, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise LimitReached(f"{command[0]} did not finish in {seconds} s") from None
    except OSError as error:
        raise InputError(f"cannot run {command[0]}: {error.strerror}") from None
    if done.returncode:
        raise InputError(failure, hint=" ".join(done.stderr.decode(errors="replace").split())[:300])
    return done.stdout
