"""What is left to say of a tree that `portfix migrate` has given a toolkit."""

MIGRATED = {"portfix_compat/portfix/implicit.h": "// `portfix migrate` wrote this folder."}
"""For the examples."""
AS_CUDA = {"portfix_compat/portfix/implicit.h": '#include "enter.h"\n#include "hidden_macros.h"'}
"""For the examples of a tree that is compiled as CUDA."""
