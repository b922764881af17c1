"""How many lanes some code means, and what follows from that."""
