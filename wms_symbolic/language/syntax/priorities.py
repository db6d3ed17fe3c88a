"""How tightly the operators of data terms bind, for the parser and the printer alike."""

WHERE, BINDER, PREFIX, POSTFIX = 0, 1, 13, 14

INFIX = {
    "=>": 2,
    "||": 3,
    "&&": 4,
    **dict.fromkeys(("==", "!="), 5),
    **dict.fromkeys(("<", "<=", ">=", ">", "in"), 6),
    "|>": 7,
    "<|": 8,
    "++": 9,
    **dict.fromkeys(("+", "-"), 10),
    **dict.fromkeys(("/", "div", "mod"), 11),
    **dict.fromkeys(("*", "."), 12),
}

RIGHT_ASSOCIATIVE = frozenset({"=>", "||", "&&", "|>"})
