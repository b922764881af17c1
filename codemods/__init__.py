"""The built-in codemods. Each package is a group of rules."""
