#ifndef PORTFIX_ALIGN_H
#define PORTFIX_ALIGN_H

// Opens the declaration of aligned shared memory: PORTFIX_SHARED_ALIGNED(16) float tile[64];
// The front is the one place for `alignas` that every ROCm, and nvcc with every host compiler, accepts.
#define PORTFIX_SHARED_ALIGNED(...) alignas(__VA_ARGS__) __shared__

#endif
