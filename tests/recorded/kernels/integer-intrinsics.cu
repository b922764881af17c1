#include <cuda_runtime.h>
// Word N of the output is a hash of what the Nth `note` saw, over 3072 sets of operands.

__device__ unsigned scrambled(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}

// Half of the elements lie next to zero or next to the sign bit; the others are random.
__device__ unsigned edgy_operand(unsigned seed, unsigned bits) {
  unsigned word = 0;
#pragma unroll 1
  for (unsigned at = 0; at < 32; at += bits) {
    const unsigned dice = scrambled(seed * 32 + at + 1);
    const unsigned edge = ((dice >> 1 & 1) << (bits - 1)) + (dice >> 2 & 3) - 2;
    word |= ((dice & 1 ? edge : scrambled(dice)) & ~0u >> (32 - bits)) << at;
  }
  return word;
}

extern "C" __global__ void probe(unsigned* out) {
#pragma unroll 1
  for (unsigned sample = threadIdx.x; sample < 3072; sample += 128) {
    const unsigned bits = 8 << sample % 3;
    const unsigned a = edgy_operand(3 * sample, bits), b = edgy_operand(3 * sample + 1, bits);
    const unsigned c = edgy_operand(3 * sample + 2, bits);
    unsigned* word = out;
    const auto note = [&](unsigned long long value) {
      atomicAdd(word++, scrambled(unsigned(value) + scrambled(unsigned(value >> 32) + sample)));
    };
    note(__vabs2(a)); note(__vabs4(a)); note(__vabsss2(a)); note(__vabsss4(a));
    note(__vneg2(a)); note(__vneg4(a)); note(__vnegss2(a)); note(__vnegss4(a));
    note(__vadd2(a, b)); note(__vadd4(a, b)); note(__vaddss2(a, b)); note(__vaddss4(a, b));
    note(__vaddus2(a, b)); note(__vaddus4(a, b)); note(__vsub2(a, b)); note(__vsub4(a, b));
    note(__vsubss2(a, b)); note(__vsubss4(a, b)); note(__vsubus2(a, b)); note(__vsubus4(a, b));
    note(__vavgs2(a, b)); note(__vavgs4(a, b)); note(__vavgu2(a, b)); note(__vavgu4(a, b));
    note(__vhaddu2(a, b)); note(__vhaddu4(a, b)); note(__vabsdiffs2(a, b)); note(__vabsdiffs4(a, b));
    note(__vabsdiffu2(a, b)); note(__vabsdiffu4(a, b)); note(__vsads2(a, b)); note(__vsads4(a, b));
    note(__vsadu2(a, b)); note(__vsadu4(a, b)); note(__vmaxs2(a, b)); note(__vmaxs4(a, b));
    note(__vmaxu2(a, b)); note(__vmaxu4(a, b)); note(__vmins2(a, b)); note(__vmins4(a, b));
    note(__vminu2(a, b)); note(__vminu4(a, b)); note(__vcmpeq2(a, b)); note(__vcmpeq4(a, b));
    note(__vcmpne2(a, b)); note(__vcmpne4(a, b)); note(__vcmpges2(a, b)); note(__vcmpges4(a, b));
    note(__vcmpgeu2(a, b)); note(__vcmpgeu4(a, b)); note(__vcmpgts2(a, b)); note(__vcmpgts4(a, b));
    note(__vcmpgtu2(a, b)); note(__vcmpgtu4(a, b)); note(__vcmples2(a, b)); note(__vcmples4(a, b));
    note(__vcmpleu2(a, b)); note(__vcmpleu4(a, b)); note(__vcmplts2(a, b)); note(__vcmplts4(a, b));
    note(__vcmpltu2(a, b)); note(__vcmpltu4(a, b)); note(__vseteq2(a, b)); note(__vseteq4(a, b));
    note(__vsetne2(a, b)); note(__vsetne4(a, b)); note(__vsetges2(a, b)); note(__vsetges4(a, b));
    note(__vsetgeu2(a, b)); note(__vsetgeu4(a, b)); note(__vsetgts2(a, b)); note(__vsetgts4(a, b));
    note(__vsetgtu2(a, b)); note(__vsetgtu4(a, b)); note(__vsetles2(a, b)); note(__vsetles4(a, b));
    note(__vsetleu2(a, b)); note(__vsetleu4(a, b)); note(__vsetlts2(a, b)); note(__vsetlts4(a, b));
    note(__vsetltu2(a, b)); note(__vsetltu4(a, b));
    note(__vimax_s32_relu(a, b)); note(__vimax_s16x2_relu(a, b));
    note(__vimin_s32_relu(a, b)); note(__vimin_s16x2_relu(a, b));
    note(__vimax3_s32(a, b, c)); note(__vimax3_s16x2(a, b, c));
    note(__vimax3_u32(a, b, c)); note(__vimax3_u16x2(a, b, c));
    note(__vimax3_s32_relu(a, b, c)); note(__vimax3_s16x2_relu(a, b, c));
    note(__vimin3_s32(a, b, c)); note(__vimin3_s16x2(a, b, c));
    note(__vimin3_u32(a, b, c)); note(__vimin3_u16x2(a, b, c));
    note(__vimin3_s32_relu(a, b, c)); note(__vimin3_s16x2_relu(a, b, c));
    note(__viaddmax_s32(a, b, c)); note(__viaddmax_s16x2(a, b, c));
    note(__viaddmax_u32(a, b, c)); note(__viaddmax_u16x2(a, b, c));
    note(__viaddmax_s32_relu(a, b, c)); note(__viaddmax_s16x2_relu(a, b, c));
    note(__viaddmin_s32(a, b, c)); note(__viaddmin_s16x2(a, b, c));
    note(__viaddmin_u32(a, b, c)); note(__viaddmin_u16x2(a, b, c));
    note(__viaddmin_s32_relu(a, b, c)); note(__viaddmin_s16x2_relu(a, b, c));
    bool high, low;
    note(__vibmax_s32(a, b, &low)); note(low);
    note(__vibmax_u32(a, b, &low)); note(low);
    note(__vibmax_s16x2(a, b, &high, &low)); note(high * 2 + low);
    note(__vibmax_u16x2(a, b, &high, &low)); note(high * 2 + low);
    note(__vibmin_s32(a, b, &low)); note(low);
    note(__vibmin_u32(a, b, &low)); note(low);
    note(__vibmin_s16x2(a, b, &high, &low)); note(high * 2 + low);
    note(__vibmin_u16x2(a, b, &high, &low)); note(high * 2 + low);
    const char4 sa = make_char4(a, a >> 8, a >> 16, a >> 24), sb = make_char4(b, b >> 8, b >> 16, b >> 24);
    const uchar4 ua = make_uchar4(a, a >> 8, a >> 16, a >> 24), ub = make_uchar4(b, b >> 8, b >> 16, b >> 24);
    note(__dp4a(int(a), int(b), int(c))); note(__dp4a(a, b, c));
    note(__dp4a(sa, sb, c)); note(__dp4a(ua, ub, c));
    note(__dp2a_lo(int(a), int(b), int(c))); note(__dp2a_lo(a, b, c));
    note(__dp2a_lo(make_short2(a, a >> 16), sb, c)); note(__dp2a_lo(make_ushort2(a, a >> 16), ub, c));
    note(__dp2a_hi(int(a), int(b), int(c))); note(__dp2a_hi(a, b, c));
    note(__dp2a_hi(make_short2(a, a >> 16), sb, c)); note(__dp2a_hi(make_ushort2(a, a >> 16), ub, c));
    const unsigned long long x = 1ull * a << 32 | c, y = 1ull * b << 32 | a;
    note(umin(a, b)); note(umax(a, b)); note(llmin(x, y)); note(llmax(x, y)); note(ullmin(x, y)); note(ullmax(x, y));
    note(__nv_bswap16(a)); note(__nv_bswap32(a)); note(__nv_bswap64(x));
    note(__fns(a, b % 32, int(sample % 7) - 3)); note(__fns(a, b % 32, int(sample % 67) - 33));
  }
}
