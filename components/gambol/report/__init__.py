"""The report: one self-contained page on a run's data, training, scores and motion."""
