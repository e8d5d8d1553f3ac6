"""Prefect tasks: run one stage of the graph."""
