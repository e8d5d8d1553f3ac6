"""Dataset readers, the prepared store and training batches."""
