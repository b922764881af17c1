
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  const uchar4 p = make_uchar4(t * 2, 255 - t, t * 7 + zero, 128);
  const short gain = 300 - 5 * t;
  out[t] = min(max(p.x * gain / 256, 0), 255) | min(p.y, p.z) / 2 << 8 | (unsigned char)(__saturatef(p.z / 200.f) * 255) << 16;
  out[128 + t] = __vsadu4(*(const unsigned*)&p, 0x10204080) + __usad(p.x, p.y, __umul24(t, 3)), out[256 + t] = min(gain, 7) / 2 * 10;
}
