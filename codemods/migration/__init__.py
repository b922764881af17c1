"""What is left to say of a tree that `portfix migrate` has given its compatibility folder."""

MIGRATED = {"portfix_compat/portfix/implicit.h": "// `portfix migrate` wrote this folder."}
"""For the examples."""
