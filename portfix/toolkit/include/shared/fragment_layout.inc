
enum class Operand { a, b, sum };

// Where the elements of a lane's fragment lie in their matrix, as on NVIDIA's GPUs of capability 8.0. A product is made
// of tiles of 16 by 8. The shape 8 by 32 is computed transposed, so that its tiles are as tall.
template <Operand operand, int m, int n, int k, int bytes>
struct FragmentLayout {
  static constexpr bool is_sum = operand == Operand::sum;
  static constexpr bool is_a = operand == Operand::a;
  static constexpr bool is_transposed = m == 8 && n == 32;
  static constexpr bool is_tall = is_a != is_transposed;
  static constexpr int rows = operand == Operand::b ? k : m;
  static constexpr int columns = is_a ? k : n;
  static constexpr int held = rows * columns / 32;

  // In elements from the matrix's first. Beyond those that the lane holds, `at` starts over.
  __device__ static unsigned long long offset_of(int at, unsigned long long stride, bool is_by_rows) {
    const Packed<int, 2> place = is_sum ? place_in_sum(at) : place_in_factor(at % held);
    return is_by_rows ? place[0] * stride + place[1] : place[1] * stride + place[0];
  }

  __device__ static Packed<int, 2> place_in_sum(int at) {
    const int down = (wave_lane() >> 2 & 7) + at / 2 % 2 * 8 + (m == n ? 0 : at / 4 * 16);
    const int across = 2 * (wave_lane() & 3) + at % 2 + (m == n ? at / 4 * 8 : 0);
    return is_transposed ? Packed<int, 2>{across, down} : Packed<int, 2>{down, across};
  }

  // A register holds `run` neighbours along the depth. A tall operand alternates between rows g and g + 8.
  __device__ static Packed<int, 2> place_in_factor(int at) {
    constexpr int run = bytes < 4 ? 4 / bytes : 1;
    constexpr int steps = k / (4 * run);
    constexpr bool alternates = is_tall && steps > 1;
    const int word = at / run;
    const int step = alternates ? word / 2 % 2 : word % steps;
    const int group = alternates ? word % 2 + word / 4 * 2 : word / steps;
    const int outer = (wave_lane() >> 2 & 7) + 8 * group;
    const int depth = (4 * step + (wave_lane() & 3)) * run + at % run;
    return is_a ? Packed<int, 2>{outer, depth} : Packed<int, 2>{depth, outer};
  }
};
