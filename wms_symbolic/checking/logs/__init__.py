"""Whether a log, which has only some of a model's actions, fits a run of the model."""
