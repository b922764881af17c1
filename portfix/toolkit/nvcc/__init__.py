"""The programs of the toolkit. They are copied into a migrated tree, so they import only the standard library."""
