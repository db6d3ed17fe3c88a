"""The sizes beyond which an input is refused."""

FILE_BYTES = 16 << 20
NUMBER_DIGITS = 4000  # Python converts at most 4300 digits
SORT_SIZE = 5000  # sorts in one sort expression, once aliases are written out
ARGUMENT_LISTS = 100  # of one function sort, as in `A -> B -> C`
ERRORS = 10  # reported per run

# Python 3.12.1 allows only about 500 levels of recursion through C. So a walk over a tree must not
# call itself through `map`, `any`, `all`, a cached property or `method(*arguments)`. See
# `trees.py` for what to use.
NESTING = 1000
TOO_DEEP = f"this is nested more than {NESTING} levels deep"
