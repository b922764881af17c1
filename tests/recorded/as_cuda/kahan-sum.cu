
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  float sum = zero, lost = 0;
  for (int i = 1; i < 40; i++) {
    const float term = __fsub_rn(__fmul_rn(1.f / (i + t), 0.3f), lost), next = __fadd_rn(sum, term);
    lost = __fsub_rn(__fsub_rn(next, sum), term), sum = next;
  }
  out[t] = __float_as_uint(sum), out[128 + t] = __float_as_uint(lost);
}
