#include "gpu.h"

namespace emulator {
namespace {

const Gpu* find_gpu(const std::string& name) {
  static const auto* known = new std::vector<Gpu>{
      {"gfx908", 9, 64, 65536, false},  {"gfx90a", 9, 64, 65536, true},    {"gfx942", 9, 64, 65536, true},
      {"gfx950", 9, 64, 163840, true},  {"gfx1030", 10, 32, 65536, false}, {"gfx1100", 11, 32, 65536, true},
      {"gfx1101", 11, 32, 65536, true}, {"gfx1102", 11, 32, 65536, true},  {"gfx1103", 11, 32, 65536, true},
      {"gfx1200", 12, 32, 65536, true}, {"gfx1201", 12, 32, 65536, true},
  };
  for (const Gpu& one : *known)
    if (one.name == name) return &one;
  return nullptr;
}

const Gpu* first_offered;

}  // namespace

bool Gpu::runs(const std::string& target) const {
  const bool is_mi300 = name == "gfx942" || name == "gfx950";
  return target == name || (target == "gfx9-4-generic" && is_mi300) ||
         (target == "gfx10-3-generic" && generation == 10) || (target == "gfx11-generic" && generation == 11) ||
         (target == "gfx12-generic" && generation == 12);
}

void offer_targets(const std::vector<std::string>& targets) {
  for (const std::string& target : targets)
    if (!first_offered) first_offered = find_gpu(target);
}

const Gpu& gpu() {
  static const Gpu* chosen = [] {
    const char* wanted = getenv("PORTFIX_RUN_ARCH");
    if (!wanted) return first_offered ? first_offered : find_gpu("gfx942");
    if (!find_gpu(wanted)) stop(std::string(wanted) + " is not emulated");
    return find_gpu(wanted);
  }();
  return *chosen;
}

}  // namespace emulator
