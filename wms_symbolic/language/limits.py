"""The sizes beyond which an input is refused."""

FILE_BYTES = 16 << 20
NUMBER_DIGITS = 4000  # Python converts at most 4300 digits
SORT_SIZE = 5000  # sorts in one sort expression, once aliases are written out
ERRORS = 10  # reported per run

# Hashing or comparing a tree recurses in C, where the stack is small. Early releases of Python 3.12
# allow only a few hundred such levels; `deep_recursion` then reports the term as too deep.
NESTING = 1000
TOO_DEEP = f"this is nested more than {NESTING} levels deep"
