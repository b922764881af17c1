"""`portfix run`: a stand-in for HIP's runtime, in `native/`, that runs AMD's machine code on the CPU."""
