"""One typed section of params.yaml per module, so that a stage depends on its own alone."""
