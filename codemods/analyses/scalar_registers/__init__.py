"""Values that have to be the same in all lanes of a wave."""
