"""A workspace's files, settings, data and bundles."""
