// Comparisons. A vector one gives a mask of lanes, and a scalar one the condition code.
#include "operations.h"

namespace emulator {
namespace {

enum Outcome : u32 { less = 1, equal = 2, greater = 4, unordered = 8 };

template <class T>
void define_order(Operations& table, const char* type) {
  table.define(type, [](T a, T b) -> u32 {
    if (a < b) return less;
    if (a == b) return equal;
    return a > b ? greater : unordered;
  });
}

const Operations& orders() {
  static const Operations* table = [] {
    auto* all = new Operations;
    define_order<i16>(*all, "i16"), define_order<i32>(*all, "i32"), define_order<i64>(*all, "i64");
    define_order<u16>(*all, "u16"), define_order<u32>(*all, "u32"), define_order<u64>(*all, "u64");
    define_order<f16>(*all, "f16"), define_order<float>(*all, "f32"), define_order<double>(*all, "f64");
    return all;
  }();
  return *table;
}

// The outcomes for which each test holds.
const auto& accepted = *new std::map<std::string, u32>{{"f", 0},
                                                       {"lt", less},
                                                       {"eq", equal},
                                                       {"le", less | equal},
                                                       {"gt", greater},
                                                       {"lg", less | greater},
                                                       {"ne", less | greater},
                                                       {"ge", greater | equal},
                                                       {"o", ~unordered},
                                                       {"u", unordered},
                                                       {"nge", ~(greater | equal)},
                                                       {"nlg", ~(less | greater)},
                                                       {"ngt", ~greater},
                                                       {"nle", ~(less | equal)},
                                                       {"neq", ~equal},
                                                       {"nlt", ~less},
                                                       {"t", ~0u},
                                                       {"tru", ~0u},
                                                       {"class", ~0u}};

}  // namespace

Action decode_comparison(Instruction instruction) {
  const std::string name = instruction.name, type = name.substr(name.size() - 3);
  const size_t start = name.find('_', 2) + 1;
  const std::string test = name.substr(start, name.size() - 4 - start);
  const Operation* operation = test == "class" ? operations().find("class_" + type) : orders().find(type);
  if (!operation || !accepted.count(test)) return {};
  const u32 wanted = accepted.at(test);
  auto& operands = instruction.operands;
  const Computation computation(*operation, test + "_", instruction);
  if (name[0] == 's' && type[0] == 'f')
    return [=](Wave& wave) { wave.scc = wanted & computation.run_once(wave, operands.data()); };
  if (name[0] == 's') {
    return [=, width = operation->sources[0], is_signed = type[0] == 'i'](Wave& wave) {
      const u64 bias = u64(is_signed) << (width.width - 1);
      const u64 a = read(wave, operands[0], width) ^ bias, b = read(wave, operands[1], width) ^ bias;
      wave.scc = wanted & (a < b ? less : a == b ? equal : greater);
    };
  }
  const bool narrows = starts_with(name, "v_cmpx");
  if (narrows && operands.size() == 2) operands.insert(operands.begin(), Operand::parse("exec"));
  select_fields(instruction, b32);
  return [=](Wave& wave) {
    Lanes sources[2], outcomes;
    for (int at = 0; at < 2; at++) read_lanes(wave, operands[at + 1], operation->sources[at], sources[at]);
    computation.run(wave, sources, outcomes);
    const u64 mask = mask_of(outcomes, wanted, wave.lanes) & wave.active();
    wave.set_mask(operands[0].reg, mask);
    if (narrows) wave.set_mask(exec, mask);
  };
}

}  // namespace emulator
