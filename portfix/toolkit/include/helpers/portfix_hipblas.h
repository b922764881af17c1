#ifndef PORTFIX_HIPBLAS_H
#define PORTFIX_HIPBLAS_H

// These follow whichever interface hipblas.h declares: the old one of ROCm 5 and 6, or the new one of
// ROCm 7 and HIPBLAS_V2. No name is looked up before it is used, so this file may be included first.

#ifndef __cplusplus
#define PORTFIX_HIPBLAS_DATATYPE __typeof__(HIPBLAS_R_32F)
#else

// hipblasDatatype_t or hipDataType.
#define PORTFIX_HIPBLAS_DATATYPE decltype(HIPBLAS_R_32F)
// A data type, as the compute argument of a GemmEx function.
#define PORTFIX_HIPBLAS_COMPUTE(...) ::portfix::blas_compute(__VA_ARGS__)

extern "C++" {
namespace portfix {

template <class Data>
struct BlasCompute {
  Data type;

  operator Data() const { return type; }

  template <class Compute, Compute = Compute::HIPBLAS_COMPUTE_32F>
  operator Compute() const {
    if (type == Data::HIP_R_16F) return Compute::HIPBLAS_COMPUTE_16F;
    if (type == Data::HIP_R_32F || type == Data::HIP_C_32F) return Compute::HIPBLAS_COMPUTE_32F;
    if (type == Data::HIP_R_64F || type == Data::HIP_C_64F) return Compute::HIPBLAS_COMPUTE_64F;
    if (type == Data::HIP_R_32I) return Compute::HIPBLAS_COMPUTE_32I;
    return static_cast<Compute>(15);  // No enumerator has this value, so the call fails.
  }
};

template <class Data>
BlasCompute<Data> blas_compute(Data type) {
  return {type};
}

}  // namespace portfix
}

#endif
#endif
