"""`portfix build`: runs a user's build with the toolkit as its CUDA, and judges it by the stand-in's record."""
