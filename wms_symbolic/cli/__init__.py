"""The `wms-symbolic` command."""

import gc
import os
import sys
from typing import NoReturn

# A run makes many lasting objects and few cycles, so the collector is worth its time only rarely.
_COLLECT_AFTER = 200_000, 5, 5


def main() -> NoReturn:
    """Ends the process without tearing down: that is slow, and a BDD operation may still run."""
    gc.set_threshold(*_COLLECT_AFTER)
    sys.set_int_max_str_digits(0)
    try:
        from wms_symbolic.cli.application import run

        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = 130
    except MemoryError:  # so little that even the imports fail
        os.write(2, b"stopped: memory ran out\n")
        code = 3
    os._exit(code)
