"""Change sets as patches."""
