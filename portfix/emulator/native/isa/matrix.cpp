// MFMA on gfx9, and WMMA on gfx11 and gfx12. They ignore the execution mask. Sums are kept in double precision and
// rounded once. The layouts are those of AMD's matrix instruction calculator.
#include <algorithm>
#include <array>
#include <cmath>

#include "../gpu.h"
#include "operations.h"

namespace emulator {
namespace {

// A matrix as it lies in a wave: each lane holds several items of it. The columns of a row of B, C or D lie in
// neighbouring lanes, and so do the rows of a column of A.
struct alignas(64) Items {
  double values[32 * 64];

  double* item(int index) { return values + 64 * index; }
};

struct Element {
  int width = 0;
  // Each takes one item of all 64 lanes, which starts at bit `shift` of a row of registers.
  void (*unpack)(const u32* row, int shift, double* values) = nullptr;
  void (*pack)(const double* values, u32* row, int shift) = nullptr;
};

template <double (*value)(u32 bits)>
void unpack_words(const u32* __restrict row, int shift, double* __restrict values) {
  for (int lane = 0; lane < 64; lane++) values[lane] = value(row[lane] >> shift);
}

void unpack_doubles(const u32* __restrict row, int, double* __restrict values) {
  for (int lane = 0; lane < 64; lane++) values[lane] = from_bits<double>(row[lane] | u64(row[64 + lane]) << 32);
}

template <int exponent_bits>
void unpack_fp8(const u32* row, int shift, double* values) {
  static const auto table = [] {
    std::array<double, 256> all;
    for (int bits = 0; bits < 256; bits++) all[bits] = from_fp8(bits, exponent_bits);
    return all;
  }();
  for (int lane = 0; lane < 64; lane++) values[lane] = table[u8(row[lane] >> shift)];
}

template <class Word, Word (*bits)(double value)>
void pack_words(const double* __restrict values, u32* __restrict row, int shift) {
  const u32 kept = ~(u32(Word(-1)) << shift);
  for (int lane = 0; lane < 64; lane++) row[lane] = (row[lane] & kept) | u32(bits(values[lane])) << shift;
}

void pack_doubles(const double* __restrict values, u32* __restrict row, int) {
  for (int lane = 0; lane < 64; lane++) row[lane] = bits_of(values[lane]), row[64 + lane] = bits_of(values[lane]) >> 32;
}

double single_in(u32 bits) { return from_bits<float>(bits); }
double short_single_in(u32 bits) { return from_bits<float>(bits & 0xffffe000); }
double half_in(u32 bits) { return float(from_bits<f16>(bits)); }
double bfloat_in(u32 bits) { return from_bfloat16(bits); }
template <int width, bool is_signed>
double integer_in(u32 bits) {
  return is_signed ? i32(bits << (32 - width)) >> (32 - width) : i32(bits & ones(width));
}

u32 as_single(double sum) { return bits_of(float(sum)); }
u16 as_half(double sum) { return bits_of(to_half(sum)); }
u16 as_bfloat(double sum) { return to_bfloat16(sum); }
u32 as_wrapped(double sum) { return i64(sum); }
u32 as_clamped(double sum) { return saturated<i32>(sum); }

Element input_named(std::string_view type, bool is_signed) {
  if (starts_with(type, "f64")) return {64, unpack_doubles};
  if (starts_with(type, "f32")) return {32, unpack_words<single_in>};
  if (starts_with(type, "xf32")) return {32, unpack_words<short_single_in>};
  if (starts_with(type, "f16")) return {16, unpack_words<half_in>};
  if (starts_with(type, "bf16")) return {16, unpack_words<bfloat_in>};
  if (starts_with(type, "fp8")) return {8, unpack_fp8<4>};
  if (starts_with(type, "bf8")) return {8, unpack_fp8<5>};
  if (type == "i8" || (type == "iu8" && is_signed)) return {8, unpack_words<integer_in<8, true>>};
  if (type == "iu8") return {8, unpack_words<integer_in<8, false>>};
  if (type == "iu4" && is_signed) return {4, unpack_words<integer_in<4, true>>};
  if (type == "iu4") return {4, unpack_words<integer_in<4, false>>};
  return {};
}

Element result_named(std::string_view type, bool clamps) {
  if (type == "f64") return {64, unpack_doubles, pack_doubles};
  if (type == "f32") return {32, unpack_words<single_in>, pack_words<u32, as_single>};
  if (type == "f16") return {16, unpack_words<half_in>, pack_words<u16, as_half>};
  if (type == "bf16") return {16, unpack_words<bfloat_in>, pack_words<u16, as_bfloat>};
  if (type == "i32" && clamps) return {32, unpack_words<integer_in<32, true>>, pack_words<u32, as_clamped>};
  if (type == "i32") return {32, unpack_words<integer_in<32, true>>, pack_words<u32, as_wrapped>};
  return {};
}

// One of the four operands.
struct Matrix {
  Operand operand;
  Element element;
  int spacing;  // the bits from one item to the next
  int first_bit = 0;
  bool negates[2] = {};  // the even and the odd items
  bool is_absolute = false;

