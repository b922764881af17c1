"""The `#if` tests of architectures and versions."""
