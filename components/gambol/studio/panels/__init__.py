"""The forms above the view, one for each kind of task."""
