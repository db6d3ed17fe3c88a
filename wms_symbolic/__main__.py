"""`python -m wms_symbolic` is the `wms-symbolic` command."""

from wms_symbolic.cli import main

if __name__ == "__main__":
    main()
