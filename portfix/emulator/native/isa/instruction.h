// One instruction, read from the text that LLVM's disassembler prints.
#pragma once
#include <map>
#include <vector>

#include "wave.h"

namespace emulator {

struct Operand {
  enum Form : u8 { integer, real, scalar, vector, unknown } form = integer;
  int reg = 0, count = 1;
  u8 shift = 0, field = 0;  // The part of the register that is meant. A field of 0 bits stands for all of it.
  bool negates = false, is_absolute = false, extends_sign = false;
  bool keeps_rest = false;  // for a result that fills only a field
  bool is_literal = false;  // It follows the instruction as a word of its own.
  u64 value = 0;
  double real_value = 0;

  bool is_register() const { return form == scalar || form == vector; }
  static Operand parse(std::string text);
};

struct Instruction {
  std::string name;      // without the encoding's suffix
  std::string encoding;  // such as `_e32` or `_sdwa`
  std::vector<Operand> operands;
  std::map<std::string, std::string> modifiers;
  std::string text;

  explicit Instruction(const std::string& line);
  bool has(const char* modifier) const { return modifiers.count(modifier); }
  i64 number(const char* modifier, i64 otherwise = 0) const;
  // One entry of a list such as `op_sel:[0,1]`.
  int entry(const char* modifier, size_t index, int otherwise = 0) const;
};

// `next` is the address of the instruction after it.
Action decode(const std::string& line, u64 next);

// The families of instructions.
Action decode_control(const Instruction&, u64 next);
Action decode_scalar(Instruction);
Action decode_vector(Instruction);
Action decode_packed(Instruction);
Action decode_comparison(Instruction);
Action decode_cross_lane(const Instruction&);
Action decode_dpp(Instruction);
Action decode_matrix(const Instruction&);
Action decode_memory(const Instruction&);

}  // namespace emulator
