"""What users get back: traces, verdicts, replays, lifecycles and exported files."""
