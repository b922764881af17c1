// build: nvcc -arch=sm_80 argument-order-variants.cu -o prog
// g++ evaluates arguments from right to left. In device code, nvcc goes from left to right.
#include <cstdlib>
#include <memory>
#include <random>

#include "arrays.h"

#define RANDOM (rand() % 100)

struct Point {
  int x, y;
  Point(int across, int down) : x(across), y(down) {}
  Point operator-(const Point& other) const { return Point(x - other.x, y - other.y); }
};

struct Reader {
  const int* at;
  __host__ __device__ int next() { return *at++; }
};

int draw(unsigned* seed) {
  unsigned bits = *seed;
  bits ^= bits << 13;
  bits ^= bits >> 17;
  *seed = bits;
  return bits % 100;
}

std::unique_ptr<int> ticket() {
  static int count = 0;
  return std::unique_ptr<int>(new int(++count));
}

void print(const char* what, Point point) { printf("%s: %d %d\n", what, point.x, point.y); }
void print(std::unique_ptr<int> first, std::unique_ptr<int> second) { printf("tickets: %d %d\n", *first, *second); }

__host__ __device__ int2 read_a_pair(Reader& reader) {
  return make_int2(reader.next(), reader.next());
}

__global__ void print_on_the_gpu(int first, int second) { printf("launched: %d %d\n", first, second); }
__global__ void read_on_the_gpu(const int* values) {
  Reader reader = {values};
  const int2 pair = read_a_pair(reader);
  printf("read by a kernel: %d %d\n", pair.x, pair.y);
}

int main() {
  const int values[] = {1, 2, 4, 8, 16, 32, 64, 128};
  unsigned seed = 7;
  int at = 0;

  Point declared(RANDOM, RANDOM);
  print("declared", declared);
  print("allocated", *new Point(draw(&seed), draw(&seed)));
  print("indexed", Point(values[at++], values[at++]));
  print("subtracted", Point(draw(&seed), 0) - Point(draw(&seed), draw(&seed)));
  print("chosen", at ? Point(draw(&seed), draw(&seed)) : Point(0, 0));
  print("braced", Point{draw(&seed), draw(&seed)});
  printf("read beside a change: %d %u\n", draw(&seed), seed);
  print(ticket(), ticket());

  std::mt19937 engine(1);
  std::vector<Point> points;
  for (int count = 0; count < 2; ++count) points.emplace_back(engine() % 100, engine() % 100);
  print("emplaced", points[1]);

  Reader reader = {values};
  const int2 pair = read_a_pair(reader);
  printf("read on the host: %d %d\n", pair.x, pair.y);
  print_on_the_gpu<<<1, 1>>>(reader.next(), reader.next());
  read_on_the_gpu<<<1, 1>>>(up<int>({1, 2}));
  cudaDeviceSynchronize();
}
