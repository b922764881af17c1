// CUB's warp has 32 lanes. hipCUB's default is the whole wave.
#pragma once

namespace hipcub {
template <class T, int Lanes = 32, int = 0> using WarpReduce = portfix_hip_WarpReduce<T, Lanes>;
template <class T, int Lanes = 32, int = 0> using WarpScan = portfix_hip_WarpScan<T, Lanes>;
}
