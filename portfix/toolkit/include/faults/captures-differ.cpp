// One overload takes a reference and the other a value. Each pass shows the lambda's size in a warning.
__attribute__((host)) double same(const double& value);
__attribute__((device)) double same(double value);

template <int bytes>
[[deprecated]] void size_of_the_lambda() {}

void probe(double step) {
  constexpr double constant = 5;
  auto lambda = [=] __attribute__((host, device)) () { return same(constant) * step; };
  size_of_the_lambda<sizeof(lambda)>();
}
