// nvcc shows a source the version of the host's compiler. clang always claims to be GCC 4.2.
// This comes last: by now the C library has chosen the keywords and attributes that clang can read.
#pragma once
#ifdef PORTFIX_GNUC
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#undef __GNUC__
#undef __GNUG__
#undef __GNUC_MINOR__
#undef __GNUC_PATCHLEVEL__
#define __GNUC__ PORTFIX_GNUC
#define __GNUG__ PORTFIX_GNUC
#define __GNUC_MINOR__ PORTFIX_GNUC_MINOR
#define __GNUC_PATCHLEVEL__ PORTFIX_GNUC_PATCHLEVEL
#endif
