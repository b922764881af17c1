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
  if (name[0] == 's')
    return [wanted, order = Expression(*operation, test + "_", instruction, &operands[0])](Wave& wave) {
      wave.scc = wanted & order.evaluate(wave);
    };
  const bool narrows = starts_with(name, "v_cmpx");
  if (narrows && operands.size() == 2) operands.insert(operands.begin(), Operand::parse("exec"));
  select_fields(instruction, b32);
  return
      [=, result = operands[0].reg, order = Expression(*operation, test + "_", instruction, &operands[1])](Wave& wave) {
        Lanes outcomes;
        order.evaluate(wave, outcomes.words);
        const u64 mask = mask_of(outcomes.words, wanted, wave.span()) & wave.active();
        wave.set_mask(result, mask);
        if (narrows) wave.set_mask(exec, mask);
      };
}

}  // namespace emulator
