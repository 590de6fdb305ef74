"""Kill and freeze every part of a real deployment while it works, and check what comes out."""
