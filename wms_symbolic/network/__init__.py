"""From a typed model to `agents`, their `ports`, the `rules`, and the `programs` of those."""
