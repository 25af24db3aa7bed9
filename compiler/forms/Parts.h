// An operator's parts on one block, for all but its interior faces.

#ifndef NEKC_FORMS_PARTS_H
#define NEKC_FORMS_PARTS_H

#include "forms/PullBack.h"

namespace nekc::frontend {

/// All that writes one block's share of the program.
struct BlockWriter {
  BlockWriter(Program &program, int block, Context &context)
      : program(program), block(block), context(context),
        pullBack(program, block, context) {}

  /// Adds to `op` the block's part for all its elements, and one for each piece
  /// of the boundary.
  void addParts(const Operation &operation, Operator &op, Range range);

  /// Adds the terms' integral, unless it is zero. They are over `symbols`.
  void addIntegral(const Symbols &symbols, llvm::ArrayRef<Term> terms,
                   const Site &site, Operator::InverseMass inverseMass,
                   std::vector<Integral> &integrals);

  Program &program;
  int block;
  Context &context;
  PullBack pullBack;
};

/// The set's index; it is added if it is new.
int indexOf(Program &program, const FaceSet &faceSet);

} // namespace nekc::frontend

#endif // NEKC_FORMS_PARTS_H
