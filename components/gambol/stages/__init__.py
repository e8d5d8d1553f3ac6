"""One entry point per stage of dvc.yaml."""
