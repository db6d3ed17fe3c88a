"""Binary decision diagrams: one small protocol, and the two libraries behind it."""
