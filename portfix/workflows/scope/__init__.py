"""Narrows a run to the findings that a build log, or a range of commits, is about."""
