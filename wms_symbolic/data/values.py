"""How values are held. All are immutable, hashable and canonical: equal values compare equal."""

from typing import Any, TypeAlias

Value: TypeAlias = Any
