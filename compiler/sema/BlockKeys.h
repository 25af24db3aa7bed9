// The keys of a block.

#ifndef NEKC_SEMA_BLOCKKEYS_H
#define NEKC_SEMA_BLOCKKEYS_H

#include "program/Program.h"
#include "sema/Evaluator.h"

namespace nekc::frontend {

/// Evaluates the keys, gives the context its shape and discretisation, and
/// returns what they say of the block. A wrong key other than the shape is
/// reported and replaced, so that the rest of the file can still be checked.
std::optional<Block> evaluateKeys(const Declaration &declaration,
                                  Evaluator &evaluator, Context &context);

} // namespace nekc::frontend

#endif // NEKC_SEMA_BLOCKKEYS_H
