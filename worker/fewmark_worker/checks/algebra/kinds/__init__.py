"""One module for each kind of result that a key can have. `base.py` has their contract."""
