"""Parses the sections of a model or a formula file, going on after an error at the next `;`."""

from wms_symbolic.errors import InputError
from wms_symbolic.language.syntax.diagnostics import Errors, MissingSemicolon, SyntaxFault, nearest
from wms_symbolic.language.syntax.lexer import END, SECTIONS
from wms_symbolic.language.syntax.parser import Parser
from wms_symbolic.language.syntax.untyped import Declarations, Syntax

FORMULA_SECTIONS = frozenset({"sort", "cons", "map", "var", "eqn", "act", "form"})


def parse_sections(parser: Parser, keywords: frozenset[str] = SECTIONS) -> Declarations:
    return _Sections(parser, keywords).read()


class _Sections:
    def __init__(self, parser: Parser, keywords: frozenset[str]) -> None:
        self._parser = parser
        self._keywords = keywords
        self._stops = keywords | {END}
        self._errors = Errors()
        self._found = Declarations()
        self._variables: list[Syntax] = []

    def read(self) -> Declarations:
        parser = self._parser
        while (keyword := parser.tokens[parser.index]) != END:
            if keyword in self._keywords:
                parser.index += 1
                self._section(keyword)
                if keyword == "var" and parser.tokens[parser.index] not in ("eqn", "var"):
                    self._errors.add(parser.unexpected("`eqn` after the `var` section"))
            else:
                listed = ", ".join(f"`{word}`" for word in sorted(self._keywords))
                hint = nearest(keyword, self._keywords) or f"a section starts with one of {listed}"
                self._errors.add(parser.unexpected("a section", hint))
                while parser.tokens[parser.index] not in self._stops:
                    parser.index += 1
        self._errors.check()
        return self._found

    def _section(self, keyword: str) -> None:
        parser = self._parser
        if keyword == "eqn":
            self._found.equations.append((self._variables, []))
            self._variables = []
        while True:
            start = parser.index
            try:
                self._declaration(keyword)
                parser.semicolon()
            except SyntaxFault as fault:
                self._errors.add(self._explained(fault, start))
                self._recover()
            if keyword in ("init", "form") or parser.tokens[parser.index] in self._stops:
                return

    def _explained(self, fault: SyntaxFault, start: int) -> InputError:
        """Two names in a row at the start of a declaration are often a misspelt keyword."""
        parser = self._parser
        word = parser.tokens[start]
        if parser.index == start + 1 and {word, parser.tokens[start + 1]} <= parser.names:
            hint = nearest(word, self._keywords)
            if hint and not isinstance(fault, MissingSemicolon):
                return parser.fault(f"`{word}` does not start a section", hint, start)
        return fault

    def _recover(self) -> None:
        parser = self._parser
        parser.depth = 0
        # A keyword before such a token was meant as a name, and starts no section.
        while parser.tokens[parser.index] != END and (
            parser.tokens[parser.index] not in self._stops
            or parser.tokens[parser.index + 1] in (",", ":", ";", "|", "=", ")")
        ):
            parser.index += 1
            if parser.tokens[parser.index - 1] == ";":
                return

    def _declaration(self, keyword: str) -> None:
        parser, found = self._parser, self._found
        match keyword:
            case "sort":
                names = parser.listed(parser.identifier)
                alias = (parser.sort(),) if len(names) == 1 and parser.accept("=") else ()
                found.sorts += [("typed", offset, name, alias) for _, offset, name, _ in names]
            case "cons":
                found.constructors += parser.typed_names()
            case "map":
                found.maps += parser.typed_names()
            case "var":
                self._variables += parser.variables()
            case "glob":
                found.globals += parser.variables()
            case "eqn":
                condition, left = None, parser.term()
                if parser.accept("->"):
                    condition, left = left, parser.term()
                parser.expect("=")
                found.equations[-1][1].append((condition, left, parser.term()))
            case "act":
                names = parser.listed(parser.identifier)
                sorts = tuple(parser.product()) if parser.accept(":") else ()
                found.actions += [("typed", offset, name, sorts) for _, offset, name, _ in names]
            case "proc":
                name = parser.identifier()
                parameters = [v for names in parser.bracketed(parser.typed_names) for v in names]
                parser.expect("=")
                found.processes.append((name, parameters, self._body()))
            case _:
                if found.main is not None:
                    raise parser.fault(f"a second `{keyword}`", "keep one", parser.index - 1)
                found.main = self._body()

    def _body(self) -> int:
        """Skips to the `;`: a body is parsed and typed in one pass, once all names are known."""
        parser = self._parser
        tokens, start = parser.tokens, parser.index
        end, stops = start, self._stops
        while tokens[end] != ";" and tokens[end] not in stops:
            end += 1
        parser.index = end
        return start