  Matrix(const Operand& operand, Element element) : operand(operand), element(element), spacing(element.width) {}
  int item_count() const { return operand.count * 32 / spacing; }

  void unpack(const Wave& wave, int count, Items& items) const {
    for (int item = 0; item < count; item++) {
      double* values = items.item(item);
      const int bit = first_bit + item * spacing;
      if (operand.form == Operand::vector)
        element.unpack(wave.v[operand.reg + bit / 32], bit % 32, values);
      else if (item)
        std::copy_n(items.item(0), 64, values);
      else
        unpack_constant(wave, values);
    }
    for (int item = 0; item < count; item++) {
      double* values = items.item(item);
      if (is_absolute) std::transform(values, values + 64, values, [](double value) { return std::fabs(value); });
      if (negates[item % 2]) std::transform(values, values + 64, values, std::negate());
    }
  }

  void pack(Items& items, Wave& wave) const {
    for (int item = 0; item < item_count(); item++) {
      const int bit = first_bit + item * spacing;
      element.pack(items.item(item), wave.v[operand.reg + bit / 32], bit % 32);
    }
  }

 private:
  void unpack_constant(const Wave& wave, double* values) const {
    if (operand.form == Operand::real && element.width == 16) return void(std::fill_n(values, 64, operand.real_value));
    const u64 bits = read(wave, operand, {u8(element.width), false});
    u32 rows[2][64];
    std::fill_n(rows[0], 64, u32(bits));
    std::fill_n(rows[1], 64, u32(bits >> 32));
    element.unpack(rows[0], 0, values);
  }
};

// What a name such as `v_mfma_f32_16x16x4_4b_f16` or `v_wmma_f32_16x16x16_fp8_bf8` says.
struct Signature {
  int rows = 1, columns = 1, depth = 1;
  std::string result, a, b;
  int broadcast_bits = 0;
  bool permutes_lanes = false;

  explicit Signature(const Instruction& instruction) {
    char result_type[8] = "", inputs[16] = "";
    sscanf(instruction.name.c_str() + 7, "%7[^_]_%dx%dx%d%15s", result_type, &rows, &columns, &depth, inputs);
    result = result_type;
    a = inputs + (inputs[0] == '_');
    if (contains(a, "b_")) a.erase(0, a.find("b_") + 2);
    b = contains(a, "8_") ? a.substr(4) : a;
    if (a == "f8f6f4") {
      a = small_format(instruction.number("cbsz"));
      b = small_format(instruction.number("blgp"));
    } else {
      broadcast_bits = instruction.number("cbsz");
      permutes_lanes = instruction.has("blgp");
    }
  }

 private:
  static std::string small_format(int number) {
    if (number > 1) return "";
    return number ? "bf8" : "fp8";
  }
};

class Product {
 public:
  Product(const Instruction& instruction, const Signature& shape)
      : shape_(shape),
        d_(instruction.operands[0], result_named(shape.result, instruction.has("clamp"))),
        a_(instruction.operands[1], input_named(shape.a, instruction.entry("neg_lo", 0))),
        b_(instruction.operands[2], input_named(shape.b, instruction.entry("neg_lo", 1))),
        c_(instruction.operands[3], d_.element),
        broadcast_block_(instruction.number("abid")) {
    if (!is_known()) return;
    if (gpu().generation == 11 && d_.element.width == 16) {
      c_.spacing = d_.spacing = 32;
      c_.first_bit = d_.first_bit = 16 * instruction.entry("op_sel", 2);
    }
    if (shape.result != "i32") read_signs(instruction);
    lay_out();
  }

  bool is_known() const { return a_.element.width && b_.element.width && d_.element.width && !shape_.permutes_lanes; }

