// The file that `nekc tune` writes. docs/tuning.md specifies its format.

#ifndef NEKC_TUNING_TUNINGFILE_H
#define NEKC_TUNING_TUNINGFILE_H

#include "tuning/Knobs.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace nekc {

/// What an entry was measured for. It applies only where all of this is equal.
struct TuningKey {
  std::string op, block, target, processor, precision;
  std::string shape, geometry, layout, spaces;
  /// Stands for the form, its rules, and any listed nodes.
  std::string fingerprint;

  bool operator==(const TuningKey &) const = default;
};

struct TuningKeyField {
  llvm::StringLiteral name;
  std::string TuningKey::*member;
};

inline constexpr TuningKeyField kTuningKeyFields[] = {
    {"operator", &TuningKey::op},
    {"block", &TuningKey::block},
    {"target", &TuningKey::target},
    {"processor", &TuningKey::processor},
    {"precision", &TuningKey::precision},
    {"shape", &TuningKey::shape},
    {"geometry", &TuningKey::geometry},
    {"layout", &TuningKey::layout},
    {"spaces", &TuningKey::spaces},
    {"fingerprint", &TuningKey::fingerprint},
};

struct TuningEntry {
  TuningKey key;
  /// These may be of knobs that this version does not have.
  Choices choices;
  /// For people.
  std::string note;
};

using TuningEntries = std::vector<TuningEntry>;

llvm::Expected<TuningEntries>
readTuningFile(const std::string &path,
               llvm::vfs::FileSystem &files = *llvm::vfs::getRealFileSystem());

/// Replaces the entries with the same keys, and keeps all others. Creates the
/// file if it is missing, and leaves it as it was after any failure.
llvm::Error updateTuningFile(const std::string &path,
                             llvm::ArrayRef<TuningEntry> updates);

} // namespace nekc

#endif // NEKC_TUNING_TUNINGFILE_H
