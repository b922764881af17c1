"""What each of AMD's GPUs has, and which code is compiled for it."""
