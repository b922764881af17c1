// Atomics. Those on global memory are the host's own, since blocks run on several cores.
#include <cmath>

#include "memory_access.h"
#include "operations.h"

namespace emulator {
namespace {

template <class Word>
using Update = Word (*)(Word old, Word value, Word compared);

template <class Word>
Update<Word> update_for(const std::string& name) {
  using Real = std::conditional_t<sizeof(Word) == 4, float, double>;
  using Signed = std::make_signed_t<Word>;
  const std::string verb = name.substr(0, name.find('_'));
#define UPDATE(result) [](Word a, [[maybe_unused]] Word b, [[maybe_unused]] Word compared) -> Word { return result; }
  if (starts_with(verb, "cmps") && !contains(name, "_f")) return UPDATE(a == compared ? b : a);
  if (starts_with(name, "pk_add") && ends_with(name, "_f16"))
    return UPDATE(bits_of(f16(from_bits<f16>(a) + from_bits<f16>(b))) |
                  bits_of(f16(from_bits<f16>(a >> 16) + from_bits<f16>(b >> 16))) << 16);
  if (starts_with(name, "pk_add"))
    return UPDATE(to_bfloat16(from_bfloat16(a) + from_bfloat16(b)) |
                  u32(to_bfloat16(from_bfloat16(a >> 16) + from_bfloat16(b >> 16))) << 16);
  if (contains_any(name, {"_f32", "_f64"}) || verb[0] == 'f') {
    if (verb == "add") return UPDATE(bits_of(from_bits<Real>(a) + from_bits<Real>(b)));
    if (ends_with(verb, "min")) return UPDATE(bits_of(std::fmin(from_bits<Real>(a), from_bits<Real>(b))));
    if (ends_with(verb, "max")) return UPDATE(bits_of(std::fmax(from_bits<Real>(a), from_bits<Real>(b))));
    return nullptr;
  }
  const bool is_signed = verb[0] == 's' || contains_any(name, {"_i32", "_i64"});
  if (ends_with(verb, "min") && is_signed) return UPDATE(Signed(a) < Signed(b) ? a : b);
  if (ends_with(verb, "max") && is_signed) return UPDATE(Signed(a) > Signed(b) ? a : b);
  if (ends_with(verb, "min")) return UPDATE(a < b ? a : b);
  if (ends_with(verb, "max")) return UPDATE(a > b ? a : b);
  if (starts_with(name, "cond_sub")) return UPDATE(a >= b ? a - b : a);
  if (starts_with(name, "sub_clamp") || verb == "csub") return UPDATE(a >= b ? a - b : 0);
  if (verb == "add") return UPDATE(a + b);
  if (verb == "sub") return UPDATE(a - b);
  if (verb == "rsub") return UPDATE(b - a);
  if (verb == "and") return UPDATE(a & b);
  if (verb == "or") return UPDATE(a | b);
  if (verb == "xor") return UPDATE(a ^ b);
  if (verb == "inc") return UPDATE(a >= b ? 0 : a + 1);
  if (verb == "dec") return UPDATE(a == 0 || a > b ? b : a - 1);
  if (verb == "swap" || verb == "wrxchg" || (verb == "storexchg" && !contains(name, "2addr")))
    return UPDATE((void(a), b));
#undef UPDATE
  return nullptr;
}

template <class Word>
Action atomic(const Instruction& instruction, const std::string& name) {
  const Update<Word> update = update_for<Word>(name);
  if (!update) return {};
  const auto& operands = instruction.operands;
  const bool is_shared = starts_with(instruction.name, "ds_"), is_buffer = starts_with(instruction.name, "buffer_");
  const bool returns = is_shared
                           ? contains(name, "rtn")
                           : instruction.has("glc") || instruction.has("sc0") || contains(instruction.text, "_RETURN");
  Operand value = operands[is_buffer ? 0 : returns + 1], compared = value;
  if (starts_with(name, "cmps")) {
    if (is_shared)
      compared = operands[returns + 2];
    else
      compared.reg += sizeof(Word) / 4;
    if (starts_with(name, "cmpst_")) std::swap(value, compared);
  }
  constexpr Type type = Type::of<Word>();
  const Addressing addressing(instruction, is_buffer || returns, sizeof(Word), instruction.number("offset"));
  return [=, value = Source(value, type), compared = Source(compared, type),
          result = Target(operands[0], type)](Wave& wave) {
    Lanes spare[2], seen{};
    Places places;
    addressing.locate(wave, places);
    const u32 *values = value.rows(wave, spare[0]), *expected = compared.rows(wave, spare[1]);
    for_each_lane(places.lanes, [&](int lane) {
      const bool is_private = places.private_lanes >> lane & 1;  // A lane's copy of that memory may lie anywhere.
      if (!is_private && u64(places.of(lane)) % sizeof(Word)) throw Fault{"an atomic is not aligned", lane};
      Word* place = reinterpret_cast<Word*>(places.of(lane));
      const bool is_contended = places.global_lanes >> lane & 1;
      Word old = __atomic_load_n(place, __ATOMIC_SEQ_CST), next;
      do next = update(old, in_lane<Word>(values, lane), in_lane<Word>(expected, lane));
      while (is_contended && next != old &&
             !__atomic_compare_exchange_n(place, &old, next, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
      if (!is_contended) *place = next;
      wave.has_changed_memory |= next != old;
      set_lane(seen.words, lane, old);
    });
    if (returns) result.write(wave, seen.words);
  };
}

}  // namespace

Action decode_atomic(const Instruction& instruction, const std::string& name) {
  return ends_with(name, "64") || ends_with(name, "x2") ? atomic<u64>(instruction, name)
                                                        : atomic<u32>(instruction, name);
}

}  // namespace emulator
