"""The Python interface; `wms_symbolic` exports its public names."""
