"""`portfix migrate`: the compatibility folder, and the opt-in HIP build. It does no I/O but to read its templates."""
