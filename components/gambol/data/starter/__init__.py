"""A synthetic starter corpus: procedural motion, with captions from model-written templates."""
