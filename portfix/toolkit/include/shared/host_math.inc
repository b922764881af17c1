// rsqrt, rsqrtf: CUDA has them on the host too.
template <class = void>
__host__ double rsqrt(double x) {
  return 1 / std::sqrt(x);
}
template <class = void>
__host__ float rsqrtf(float x) {
  return 1 / std::sqrt(x);
}

// rcbrt, rcbrtf: CUDA has them on the host too.
template <class = void>
__host__ double rcbrt(double x) {
  return 1 / std::cbrt(x);
}
template <class = void>
__host__ float rcbrtf(float x) {
  return 1 / std::cbrt(double(x));
}

// normcdf, normcdff: CUDA has them on the host too.
template <class = void>
__host__ double normcdf(double x) {
  return std::erfc(x * -0.70710678118654752440L) / 2;
}
template <class = void>
__host__ float normcdff(float x) {
  return normcdf(double(x));
}

// erfinv, erfinvf, erfcinv, erfcinvf, normcdfinv, normcdfinvf: CUDA has them on the host too. Bisection is slow
// and sure.
__host__ inline double portfix_erfinv(double x, double one_less_x) {
  if (!(x >= 0 && one_less_x >= 0)) return __builtin_nan("");
  if (x == 0 || one_less_x == 0) return x == 0 ? x : __builtin_inf();
  double low = 0, high = x < 0.5 ? x : 28;
  for (int step = 0; step < 64; ++step) {
    double middle = (low + high) / 2;
    const bool is_below = x < 0.5 ? std::erf(middle) < x : std::erfc(middle) > one_less_x;
    if (is_below) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return high;
}
template <class = void>
__host__ double erfinv(double x) {
  return std::copysign(portfix_erfinv(std::fabs(x), 1 - std::fabs(x)), x);
}
template <class = void>
__host__ double erfcinv(double x) {
  return x > 1 ? -portfix_erfinv(x - 1, 2 - x) : portfix_erfinv(1 - x, x);
}
template <class = void>
__host__ double normcdfinv(double p) {
  return -1.41421356237309504880 * erfcinv(2 * p);
}
template <class = void>
__host__ float erfinvf(float x) {
  return erfinv(double(x));
}
template <class = void>
__host__ float erfcinvf(float x) {
  return erfcinv(double(x));
}
template <class = void>
__host__ float normcdfinvf(float p) {
  return normcdfinv(double(p));
}

// sinpi, sinpif, cospi, cospif, sincospi, sincospif: CUDA has them on the host too.
template <class = void>
__host__ double sinpi(double x) {
  double whole = std::nearbyint(x);
  return (std::fmod(whole, 2) != 0 ? -1 : 1) * std::sin(3.14159265358979323846L * (x - whole));
}
template <class = void>
__host__ double cospi(double x) {
  double whole = std::nearbyint(x);
  return (std::fmod(whole, 2) != 0 ? -1 : 1) * std::sin(3.14159265358979323846L * (0.5L - std::fabs(x - whole)));
}
template <class = void>
__host__ float sinpif(float x) {
  return sinpi(double(x));
}
template <class = void>
__host__ float cospif(float x) {
  return cospi(double(x));
}
template <class = void>
__host__ void sincospi(double x, double* sine, double* cosine) {
  *sine = sinpi(x);
  *cosine = cospi(x);
}
template <class = void>
__host__ void sincospif(float x, float* sine, float* cosine) {
  *sine = sinpif(x);
  *cosine = cospif(x);
}
