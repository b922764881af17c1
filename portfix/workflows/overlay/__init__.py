"""Makes the fixed copies that the stand-in for nvcc compiles in the place of a unit's files."""
