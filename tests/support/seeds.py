"""Randomized tests run on fixed seeds. `PORTFIX_SEEDS=100` makes a longer search of them."""

import os

SEEDS = range(int(os.environ.get("PORTFIX_SEEDS", 1)))
