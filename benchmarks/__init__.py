"""Times wms-symbolic beside the mCRL2 on PATH. Run it with `python -m benchmarks`."""
