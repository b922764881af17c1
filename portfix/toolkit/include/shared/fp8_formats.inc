// gfx942's instructions for fp8 have other formats. Those of later GPUs have CUDA's.
template <int exponent_bits, int fraction_bits, bool has_infinity>
struct ByteFormat : SmallFormat<exponent_bits, fraction_bits, has_infinity> {
  typedef SmallFormat<exponent_bits, fraction_bits, has_infinity> Layout;

  // Its fields are moved to those of a half, whose exponent has another bias.
  static __host__ __device__ float widen(unsigned x) {
#if defined(__gfx950__) || defined(__HIDDEN__gfx950__) || defined(__GFX12__) || defined(__HIDDEN__GFX12__)
    return has_infinity ? __builtin_amdgcn_cvt_f32_bf8(x, 0) : __builtin_amdgcn_cvt_f32_fp8(x, 0);
#else
    const unsigned size = x & 0x7f;
    const float as_half = HalfFormat::widen((x & 0x80) << 8 | size << (10 - fraction_bits));
    if (has_infinity) return as_half;
    return size == 0x7f ? __builtin_nanf("") : as_half * (1 << (HalfFormat::bias - Layout::bias));
#endif
  }

  // To the nearest.
  static __host__ __device__ unsigned narrow(float x, bool saturates) {
#if defined(__gfx950__) || defined(__HIDDEN__gfx950__) || defined(__GFX12__) || defined(__HIDDEN__GFX12__)
    if (saturates) {
      const float largest = Layout::widen(Layout::infinity - 1);
      const float bounded = __builtin_amdgcn_fmed3f(x, -largest, largest);
      const unsigned pair = has_infinity ? __builtin_amdgcn_cvt_pk_bf8_f32(bounded, bounded, 0, false)
                                         : __builtin_amdgcn_cvt_pk_fp8_f32(bounded, bounded, 0, false);
      return is_nan(x) ? 0x7f : pair & 0xff;
    }
#endif
    const unsigned bits = same_bits<unsigned>(x);
    const unsigned least_normal = (128 - Layout::bias) << 23;
    const unsigned too_large = (129 + Layout::bias) << 23;
    const unsigned size = (bits & 0x7fffffff) < too_large ? bits & 0x7fffffff : too_large;
    const unsigned power = (size > least_normal ? size : least_normal) & 0x7f800000;
    // Adding a float whose last place is that of the result rounds to a whole number of such places.
    const unsigned offset = power + ((23 - fraction_bits) << 23);
    const unsigned places = same_bits<unsigned>(same_bits<float>(size) + same_bits<float>(offset)) - offset;
    const unsigned result = ((power - least_normal) >> (23 - fraction_bits)) + places;
    const unsigned largest = Layout::infinity - saturates;
    return is_nan(x) ? 0x7f : (bits >> 24 & 0x80) | (result < largest ? result : largest);
  }
};
typedef ByteFormat<4, 3, false> E4M3Format;
typedef ByteFormat<5, 2, true> E5M2Format;
