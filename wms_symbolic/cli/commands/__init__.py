"""One module per command; `cli.application` lists them."""
