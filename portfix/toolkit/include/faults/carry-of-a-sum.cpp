// The high word of one operand is itself a sum. A faulty compiler merges that sum into the add whose carry is used.
extern "C" __attribute__((global)) void probe(unsigned* words) {
  unsigned* own = words + 4 * __builtin_amdgcn_workitem_id_x();
  const unsigned long long high = own[0] + 0x1234567u;
  const unsigned long long number = high << 32 | own[1];
  unsigned long long sum;
  own[3] = __builtin_add_overflow(number, (unsigned long long)own[2], &sum);
  own[0] = sum >> 32;
  own[1] = sum;
}
