// build: nvcc -arch=sm_80 host-unoptimized.cu -o prog
// nvcc leaves host code unoptimized without -O; a hash counts on wrapping.
#include <cstdio>
#include <cstdlib>
static int bucket(const char* s) {
  int h = 7;
  for (int i = 0; i < 12; i++) h = h * 31 + (s[i] & 127);
  if (h < 0) h = -h;
  return h % 1000;
}
static int doublings(int x) {
  int n = 0;
  for (x = x & 0xff | 1; x > 0 && n < 100; x += x) n++;
  return n;
}
int main(int argc, char**) {
  char s[13] = "hello, world";
  s[0] += argc;
  printf("%d %d\n", bucket(s), doublings(argc));
}
