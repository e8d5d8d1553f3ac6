"""Skeletons, the Motion type, features, file formats and rendering. Loads no torch."""
