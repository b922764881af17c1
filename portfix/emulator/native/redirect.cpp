// An audit library of the dynamic linker. It answers each search for HIP's runtime with the stand-in, whatever
// folders a program names. It is loaded into every child process, so it uses no other library.
namespace {

bool is_named(const char* path, const char* library) {
  for (const char* at = path; *at; at++)
    if (*at == '/') path = at + 1;
  while (*library && *path == *library) path++, library++;
  return !*library;
}

struct Replacement {
  const char *library, *path;
};

// Each has a file of its own, since the dynamic linker knows a file only by the first name that led to it.
#define STOPPING(library) {library, EMULATOR_FOLDER "/stopping-" library}
const Replacement replaced[] = {
    {"libamdhip64.so", EMULATOR_FOLDER "/runtime.so"},
    {"libcuda.so", EMULATOR_FOLDER "/nvidia.so"},
    STOPPING("libhipblas.so"),
    STOPPING("libhipblaslt.so"),
    STOPPING("libhipfft.so"),
    STOPPING("libhiprand.so"),
    STOPPING("libhipsolver.so"),
    STOPPING("libhipsparse.so"),
};
// With these, a program would talk to the real driver, or run kernels written for it.
const char* const refused[] = {"librocblas.so",   "librocfft.so", "librocrand.so", "librocsolver.so",
                               "librocsparse.so", "librccl.so",   "libMIOpen.so"};

}  // namespace

#pragma GCC visibility push(default)
extern "C" unsigned la_version(unsigned) { return 1; }

extern "C" const char* la_objsearch(const char* name, unsigned long*, unsigned) {
  for (const Replacement& replacement : replaced)
    if (is_named(name, replacement.library)) return replacement.path;
  for (const char* library : refused)
    if (is_named(name, library)) return EMULATOR_FOLDER "/refusal.so";
  return name;
}
