"""The text of a linear process, from the tree that `lpspp --format=internal` prints.

The text that `lpspp` writes itself lacks brackets that matter: `(n div 2) * 2` comes out as
`n div 2 * 2`, which is `n div 4`. Terms are built here only to be printed, and carry no sorts.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any, TypeAlias

from wms_symbolic.language.syntax.priorities import INFIX
from wms_symbolic.language.trees.printing import called, term_text
from wms_symbolic.language.trees.terms import (
    Apply,
    Binder,
    Builtin,
    Literal,
    Named,
    Symbol,
    Term,
    Variable,
    Where,
)
from wms_symbolic.language.trees.traversal import primed
from wms_symbolic.language.trees.upcasts import ANY
from wms_symbolic.recursion import deep_recursion

# A name, a list of trees, or a tuple of a name and its arguments.
Tree: TypeAlias = Any

_PIECE = re.compile(r'(?:"([^"]*)"|([^()\[\],]*))([()\[\],])')
_SORT_NAME = re.compile(r"SortId\(([^()]*)\)")
_WORD = 1 << 64

_BINDERS = {"SetComp": "set", "BagComp": "bag"}
_EMPTY = {"[]": "list", "{}": "set", "{:}": "bag"}
_PREPENDERS = {
    "|>": "list",
    **dict.fromkeys(("@fset_cons", "@fset_insert"), "set"),
    **dict.fromkeys(("@fbag_cons", "@fbag_insert", "@fbag_cinsert"), "bag"),
}
_OPERATORS = {
    **{operator: operator for operator in (*INFIX, "!", "#")},
    **dict.fromkeys(("@func_update", "@func_update_stable"), "update"),
    "@ListEnum": "list",
    "@SetEnum": "set",
    "@BagEnum": "bag",
    "@cNat": "Pos2Nat",
    "@cInt": "Nat2Int",
    "@cNeg": "-",
}


@deep_recursion
def linear_text(printed: str) -> str:
    """Raises ValueError if the tree is not that of a linear process."""
    tree = _with_sorts_of_overloads(_tree(printed))
    _, (_, *data), (_, actions), (_, fixed), (_, parameters, summands), initial = tree
    (_, sorts), (_, constructors), (_, maps), (_, equations) = data
    lines = [f"sort {_sort_declaration(sort)};" for sort in sorts]
    for section, names in (("cons", constructors), ("map", maps), ("glob", fixed)):
        lines += [f"{section} {_declared([name])};" for name in names]
    for _, variables, condition, left, right in equations:
        lines += [f"var {_declared([variable])};" for variable in variables[:1]]
        lines += [f"    {_declared([variable])};" for variable in variables[1:]]
        lines.append(f"eqn ({_text(condition)}) -> {_text(left)} = {_text(right)};")
    lines += [f"act {name}{': ' if on else ''}{_product(on)};" for _, name, on in actions]
    process = primed("P", [action[1] for action in actions])
    lines.append(f"proc {called(process, [_declared([p]) for p in parameters])} =")
    lines += [f"    {_summand(summand, process, bool(parameters))} +" for summand in summands]
    _, arguments, distribution = initial
    start = called(process, [_text(argument) for argument in arguments])
    return "\n".join([*lines, "    delta;", f"init {_chance(distribution)}{start};", ""])


def _tree(printed: str) -> Tree:
    opened: list[list[Tree]] = [[]]
    closed: Tree = None
    for quoted, plain, mark in _PIECE.findall(_SORT_NAME.sub(r"\1", printed)):
        if mark in "([":
            opened.append([quoted or plain] if mark == "(" else [])
            continue
        last = quoted or plain if closed is None else closed
        if last != "" or mark != "]":
            opened[-1].append(last)
        closed = None if mark == "," else opened.pop() if mark == "]" else tuple(opened.pop())
        if not opened:
            break
    if len(opened) != 1 or not closed or closed[0] != "LinProcSpec":
        raise ValueError("not a linear process")
    return closed


def _with_sorts_of_overloads(process: Tree) -> Tree:
    """Names overloaded functions in full: linearising moves them to where nothing tells which."""
    _, (_, sorts, constructors, maps, equations), *rest = process
    declared = Counter(symbol[1] for symbol in (*constructors[1], *maps[1]))
    pending = [sorts]
    while pending:
        match tree := pending.pop():
            case "StructCons", name, fields, recogniser:
                declared.update([name, recogniser, *[field for _, field, _ in fields]])
        pending += [] if isinstance(tree, str) else tree
    overloaded = {name for name, count in declared.items() if name and count > 1}

    def named(tree: Tree) -> Tree:
        match tree:
            case str():
                return tree
            case "OpId", name, ("SortArrow", *_) as sort, *_ if name in overloaded:
                return "OpId", f"@declared({name}: {_sort(sort)})", sort
        return type(tree)([named(part) for part in tree])

    if not overloaded:
        return process
    return process[0], ("DataSpec", sorts, constructors, maps, named(equations)), *named(rest)


def _declared(names: Iterable[Tree]) -> str:
    return ", ".join([f"{name}: {_sort(sort)}" for _, name, sort, *_ in names])


def _sort_declaration(sort: Tree) -> str:
    return sort if isinstance(sort, str) else f"{sort[1]} = {_sort(sort[2])}"


def _product(sorts: Iterable[Tree]) -> str:
    return " # ".join([sort if isinstance(sort, str) else f"({_sort(sort)})" for sort in sorts])


def _sort(sort: Tree) -> str:
    match sort:
        case "SortCons", kind, element:
            return f"{kind.removeprefix('Sort')}({_sort(element)})"
        case "SortArrow", domain, codomain:
            return f"{_product(domain)} -> {_sort(codomain)}"
        case "SortStruct", constructors:
            return "struct " + " | ".join([_constructor(c[1], c[2], c[3]) for c in constructors])
    return str(sort)


def _constructor(name: str, fields: list[Tree], recogniser: str) -> str:
    written = [f"{field}{': ' if field else ''}{_sort(sort)}" for _, field, sort in fields]
    return called(name, written) + (f"?{recogniser}" if recogniser else "")


def _summand(summand: Tree, process: str, has_parameters: bool) -> str:
    _, variables, condition, step, time, assignments, distribution = summand
    if step == "Delta":
        return "delta"
    head = f"sum {_declared(variables)}. " if variables else ""
    actions = [called(label[1], [_text(a) for a in on]) for _, label, on in step[1]]
    moment = "" if time[1] == "@undefined_real" else f" @ ({_text(time)})"
    updates = ", ".join([f"{variable[1]} = {_text(value)}" for _, variable, value in assignments])
    after = _chance(distribution) + process + (f"({updates})" if has_parameters else "")
    return f"{head}({_text(condition)}) -> {'|'.join(actions) or 'tau'}{moment} . {after}"


def _chance(distribution: Tree) -> str:
    _, variables, density = distribution
    return f"dist {_declared(variables)}[{_text(density)}] . " if variables else ""


def _text(tree: Tree) -> str:
    return term_text(_term(tree))


def _variable(tree: Tree) -> Variable:
    return Variable(tree[1], Named(_sort(tree[2])))


def _term(tree: Tree) -> Term:
    match tree:
        case "DataAppl", ("OpId", name, sort, *_), *arguments:
            return _number(tree) or _call(name, sort, arguments)
        case "DataAppl", head, *arguments:
            return Apply(_term(head), tuple([_term(argument) for argument in arguments]), ANY)
        case "Binder", kind, variables, body:
            keyword: Any = _BINDERS.get(kind, kind.lower())
            return Binder(keyword, tuple(map(_variable, variables)), _term(body), ANY)
        case "Whr", body, assignments:
            variables = tuple([_variable(variable) for _, variable, _ in assignments])
            return Where(variables, tuple([_term(a[2]) for a in assignments]), _term(body), ANY)
        case "OpId", name, *_ if name in _EMPTY:
            return Builtin(_EMPTY[name], (), ANY)
    return _number(tree) or Symbol(tree[1], ANY)


def _number(tree: Tree) -> Term | None:
    """A numeral at its exact sort, which overloading may depend on."""
    value = _value(tree)
    if value is None:
        return None
    sort = tree[2] if tree[0] == "OpId" else tree[1][2][2]
    numeral = Literal(value, ANY)
    return Builtin("Pos2Nat", (numeral,), ANY) if value and sort == "Nat" else numeral


def _value(tree: Tree) -> int | None:
    """mCRL2 is built to hold numbers either as machine words or as bits."""
    match tree:
        case "OpId", "@c0" | "@c1" as name, *_:
            return int(name == "@c1")
        case "DataAppl", (_, "@most_significant_digit" | "@most_significant_digitNat", *_), str(n):
            return int(n)
        case "DataAppl", (_, "@concat_digit", *_), front, str(word):
            return (high := _value(front)) and high * _WORD + int(word)
        case "DataAppl", (_, "@cDub", *_), (_, "true" | "false" as bit, *_), front:
            return (high := _value(front)) and high * 2 + (bit == "true")
    return None


def _call(name: str, sort: Tree, trees: list[Tree]) -> Term:
    terms = tuple([Symbol(t, ANY) if isinstance(t, str) else _term(t) for t in trees])
    last = terms[-1]
    if name in _PREPENDERS and isinstance(last, Builtin) and last.operator == _PREPENDERS[name]:
        return Builtin(last.operator, terms[:-1] + last.arguments, ANY)
    if name in _OPERATORS:
        return Builtin(_OPERATORS[name], terms, ANY)
    if name == "@cReal":
        is_whole = isinstance(last, Literal) and last.value == 1
        return Builtin("Int2Real", terms[:1], ANY) if is_whole else Builtin("/", terms, ANY)
    if name in ("@set", "@bag", "@setcomp", "@bagcomp"):
        return _collection(name[1:4], Named(_sort(sort[2][2])), *terms)
    if name in ("@fset_union", "@fset_inter"):
        return _exceptions("+" if name == "@fset_union" else "*", Named(_sort(sort[2][2])), terms)
    return Apply(Symbol(name, ANY), terms, ANY)


def _exceptions(operator: str, element: Named, terms: tuple[Term, ...]) -> Term:
    """Where the union or intersection of two sets differs from that of their functions alone."""
    functions, listed = terms[:2], terms[2:]
    nothing = Builtin("set", (), ANY)
    whole, plain = (
        Builtin(operator, tuple(map(partial(_collection, "set", element), functions, each)), ANY)
        for each in (listed, (nothing, nothing))
    )
    differences = Builtin("-", (whole, plain), ANY), Builtin("-", (plain, whole), ANY)
    return Builtin("*", (Builtin("+", listed, ANY), Builtin("+", differences, ANY)), ANY)


def _collection(kind: Any, element: Named, function: Term, exceptions: Term | None = None) -> Term:
    """A set or bag, which mCRL2 holds as a function and a finite set or bag of exceptions."""
    if isinstance(function, Symbol) and exceptions:
        if function.name in ("@false_", "@zero_"):
            return exceptions
        if function.name == "@true_":
            return Builtin("!", (exceptions,), ANY)
    if isinstance(exceptions, Builtin) and not exceptions.arguments:
        exceptions = None
    mentioned = re.findall(r"[\w']+", " ".join([term_text(t) for t in (function, exceptions) if t]))
    x = Variable(primed("x", mentioned), element)
    body: Term = Apply(function, (x,), ANY)
    if exceptions and kind == "set":
        body = Builtin("!=", (body, Builtin("in", (x, exceptions), ANY)), ANY)
    elif exceptions:
        body = Builtin("@swap_zero", (body, Builtin("count", (x, exceptions), ANY)), ANY)
    return Binder(kind, (x,), body, ANY)
