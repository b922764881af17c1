// MFMA on gfx9 and WMMA on gfx11. Both ignore the execution mask. Sums are kept in double precision and rounded once.
#include <algorithm>

#include "operations.h"

namespace emulator {
namespace {

struct Element {
  int width = 0;
  double (*value)(u64 bits) = nullptr;
};

Element element_named(std::string_view type, bool is_signed) {
  if (starts_with(type, "f64")) return {64, from_bits<double>};
  if (starts_with(type, "f32")) return {32, [](u64 bits) -> double { return from_bits<float>(bits); }};
  if (starts_with(type, "xf32")) return {32, [](u64 bits) -> double { return from_bits<float>(bits & 0xffffe000); }};
  if (starts_with(type, "f16")) return {16, [](u64 bits) -> double { return float(from_bits<f16>(bits)); }};
  if (starts_with(type, "bf16")) return {16, [](u64 bits) -> double { return from_bfloat16(bits); }};
  if (starts_with(type, "fp8")) return {8, [](u64 bits) -> double { return from_fp8(bits, 4); }};
  if (starts_with(type, "bf8")) return {8, [](u64 bits) -> double { return from_fp8(bits, 5); }};
  if (starts_with(type, "i32")) return {32, [](u64 bits) -> double { return i32(bits); }};
  if (type == "i8" || (type == "iu8" && is_signed)) return {8, [](u64 bits) -> double { return i8(bits); }};
  if (type == "iu8") return {8, [](u64 bits) -> double { return u8(bits); }};
  if (type == "iu4" && is_signed) return {4, [](u64 bits) -> double { return sign_extended(bits, 4); }};
  if (type == "iu4") return {4, [](u64 bits) -> double { return bits & 15; }};
  return {};
}

class Product {
 public:
  explicit Product(const Instruction& instruction)
      : operands_(instruction.operands), clamps_(instruction.has("clamp")) {
    char result[8] = "", inputs[16] = "";
    sscanf(instruction.name.c_str() + 7, "%7[^_]_%dx%dx%d%15s", result, &rows_, &columns_, &depth_, inputs);
    const std::string_view types = inputs + (inputs[0] == '_');
    is_wmma_ = starts_with(instruction.name, "v_wmma");
    result_type_ = result;
    result_ = element_named(result, true);
    if (contains(types, "b_"))
      sscanf(std::string(types).c_str(), "%*db_%15s", inputs), a_ = b_ = element_named(inputs, true);
    else {
      a_ = element_named(types, instruction.entry("neg_lo", 0));
      b_ = element_named(contains(types, "8_") ? types.substr(4) : types, instruction.entry("neg_lo", 1));
    }
    blocks_ = is_wmma_ || !result_.width ? 1 : operands_[0].count * 32 / result_.width * 64 / (rows_ * columns_);
    broadcast_bits_ = instruction.number("cbsz"), broadcast_block_ = instruction.number("abid");
    result_shift_ = 16 * instruction.entry("op_sel", 2);
    const bool negates =
        instruction.has("neg") || instruction.has("neg_hi") || (instruction.has("neg_lo") && types[0] != 'i');
    is_known = a_.value && b_.value && result_.value && !instruction.has("blgp") && !negates;
  }

  void operator()(Wave& wave) const {
    double a[1024], b[1024];
    unpack(wave, operands_[1], a_, a);
    unpack(wave, operands_[2], b_, b);
    u64 results[32][64];
    const int words = result_.width == 64 ? 2 : 1;
    for (int block = 0; block < blocks_; block++)
      for (int row = 0; row < rows_; row++)
        for (int column = 0; column < columns_; column++) {
          const double* left =
              a + (((block >> broadcast_bits_ << broadcast_bits_) + broadcast_block_) * rows_ + row) * depth_;
          const double* right = b + (block * rows_ + column) * depth_;
          const auto [item, lane] = place_of(block, row, column, wave.lanes);
          Operand addend = operands_[3];
          if (addend.form == Operand::vector) addend.reg += item * words, addend.shift = result_shift_;
          double sum = result_.value(read(wave, addend, {u8(result_.width), false}, lane));
          for (int k = 0; k < depth_; k++) sum = __builtin_fma(left[k], right[k], sum);
          results[item][lane] = rounded(sum);
        }
    for (int word = 0; word < operands_[0].count; word++)
      for (int lane = 0; lane < wave.lanes; lane++) {
        u32& out = wave.v[operands_[0].reg + word][lane];
        const u32 value = results[word / words][lane] >> 32 * (word % words);
        out = result_.width == 16 ? (out & 0xffff0000u >> result_shift_) | value << result_shift_ : value;
      }
  }

  bool is_known;

 private:
  // Gives A by rows, or B by columns, block after block.
  void unpack(const Wave& wave, const Operand& operand, Element element, double* values) const {
    const int per_lane = is_wmma_ ? depth_ : depth_ * rows_ * blocks_ / 64;
    for (int lane = 0; lane < wave.lanes; lane++)
      for (int item = 0; item < per_lane; item++) {
        Operand word = operand;
        word.reg += item * element.width / 32;
        const u64 bits = read(wave, word, element.width == 64 ? b64 : b32, lane) >> item * element.width % 32;
        const int k = is_wmma_ ? item : lane / (rows_ * blocks_) * per_lane + item;
        double& value = values[lane % (rows_ * blocks_) * depth_ + k];
        if (is_wmma_ && lane >= 16 && bits_of(value) != bits_of(element.value(bits)))
          throw Fault{"WMMA needs the same operands in each 16 lanes of a wave, but they differ", lane};
        value = element.value(bits);
      }
  }

  // Which of a lane's items holds an element of the result, and which lane.
  std::pair<int, int> place_of(int block, int row, int column, int lanes) const {
    if (is_wmma_) return {row / (lanes / 16), 16 * row % lanes + column};
    const int height = result_.width == 64 ? 1 : 4;
    const int side_by_side = std::max(1, 64 * height / (rows_ * columns_)), groups = 64 / side_by_side / columns_;
    const int item =
        row % height + height * (row / (height * groups) + rows_ / (height * groups) * (block / side_by_side));
    if (result_.width == 64 && rows_ == 4) return {0, column + 4 * block + 16 * row};
    return {item, column + columns_ * (row / height % groups + groups * (block % side_by_side))};
  }

  u64 rounded(double sum) const {
    if (result_type_ == "i32") return u32(clamps_ ? saturated<i32>(sum) : i64(sum));
    if (result_type_ == "bf16") return to_bfloat16(sum);
    return result_.width == 16 ? bits_of(to_half(sum)) : bits_as(sum, {u8(result_.width), true});
  }

  std::vector<Operand> operands_;
  std::string result_type_;
  Element a_, b_, result_;
  int rows_ = 1, columns_ = 1, depth_ = 1, blocks_, broadcast_bits_, broadcast_block_, result_shift_;
  bool clamps_, is_wmma_;
};

}  // namespace

Action decode_matrix(const Instruction& instruction) {
  const Product product(instruction);
  return product.is_known ? product : Action{};
}

}  // namespace emulator
