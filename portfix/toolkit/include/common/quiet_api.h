// Reads HIP's API without the attributes that CUDA's lacks. They would warn of each unchecked status, and of contexts.
#pragma once
#ifdef __cplusplus
// The standard headers that it includes keep theirs.
#include <array>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <utility>
#endif
#include <stdlib.h>
#include <string.h>

#pragma push_macro("nodiscard")
#pragma push_macro("deprecated")
#undef nodiscard
#undef deprecated
#define nodiscard
#define deprecated(message)
#include <hip/hip_runtime_api.h>
#pragma pop_macro("deprecated")
#pragma pop_macro("nodiscard")
