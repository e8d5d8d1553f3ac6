"""A simulated body, and motion made fit for it. It loads no torch."""
