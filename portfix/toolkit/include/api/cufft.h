// What hipFFT lacks. A paragraph supplies the names before its colon.

// CUFFT_LICENSE_ERROR: CUDA 13 has dropped it, and older code names it. hipFFT never reports it.
#define CUFFT_LICENSE_ERROR ((hipfftResult)15)

// CUFFT_INCOMPLETE_PARAMETER_LIST, CUFFT_PARSE_ERROR: CUDA 13 has dropped them, and older code names them.
#define CUFFT_INCOMPLETE_PARAMETER_LIST HIPFFT_INCOMPLETE_PARAMETER_LIST
#define CUFFT_PARSE_ERROR HIPFFT_PARSE_ERROR
