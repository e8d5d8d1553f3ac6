"""Prefect tasks: run one stage, here or on a worker, and record the run."""
