"""Gambol turns words into human motion."""
