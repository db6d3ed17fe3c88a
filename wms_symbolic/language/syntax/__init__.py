"""From text to untyped syntax: tokens, sections, sorts and data terms."""
