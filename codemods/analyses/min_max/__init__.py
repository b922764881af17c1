"""`min`, `max` and their kin."""
