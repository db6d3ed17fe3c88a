"""The states on which a formula is decided, and their steps by label."""
