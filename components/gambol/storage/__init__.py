"""Where results are kept: a folder or a bucket, DVC's objects in it, and the registry."""
