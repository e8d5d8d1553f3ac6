"""Captions, prompts, annotation and text encoders."""
