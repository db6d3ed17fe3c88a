"""The typed trees that all later packages work on, and how to walk over and print them."""
