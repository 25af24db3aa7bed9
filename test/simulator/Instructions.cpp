// The results of PTX instructions, as the PTX ISA defines them.

#include "Instructions.h"

#include "Failure.h"

#include <bit>
#include <cmath>

namespace nekc::simulator {

void shuffle(const Warp &warp) {
  std::array<uint32_t, kWarpSize> values;
  for (int lane = 0; lane < kWarpSize; ++lane) {
    require(warp[lane][0].integer == ~0U, Result::LaunchFailed,
            "the mask of a shuffle is not full");
    values[lane] = warp[lane][1].integer;
  }
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    Word *words = warp[lane];
    const uint32_t segment = (words[3].integer >> 8) % kWarpSize;
    auto inSegment = [&](uint32_t index) {
      return (lane & segment) | (index % kWarpSize & ~segment);
    };
    const uint32_t source = inSegment(words[2].integer);
    const bool isInRange = source <= inSegment(words[3].integer);
    words[0].integer = values[isInRange ? source : lane];
    words[1].integer = isInRange;
  }
}

// With i < m / 8, j < k / 4 and h < 2, lane 4 g + t holds, in this order:
//   A[g + 8 i][t + 4 j], i fastest;
//   B[t + 4 j][g];
//   C[g + 8 i][2 t + h], h fastest.
void multiplyMatrices(const Warp &warp, int m, int k) {
  const int rowTiles = m / 8, startOfB = rowTiles * (k / 4),
            startOfC = startOfB + k / 4;
  auto a = [&](int row, int inner) {
    return warp[row % 8 * 4 + inner % 4][row / 8 + inner / 4 * rowTiles].real;
  };
  auto b = [&](int inner, int column) {
    return warp[column * 4 + inner % 4][startOfB + inner / 4].real;
  };
  auto accumulator = [&](int start, int row, int column) -> double & {
    return warp[row % 8 * 4 + column / 2][start + row / 8 * 2 + column % 2]
        .real;
  };

  double sums[16][8];
  for (int row = 0; row < m; ++row) {
    for (int column = 0; column < 8; ++column) {
      double sum = accumulator(startOfC, row, column);
      for (int inner = 0; inner < k; ++inner)
        sum = std::fma(a(row, inner), b(inner, column), sum);
      sums[row][column] = sum;
    }
  }
  for (int row = 0; row < m; ++row)
    for (int column = 0; column < 8; ++column)
      accumulator(0, row, column) = sums[row][column];
}

/// The upper 32 bits, with a subnormal number flushed to zero.
static double coarsen(double value) {
  if (std::fpclassify(value) == FP_SUBNORMAL)
    return std::copysign(0.0, value);
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) >> 32 << 32);
}

double approximateReciprocal(double value) {
  return coarsen(1 / coarsen(value));
}

} // namespace nekc::simulator
