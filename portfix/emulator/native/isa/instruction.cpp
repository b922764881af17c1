#include "instruction.h"

#include <cmath>

namespace emulator {
namespace {

bool unwrap(std::string& text, std::string_view opening) {
  if (!starts_with(text, opening)) return false;
  text = text.substr(opening.size(), text.size() - opening.size() - 1);
  return true;
}

// Splits at the spaces that are outside parentheses.
std::vector<std::string> words_of(const std::string& line) {
  std::vector<std::string> words(1);
  int depth = 0;
  for (char letter : line) {
    depth += (letter == '(') - (letter == ')');
    if (letter != ' ' || depth)
      words.back() += letter;
    else if (!words.back().empty())
      words.emplace_back();
  }
  if (words.size() > 1 && words.back().empty()) words.pop_back();
  return words;
}

// gfx12 has given new names to these.
const auto& older_names = *new std::map<std::string, std::string>{
    {"s_add_co_u32", "s_add_u32"},   {"s_add_co_i32", "s_add_i32"},         {"s_add_co_ci_u32", "s_addc_u32"},
    {"s_sub_co_u32", "s_sub_u32"},   {"s_sub_co_i32", "s_sub_i32"},         {"s_sub_co_ci_u32", "s_subb_u32"},
    {"s_addk_co_i32", "s_addk_i32"}, {"v_mad_co_u64_u32", "v_mad_u64_u32"}, {"v_mad_co_i64_i32", "v_mad_i64_i32"},
};

}  // namespace

Operand Operand::parse(std::string text) {
  static const auto& named = *new std::map<std::string, int>{{"vcc", vcc},
                                                             {"vcc_lo", vcc},
                                                             {"vcc_hi", vcc + 1},
                                                             {"m0", m0},
                                                             {"exec", exec},
                                                             {"exec_lo", exec},
                                                             {"exec_hi", exec + 1},
                                                             {"null", null_register},
                                                             {"off", null_register},
                                                             {"flat_scratch_lo", flat_scratch},
                                                             {"flat_scratch_hi", flat_scratch + 1}};
  Operand operand;
  if (text[0] == '-' && !isdigit(text[1])) operand.negates = true, text.erase(0, 1);
  operand.negates |= unwrap(text, "neg(");
  operand.is_absolute = unwrap(text, "|");
  operand.extends_sign = unwrap(text, "sext(");
  unwrap(text, "lit(");
  if (named.count(text)) {
    operand.form = scalar, operand.reg = named.at(text);
  } else if (text == "src_shared_base" || text == "src_private_base") {
    operand.value = text == "src_shared_base" ? shared_aperture : private_aperture;
  } else if (starts_with(text, "ttmp")) {
    operand.form = scalar, operand.reg = ttmp + atoi(text.c_str() + 4 + (text[4] == '['));
  } else if (text.size() > 1 && strchr("sva", text[0]) && (isdigit(text[1]) || text[1] == '[')) {
    int last;
    operand.form = text[0] == 's' ? scalar : vector;
    if (sscanf(text.c_str() + 1, "[%d:%d]", &operand.reg, &last) == 2)
      operand.count = last - operand.reg + 1;
    else
      operand.reg = atoi(text.c_str() + 1);
    if (text[0] == 'a') operand.reg += first_accumulator;
    if (ends_with(text, ".h")) operand.shift = 16;
  } else if (!isdigit(text[0]) && text[0] != '-') {
    operand.form = unknown;
  } else if (contains(text, ".")) {
    // The constants are 0.5, 1, 2, 4 and 1/2pi. `strtod` would follow the program's locale.
    const double size = contains(text, "0.159") ? 0.5 / M_PI : contains(text, "0.5") ? 0.5 : abs(atoi(text.c_str()));
    operand.form = real, operand.real_value = text[0] == '-' ? -size : size;
  } else {
    operand.value = strtoull(text.c_str(), nullptr, 0), operand.is_literal = contains(text, "0x");
  }
  return operand;
}

Instruction::Instruction(const std::string& line) : text(line) {
  const std::vector<std::string> words = words_of(line);
  name = words[0];
  size_t at = 1;
  for (bool has_more = true; has_more && at < words.size(); at++) {
    has_more = words[at].back() == ',';
    operands.push_back(Operand::parse(words[at].substr(0, words[at].size() - has_more)));
  }
  for (; at < words.size(); at++) {
    const size_t colon = words[at].find(':');
    modifiers[words[at].substr(0, colon)] = colon == std::string::npos ? "1" : words[at].substr(colon + 1);
  }
  for (std::string suffix : {"_dpp", "_sdwa", "_e32", "_e64"})
    if (ends_with(name, suffix)) encoding += suffix, name.resize(name.size() - suffix.size());
  for (std::string infix : {"_dual_", "_nc_"})
    if (contains(name, infix)) name.erase(name.find(infix), infix.size() - 1);
  if (older_names.count(name)) name = older_names.at(name);
}

i64 Instruction::number(const char* modifier, i64 otherwise) const {
  return has(modifier) ? strtoll(modifiers.at(modifier).c_str(), nullptr, 0) : otherwise;
}

int Instruction::entry(const char* modifier, size_t index, int otherwise) const {
  const bool is_listed = has(modifier) && 2 * index + 2 < modifiers.at(modifier).size();
  return is_listed ? modifiers.at(modifier)[2 * index + 1] - '0' : otherwise;
}

}  // namespace emulator