  void operator()(Wave& wave) const {
    static thread_local Items a, b, sums;  // The stack is the program's, and may be small.
    a_.unpack(wave, a_.item_count(), a);
    b_.unpack(wave, b_.item_count(), b);
    c_.unpack(wave, d_.item_count(), sums);
    if (repeats_inputs_) require_repeats(wave, a_.operand), require_repeats(wave, b_.operand);
    if (shape_.columns == 4)
      multiply<4>(a.values, b.values, sums.values);
    else
      multiply<16>(a.values, b.values, sums.values);
    d_.pack(sums, wave);
  }

 private:
  void read_signs(const Instruction& instruction) {
    Matrix* sources[] = {&a_, &b_, &c_};
    for (int at = 0; at < 3; at++) {
      const bool whole = instruction.entry("neg", at);
      const bool low = instruction.entry("neg_lo", at), high = instruction.entry("neg_hi", at);
      sources[at]->negates[0] = whole || low;
      sources[at]->negates[1] = whole || (at == 2 ? low : high);
    }
    c_.is_absolute = instruction.entry("neg_hi", 2);
  }

  // gfx12 numbers k in another order, but alike in A and B, so the same products are summed.
  void lay_out() {
    const int size = shape_.rows * shape_.columns, per_lane = std::min(shape_.depth, a_.item_count());
    const int blocks = gpu().generation == 9 ? d_.item_count() * 64 / size : 1;
    repeats_inputs_ = gpu().generation == 11;
    for (int k = 0; k < shape_.depth; k++)
      input_places_.push_back(k % per_lane * 64 + k / per_lane * shape_.rows * blocks);
    for (int block = 0; block < blocks; block++)
      for (int row = 0; row < shape_.rows; row++)
        row_places_.push_back(gpu().generation == 9 ? place_in_mfma(block, row) : place_in_wmma(row));
  }

  int place_in_wmma(int row) const {
    const int per_lane = d_.item_count(), groups = 16 / per_lane;
    if (gpu().generation == 11) return row / groups * 64 + row % groups * 16;
    return row % per_lane * 64 + row / 8 * 16 + row % 8 / per_lane * 32;
  }

  int place_in_mfma(int block, int row) const {
    const int rows = shape_.rows, columns = shape_.columns;
    if (d_.element.width == 64 && rows == 4) return 4 * block + 16 * row;
    const int height = d_.element.width == 64 ? 1 : 4;
    const int side_by_side = std::max(1, 64 * height / (rows * columns)), groups = 64 / side_by_side / columns;
    const int item =
        row % height + height * (row / (height * groups) + rows / (height * groups) * (block / side_by_side));
    return item * 64 + columns * (row / height % groups + groups * (block % side_by_side));
  }

  static void require_repeats(const Wave& wave, const Operand& operand) {
    for (int reg = operand.reg; reg < operand.reg + operand.count; reg++) {
      const u32* row = wave.v[reg];
      if (memcmp(row + 16, row, (wave.lanes - 16) * sizeof *row) == 0) continue;
      const int lane = std::mismatch(row + 16, row + wave.lanes, row).first - row;
      throw Fault{"WMMA needs the same operands in each 16 lanes of a wave, but they differ", lane};
    }
  }

  // The sums of four rows and `width` columns stay in the host's registers.
  template <int width>
  void multiply(const double* a, const double* b, double* sums) const {
    using Row = double __attribute__((ext_vector_type(width)));
    for (int first = 0; first < int(row_places_.size()); first += 4) {
      const int block = first / shape_.rows, bits = shape_.broadcast_bits;
      const double* left = a + ((block >> bits << bits) + broadcast_block_) * shape_.rows + first % shape_.rows;
      for (int column = 0; column < shape_.columns; column += width) {
        const double* right = b + block * shape_.rows + column;
        Row tile[4], factors;
        for (int row = 0; row < 4; row++) memcpy(&tile[row], sums + row_places_[first + row] + column, sizeof(Row));
        for (int place : input_places_) {
          memcpy(&factors, right + place, sizeof(Row));
          for (int row = 0; row < 4; row++)
            tile[row] = __builtin_elementwise_fma(Row(left[place + row]), factors, tile[row]);
        }
        for (int row = 0; row < 4; row++) memcpy(sums + row_places_[first + row] + column, &tile[row], sizeof(Row));
      }
    }
  }

  Signature shape_;
  Matrix d_, a_, b_, c_;
  int broadcast_block_;
  bool repeats_inputs_ = false;
  // Where among the items each k starts in A and in B, and each row of each block in C and D.
  std::vector<int> input_places_, row_places_;
};

}  // namespace

Action decode_matrix(const Instruction& instruction) {
  const Product product(instruction, Signature(instruction));
  return product.is_known() ? product : Action{};
}

}  // namespace emulator
