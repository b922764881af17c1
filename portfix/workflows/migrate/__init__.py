"""`portfix migrate`: the hooks for the AMD build, and any copy of the toolkit. It writes nothing itself."""
