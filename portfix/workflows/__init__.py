"""What the commands do: one run over a tree, migrating, verifying, and narrowing a run."""
