// HIP numbers these enums otherwise. They have CUDA's numbers here, and each call converts them.
#include "converting.h"

${enums}
#ifdef __cplusplus
${for_cpp}#else
${for_c}#endif
