"""A text for a value that does not depend on how its model declares or computes it.

    {q, p}  and, of p | q | r,  !{r}           are both  {p, q}
    (lambda x: Bool. 0)[true -> 1]             is        [false -> 0, true -> 1]

So two models can compare their labels. Without a function in it, the text is a term of mCRL2.
"""

from collections.abc import Iterable, Mapping, Sequence

from wms_symbolic.data.values.building import is_number
from wms_symbolic.data.values.representation import (
    Bag,
    Comprehension,
    Function,
    Opaque,
    Value,
    ordered,
)
from wms_symbolic.data.values.sort_values import Sorts
from wms_symbolic.data.values.value_text import value_text
from wms_symbolic.errors import EvaluationError
from wms_symbolic.language.trees.printing import called
from wms_symbolic.language.trees.terms import TRUE, Arrow, Container, Literal, Sort
from wms_symbolic.language.trees.upcasts import domain_of, element_of


class NeutralText:
    """Its flags tell of all values that it was given.

    `is_term` is whether any model with the same constructors can read their texts. `is_exact` is
    whether equal values have no other texts, which fails for `{n: Nat | n mod 2 == 1}`.
    """

    def __init__(self, sorts: Sorts) -> None:
        self._sorts = sorts
        self.is_term = self.is_exact = True

    def __call__(self, value: Value, sort: Sort) -> str:
        kind = type(value)
        if kind is tuple and isinstance(sort, Container):
            return f"[{', '.join([self(part, sort.element) for part in value])}]"
        if kind is tuple:
            symbol = self._sorts.constructors(sort)[value[0]].symbol
            return called(symbol.name, [*map(self, value[1:], domain_of(symbol.sort))])
        if isinstance(value, frozenset):
            return f"{{{', '.join(self._elements(value, element_of(sort)).values())}}}"
        if kind is Bag:
            texts = self._elements(value, element_of(sort)).items()
            return f"{{{', '.join([f'{text}: {value.count(e)}' for e, text in texts]) or ':'}}}"
        if kind is Comprehension and value.function.code.term.body == TRUE:
            others = self._elements(value.function.table, element_of(sort))
            return f"!{{{', '.join(others.values())}}}"
        if kind is Function or kind is Comprehension or kind is Opaque:
            self.is_term = False
            if isinstance(sort, Arrow) and kind is Function and (text := self._table(value, sort)):
                return text
            self.is_exact &= kind is Opaque
        return value_text(self._sorts, value, sort)

    def _elements(self, values: Iterable[Value], sort: Sort) -> Mapping[Value, str]:
        """Numbers go by their size, and others by their texts."""
        if is_number(sort):
            return {value: self(value, sort) for value in ordered(values)}
        return dict(sorted([(v, self(v, sort)) for v in values], key=lambda entry: entry[1]))

    def _table(self, function: Function, sort: Arrow) -> str | None:
        """If it has few arguments, or one value at all but a few."""
        body, rest = function.code.term.body, []
        keys: Iterable[Value] = function.table
        if self._sorts.is_small_domain(sort.domain):
            keys = self._sorts.keys(sort.domain)
        elif type(body) is Literal:
            rest = [f"_ -> {self(body.value, sort.codomain)}"]
            self.is_exact &= self._sorts.product_size(sort.domain) is None
        else:
            return None
        try:
            entries = [self._entry(key, function.table[key], sort) for key in keys]
        except EvaluationError:
            return None
        return f"[{', '.join(sorted(entries) + rest)}]"

    def _entry(self, key: Value, value: Value, sort: Arrow) -> str:
        arguments: Sequence[Value] = key if len(sort.domain) > 1 else [key]
        return f"{' # '.join(map(self, arguments, sort.domain))} -> {self(value, sort.codomain)}"
