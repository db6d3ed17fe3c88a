"""Traces and lifecycles drawn as SVG, without any other program."""
