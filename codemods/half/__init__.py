"""Half precision and bfloat16."""
