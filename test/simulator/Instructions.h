// The results of PTX instructions, as the PTX ISA defines them.

#ifndef NEKC_SIMULATOR_INSTRUCTIONS_H
#define NEKC_SIMULATOR_INSTRUCTIONS_H

#include "Protocol.h"

#include <array>

namespace nekc::simulator {

inline constexpr int kWarpSize = 32;

/// Each lane's operands, which its results replace.
using Warp = std::array<Word *, kWarpSize>;

/// shfl.sync.idx: (mask, value, lane, clamp) to (value, whether in range).
void shuffle(const Warp &warp);

/// mma.sync.aligned.m<m>n8k<k>.row.col.f64: (A, B, C) to A B + C.
void multiplyMatrices(const Warp &warp, int m, int k);

/// rcp.approx.ftz.f64, which is good to 20 bits.
double approximateReciprocal(double value);

} // namespace nekc::simulator

#endif // NEKC_SIMULATOR_INSTRUCTIONS_H
