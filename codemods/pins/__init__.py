"""ROCm versions that are written into build files."""
