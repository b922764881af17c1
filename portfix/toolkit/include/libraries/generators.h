// cuRAND's XORWOW and Philox generators on the device, with NVIDIA's streams. hipRAND seeds and converts otherwise.
#pragma once
#include "generator_states.h"

#define PORTFIX_BOTH __host__ __device__ inline
namespace portfix {
namespace random {

// Marsaglia's xorshift is linear over bits. So n steps are the polynomial x^n, modulo the characteristic one, applied
// to one step.
struct Polynomial {
  unsigned words[5];
};
constexpr Polynomial characteristic = {{0x60001, 0x8610030, 0x62121, 0xf3c0035, 0xf0e}};
constexpr Polynomial squared(const Polynomial& given) {
  Polynomial result = {};
  for (int bit = 159; bit >= 0; --bit) {
    const unsigned reduces = 0u - (result.words[4] >> 31);
    const unsigned adds = 0u - (given.words[bit / 32] >> bit % 32 & 1);
    for (int at = 4; at >= 0; --at) {
      const unsigned carry = at ? result.words[at - 1] >> 31 : 0;
      const unsigned shifted = result.words[at] << 1 | carry;
      result.words[at] = shifted ^ (characteristic.words[at] & reduces) ^ (given.words[at] & adds);
    }
  }
  return result;
}
template <int power>
constexpr Polynomial jump = squared(jump<power - 1>);
template <>
inline constexpr Polynomial jump<0> = {{2}};

PORTFIX_BOTH void step(unsigned (&v)[5]) {
  const unsigned t = v[0] ^ v[0] >> 2;
  v[0] = v[1];
  v[1] = v[2];
  v[2] = v[3];
  v[3] = v[4];
  v[4] ^= v[4] << 4 ^ t ^ t << 1;
}

// Makes count * 2^first steps.
template <int first, int... bit>
PORTFIX_BOTH void leap(unsigned (&v)[5], unsigned long long count, std::integer_sequence<int, bit...>) {
  static constexpr Polynomial jumps[] = {jump<first + bit>...};
  for (; count; count &= count - 1) {
    unsigned sum[5] = {};
    for (unsigned word : jumps[__builtin_ctzll(count)].words) {
      for (int left = 32; left--; word >>= 1) {
        for (int at = 0; at < 5; ++at) sum[at] ^= word & 1 ? v[at] : 0;
        step(v);
      }
    }
    for (int at = 0; at < 5; ++at) v[at] = sum[at];
  }
}

// Salmon and others, "Parallel random numbers: as easy as 1, 2, 3".
PORTFIX_BOTH void advance(curandStatePhilox4_32_10* state, unsigned __int128 by) {
  state->ctr = formats::same_bits<uint4>(formats::same_bits<unsigned __int128>(state->ctr) + by);
  uint4 c = state->ctr;
  uint2 key = state->key;
  for (int round = 0; round < 10; ++round) {
    const unsigned long long first = 0xd2511f53ull * c.x;
    const unsigned long long second = 0xcd9e8d57ull * c.z;
    c = {unsigned(second >> 32) ^ c.y ^ key.x, unsigned(second), unsigned(first >> 32) ^ c.w ^ key.y, unsigned(first)};
    key.x += 0x9e3779b9;
    key.y += 0xbb67ae85;
  }
  state->output = c;
}

// An index that is not constant would move the state out of registers.
PORTFIX_BOTH unsigned word_of(const uint4& words, unsigned at) {
  if (at == 0) return words.x;
  if (at == 1) return words.y;
  return at == 2 ? words.z : words.w;
}

PORTFIX_BOTH float share(unsigned x) { return x * 0x1p-32f + 0x1p-33f; }
PORTFIX_BOTH double share(unsigned x, unsigned y) { return (x ^ (unsigned long long)y << 21) * 0x1p-53 + 0x1p-54; }

// Box and Muller's transform.
PORTFIX_BOTH float2 normals(unsigned x, unsigned y) {
  const float radius = sqrtf(-2 * logf(share(x)));
  const float angle = 6.2831855f * share(y);
#ifdef __HIP_DEVICE_COMPILE__
  return {radius * __sinf(angle), radius * __cosf(angle)};  // cuRAND takes the fast ones too.
#else
  return {radius * sinf(angle), radius * cosf(angle)};
#endif
}
PORTFIX_BOTH double2 normals(uint4 bits) {
  const double radius = sqrt(-2 * log(share(bits.x, bits.y)));
  const double turn = 2 * share(bits.z, bits.w);
  return {radius * sinpi(turn), radius * cospi(turn)};
}

}  // namespace random
}  // namespace portfix

