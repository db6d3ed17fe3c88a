"""Many whole runs, each a measured process: beside mCRL2's tools, or over a grid of constants."""
