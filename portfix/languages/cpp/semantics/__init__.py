"""What code means: names, types, constant values, and whether it runs on the device."""
