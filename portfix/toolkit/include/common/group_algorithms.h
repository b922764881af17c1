// Adds the reductions and scans to HIP's own cooperative groups, for a tree that is compiled as HIP.
#pragma once
#include "portfix_cg.h"

#ifdef __HIP__
namespace cooperative_groups {
using portfix::cg::bit_and;
using portfix::cg::bit_or;
using portfix::cg::bit_xor;
using portfix::cg::exclusive_scan;
using portfix::cg::greater;
using portfix::cg::inclusive_scan;
using portfix::cg::less;
using portfix::cg::plus;
using portfix::cg::reduce;
}  // namespace cooperative_groups
#endif
