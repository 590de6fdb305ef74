"""Find an answer's final result, compare it with the reference's, and give the share."""
