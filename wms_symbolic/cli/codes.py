"""The exit codes."""

DONE = 0
FAILS = 1
BAD_INPUT = 2
LIMIT = 3
INTERNAL_ERROR = 70
INTERRUPTED = 130
BROKEN_PIPE = 141

# Of the codes of several answers, the one that comes last here is the run's.
PRECEDENCE = DONE, FAILS, LIMIT, BAD_INPUT
