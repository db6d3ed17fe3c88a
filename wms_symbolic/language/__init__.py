"""From text to typed trees: `syntax` parses, `typing` and `behaviour` check and build `trees`."""
