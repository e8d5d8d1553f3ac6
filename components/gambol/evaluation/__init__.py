"""Evaluators, metrics and the scoring protocol."""
