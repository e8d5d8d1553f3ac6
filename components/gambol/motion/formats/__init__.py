"""One module for each kind of motion file. `reading.py` and `export.py` choose among them."""