// They are overloads of hipRAND's names, which serve the other generators.
PORTFIX_BOTH void skipahead(unsigned long long count, curandState* state) {
  portfix::random::leap<0>(state->v, count, std::make_integer_sequence<int, 64>());
  state->d += 362437 * unsigned(count);
}
PORTFIX_BOTH void skipahead_sequence(unsigned long long count, curandState* state) {
  portfix::random::leap<67>(state->v, count, std::make_integer_sequence<int, 64>());
}
PORTFIX_BOTH void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                              curandState* state) {
  const unsigned low = 1099087573 * (unsigned(seed) ^ 0xaad26b49);
  const unsigned high = 2591861531u * (unsigned(seed >> 32) ^ 0xf7dcefdd);
  *state = {6615241 + high + low, {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
  skipahead_sequence(sequence, state);
  skipahead(offset, state);
}
PORTFIX_BOTH unsigned curand(curandState* state) {
  portfix::random::step(state->v);
  state->d += 362437;
  return state->v[4] + state->d;
}

PORTFIX_BOTH void skipahead(unsigned long long count, curandStatePhilox4_32_10* state) {
  const unsigned place = state->STATE + count % 4;
  state->STATE = place % 4;
  portfix::random::advance(state, count / 4 + place / 4);
}
PORTFIX_BOTH void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10* state) {
  portfix::random::advance(state, (unsigned __int128)count << 64);
}
PORTFIX_BOTH void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                              curandStatePhilox4_32_10* state) {
  *state = {{0, 0, unsigned(sequence), unsigned(sequence >> 32)}, {}, {unsigned(seed), unsigned(seed >> 32)}};
  skipahead(offset, state);
}
PORTFIX_BOTH unsigned curand(curandStatePhilox4_32_10* state) {
  const unsigned result = portfix::random::word_of(state->output, state->STATE);
  state->STATE = (state->STATE + 1) % 4;
  if (state->STATE == 0) portfix::random::advance(state, 1);
  return result;
}

// Normal numbers come in twos, so the state keeps the second for the next call.
#define PORTFIX_NORMAL(State, T, suffix)                                         \
  PORTFIX_BOTH T curand_normal##suffix(State* state) {                           \
    state->boxmuller_flag##suffix = !state->boxmuller_flag##suffix;              \
    if (!state->boxmuller_flag##suffix) return state->boxmuller_extra##suffix;   \
    const T##2 both = curand_normal2##suffix(state);                             \
    state->boxmuller_extra##suffix = both.y;                                     \
    return both.x;                                                               \
  }                                                                              \
  PORTFIX_BOTH T curand_log_normal##suffix(State* state, T mean, T spread) {     \
    return std::exp(mean + spread * curand_normal##suffix(state));               \
  }                                                                              \
  PORTFIX_BOTH T##2 curand_log_normal2##suffix(State* state, T mean, T spread) { \
    const T##2 both = curand_normal2##suffix(state);                             \
    return {std::exp(mean + spread * both.x), std::exp(mean + spread * both.y)}; \
  }
#define PORTFIX_DISTRIBUTIONS(State)                                                                \
  PORTFIX_BOTH float curand_uniform(State* state) { return portfix::random::share(curand(state)); } \
  PORTFIX_BOTH float2 curand_normal2(State* state) {                                                \
    const unsigned first = curand(state);                                                           \
    return portfix::random::normals(first, curand(state));                                          \
  }                                                                                                 \
  PORTFIX_BOTH double2 curand_normal2_double(State* state) {                                        \
    return portfix::random::normals({curand(state), curand(state), curand(state), curand(state)});  \
  }                                                                                                 \
  PORTFIX_NORMAL(State, float, )                                                                    \
  PORTFIX_NORMAL(State, double, _double)
PORTFIX_DISTRIBUTIONS(curandState)
PORTFIX_DISTRIBUTIONS(curandStatePhilox4_32_10)

PORTFIX_BOTH double curand_uniform_double(curandState* state) {
  const unsigned first = curand(state);
  return portfix::random::share(first, curand(state));
}
PORTFIX_BOTH double curand_uniform_double(curandStatePhilox4_32_10* state) { return (curand(state) + 1.0) * 0x1p-32; }
PORTFIX_BOTH uint4 curand4(curandStatePhilox4_32_10* state) {
  return {curand(state), curand(state), curand(state), curand(state)};
}
PORTFIX_BOTH float4 curand_uniform4(curandStatePhilox4_32_10* state) {
  return {curand_uniform(state), curand_uniform(state), curand_uniform(state), curand_uniform(state)};
}
PORTFIX_BOTH double2 curand_uniform2_double(curandStatePhilox4_32_10* state) {
  const uint4 bits = curand4(state);
  return {portfix::random::share(bits.x, bits.y), portfix::random::share(bits.z, bits.w)};
}
PORTFIX_BOTH float4 curand_normal4(curandStatePhilox4_32_10* state) {
  const float2 first = curand_normal2(state);
  const float2 second = curand_normal2(state);
  return {first.x, first.y, second.x, second.y};
}
PORTFIX_BOTH float4 curand_log_normal4(curandStatePhilox4_32_10* state, float mean, float spread) {
  const float2 first = curand_log_normal2(state, mean, spread);
  const float2 second = curand_log_normal2(state, mean, spread);
  return {first.x, first.y, second.x, second.y};
}
#undef PORTFIX_DISTRIBUTIONS
#undef PORTFIX_NORMAL
#undef PORTFIX_BOTH
