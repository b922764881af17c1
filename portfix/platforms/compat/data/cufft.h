// What hipFFT lacks. A paragraph supplies the names before its colon.

// CUFFT_LICENSE_ERROR: CUDA 13 has dropped it, and older code names it. hipFFT never reports it.
#define CUFFT_LICENSE_ERROR ((hipfftResult)15)
