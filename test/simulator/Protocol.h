// What nekc-sim's images and the stand-in driver agree on.

#ifndef NEKC_SIMULATOR_PROTOCOL_H
#define NEKC_SIMULATOR_PROTOCOL_H

#include <cstdint>

namespace nekc::simulator {

/// The version of CUDA that an image claims to be from: 13.0.
inline constexpr int kToolkitVersion = 13000;

/// An image is a header and a shared library for each architecture, oldest
/// first, with no padding between.
struct ImageHeader {
  static constexpr uint64_t kMagic = 0x6d69732d636b656e; // "nekc-sim"

  uint64_t magic = kMagic;
  int64_t architecture = 0;
  int64_t libraryBytes = 0;
  int64_t isLast = 0;
};

/// Device addresses are not canonical, so host code cannot follow one, and no
/// host address is mistaken for one. Each region has 256 GiB to itself.
struct Address {
  enum Space : uint8_t { Host, Shared, Table, Global };
  static constexpr int kOffsetBits = 38, kRegionBits = 22;

  static constexpr uint64_t of(Space space, uint64_t region) {
    return (uint64_t{space} << kRegionBits | region) << kOffsetBits;
  }
  uint64_t space() const { return bits >> (kRegionBits + kOffsetBits); }
  uint64_t region() const {
    return bits >> kOffsetBits & ((uint64_t{1} << kRegionBits) - 1);
  }
  uint64_t offset() const { return bits & ((uint64_t{1} << kOffsetBits) - 1); }

  uint64_t bits = 0;
};

enum class Instruction : uint8_t {
  ThreadIndex,
  BlockIndex,
  BlockCount,
  Reciprocal,
  Barrier,
  Shuffle,
  Mma8x8x4,
  Mma16x8x8,
};

enum class Access : uint8_t { Read, Write, Atomic };

/// An operand or result of an instruction.
union Word {
  uint32_t integer;
  double real;
};

/// A library exports this as `kHooksSymbol`, and the driver fills it in.
struct Hooks {
  /// Replaces the operands by the results. `site` numbers the instruction's
  /// place in the code.
  void (*execute)(Instruction instruction, int32_t site, Word *words);
  /// Gives the host address at which to make an access.
  void *(*translate)(uint64_t address, Access access, int32_t bytes,
                     int32_t alignment);
};
inline constexpr char kHooksSymbol[] = "simulator.hooks";

/// A library exports its constants as `kTablesSymbol`, by region.
struct Table {
  char *data;
  int64_t bytes;
  int64_t alignment;
};
inline constexpr char kTablesSymbol[] = "simulator.tables";
/// An int64_t.
inline constexpr char kTableCountSymbol[] = "simulator.table_count";

/// A library exports this under each kernel's name.
struct Kernel {
  /// Runs one thread. Takes cuLaunchKernel's `kernelParams`.
  void (*entry)(void **parameters);
  /// The launch bounds; 0 where there is none.
  int64_t mostThreads;
  int64_t exactThreads;
  int64_t parameterCount;
  const int64_t *parameterBytes;
};

} // namespace nekc::simulator

#endif // NEKC_SIMULATOR_PROTOCOL_H
