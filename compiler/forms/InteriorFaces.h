// Joins the blocks' integrals over interior faces, and gives them their parts.

#ifndef NEKC_FORMS_INTERIORFACES_H
#define NEKC_FORMS_INTERIORFACES_H

#include "forms/Parts.h"

namespace nekc::frontend {

/// An operator's integrals over interior faces, as one block evaluates them.
struct InteriorForm {
  BlockWriter *writer = nullptr;
  std::vector<Form::Part> integrals;

  bool operator==(const InteriorForm &) const = default;
};

/// `op` has each block's part for all its elements, and `forms` are by block.
void addInteriorFaces(Program &program, Operator &op,
                      llvm::ArrayRef<InteriorForm> forms);

} // namespace nekc::frontend

#endif // NEKC_FORMS_INTERIORFACES_H
