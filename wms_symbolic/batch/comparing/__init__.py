"""Our answers beside those of mCRL2's tools."""
