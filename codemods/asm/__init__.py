"""Inline assembly and the builtins that go with it."""
