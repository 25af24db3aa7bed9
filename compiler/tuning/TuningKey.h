// What identifies an operator on a block, in a tuning file.

#ifndef NEKC_TUNING_TUNINGKEY_H
#define NEKC_TUNING_TUNINGKEY_H

#include "program/Program.h"
#include "tuning/TuningFile.h"

namespace nekc {

/// The key does not depend on the file's other operators, on where it lies, or
/// on how a rational expression is written. `processor` is as in `Variant`.
TuningKey makeTuningKey(const Program &program, const Operator &op, int block,
                        Target target, llvm::StringRef processor,
                        bool singlePrecision);

/// How well an entry's key fits; later is better. nekc 0.1 had other
/// derivatives at kinks and other rules on curved faces. Where those may be in
/// play, its fingerprint cannot be computed again, and the other fields decide.
enum class Match : uint8_t { None, ButForFingerprint, Unrevised, Exact };
Match match(TuningKey tuned, const TuningKey &wanted);

/// Those that the operator has parts on, ascending.
std::vector<int> blocksOf(const Operator &op);

} // namespace nekc

#endif // NEKC_TUNING_TUNINGKEY_H
