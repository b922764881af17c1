// Functions of half and bfloat16. Each name is CUDA's without its leading underscores. A result is computed from the
// bits of the operands `x`, `y` and `z`, with `Math` as the format's `Arithmetic` or `PairArithmetic`.
// The header that includes this list defines its macros, since each has types of its own.

// A function of single numbers, its form for pairs, and how many operands they have.
PORTFIX_HALF_FUNCTION(hadd_rn, hadd2_rn, 2, Math::sum(x, y))
PORTFIX_HALF_FUNCTION(hsub_rn, hsub2_rn, 2, Math::difference(x, y))
PORTFIX_HALF_FUNCTION(hmul_rn, hmul2_rn, 2, Math::product(x, y))
PORTFIX_HALF_FUNCTION(hadd_sat, hadd2_sat, 2, Math::sum_sat(x, y))
PORTFIX_HALF_FUNCTION(hsub_sat, hsub2_sat, 2, Math::difference_sat(x, y))
PORTFIX_HALF_FUNCTION(hmul_sat, hmul2_sat, 2, Math::product_sat(x, y))
PORTFIX_HALF_FUNCTION(hfma_sat, hfma2_sat, 3, Math::fused_sat(x, y, z))
PORTFIX_HALF_FUNCTION(hfma_relu, hfma2_relu, 3, Math::fused_relu(x, y, z))
PORTFIX_HALF_FUNCTION(hmax, hmax2, 2, Math::larger(x, y))
PORTFIX_HALF_FUNCTION(hmin, hmin2, 2, Math::smaller(x, y))
PORTFIX_HALF_FUNCTION(hmax_nan, hmax2_nan, 2, Math::larger_nan(x, y))
PORTFIX_HALF_FUNCTION(hmin_nan, hmin2_nan, 2, Math::smaller_nan(x, y))

// These have no underscores in CUDA, and only device code calls them.
PORTFIX_HALF_MATH(htanh, h2tanh, Math::hyperbolic_tangent(x))
PORTFIX_HALF_MATH(htanh_approx, h2tanh_approx, Math::hyperbolic_tangent(x))

// The operands and the result are whole pairs.
PORTFIX_HALF_OF_PAIRS(hcmadd, 3, Math::complex_fused(x, y, z))

PORTFIX_HALF_TO_PAIR(floats2half2_rn, floats2bfloat162_rn, (float x, float y), Math::narrow(x), Math::narrow(y))
PORTFIX_HALF_TO_PAIR(float2half2_rn, float2bfloat162_rn, (float x), Math::narrow(x), Math::narrow(x))

// Of single numbers, of both halves of pairs, and of each half, as 1.0 and as a mask.
PORTFIX_HALF_COMPARISON(heq, hbeq2, heq2, heq2_mask, if_equal)
PORTFIX_HALF_COMPARISON(hne, hbne2, hne2, hne2_mask, if_less | if_greater)
PORTFIX_HALF_COMPARISON(hlt, hblt2, hlt2, hlt2_mask, if_less)
PORTFIX_HALF_COMPARISON(hle, hble2, hle2, hle2_mask, if_less | if_equal)
PORTFIX_HALF_COMPARISON(hgt, hbgt2, hgt2, hgt2_mask, if_greater)
PORTFIX_HALF_COMPARISON(hge, hbge2, hge2, hge2_mask, if_greater | if_equal)
PORTFIX_HALF_COMPARISON(hequ, hbequ2, hequ2, hequ2_mask, if_unordered | if_equal)
PORTFIX_HALF_COMPARISON(hneu, hbneu2, hneu2, hneu2_mask, if_unordered | if_less | if_greater)
PORTFIX_HALF_COMPARISON(hltu, hbltu2, hltu2, hltu2_mask, if_unordered | if_less)
PORTFIX_HALF_COMPARISON(hleu, hbleu2, hleu2, hleu2_mask, if_unordered | if_less | if_equal)
PORTFIX_HALF_COMPARISON(hgtu, hbgtu2, hgtu2, hgtu2_mask, if_unordered | if_greater)
PORTFIX_HALF_COMPARISON(hgeu, hbgeu2, hgeu2, hgeu2_mask, if_unordered | if_greater | if_equal)
