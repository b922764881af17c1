// The toolkit has its own, which is read in the dialect whoever includes it.
#ifdef PORTFIX_IN_ROCM_HEADER
#include "${folder}/leave.h"
${own}#include "${folder}/enter.h"
#else
${own}#endif
