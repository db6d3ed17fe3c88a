"""The semantics one state at a time, without BDDs: the stepper, and the replay of traces."""
