"""Text, edits, findings and errors: what everything else is built on."""
