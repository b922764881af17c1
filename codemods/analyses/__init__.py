"""What several rules share, and what is too long to stand in one. No module here is a rule."""
