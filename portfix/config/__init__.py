"""Settings, limits and file patterns."""
