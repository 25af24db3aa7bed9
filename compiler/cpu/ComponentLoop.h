// One loop that transfers all the components of an array.

#ifndef NEKC_CPU_COMPONENTLOOP_H
#define NEKC_CPU_COMPONENTLOOP_H

#include "cpu/Transfer.h"
#include "schedule/Scratch.h"

namespace nekc::cpu {

/// A transfer takes dozens of loops and branches. For an array with many
/// components, a copy for each would be slow to compile and slow to fetch.
struct ComponentLoop {
  /// Those that the records call for.
  static std::vector<ComponentLoop>
  findAll(llvm::ArrayRef<schedule::Record> records);

  /// `buffers` are those of the records, in the scratch at `memory`.
  void emit(schedule::LaneBuilder &builder, const Batch &batch,
            schedule::Arguments &arguments,
            llvm::ArrayRef<schedule::Scratch::Buffer> buffers,
            mlir::Value memory) const;

  /// The records differ from this one only in their components.
  const schedule::Record *first = nullptr;
  /// The positions of the records, and their components.
  std::vector<int> positions, components;
};

} // namespace nekc::cpu

#endif // NEKC_CPU_COMPONENTLOOP_H
