// Settles each kernel's choices, between the flags and a tuning file.

#ifndef NEKC_DRIVER_KERNELCHOICES_H
#define NEKC_DRIVER_KERNELCHOICES_H

#include "driver/Targets.h"
#include "program/Program.h"
#include "tuning/TuningFile.h"

namespace nekc {

/// Fills in the variants' `choices`. `tuning` is the options' file, or null to
/// do without it. Warns of entries that are stale.
void assignChoices(const Program &program, const CompileOptions &options,
                   const TuningEntries *tuning,
                   llvm::MutableArrayRef<Variant> variants,
                   llvm::raw_ostream &diagnostics);

} // namespace nekc

#endif // NEKC_DRIVER_KERNELCHOICES_H
