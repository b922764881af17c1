"""The classes that rules are written as. The rules themselves are in `codemods/`."""
