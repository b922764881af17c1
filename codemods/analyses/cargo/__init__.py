"""The crates of a Rust project, and the ROCm version features that Cargo would turn on."""
