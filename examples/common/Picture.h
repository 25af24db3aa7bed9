// Writes a solution for ParaView.

#ifndef NEKC_EXAMPLES_PICTURE_H
#define NEKC_EXAMPLES_PICTURE_H

#include "Context.h"

namespace example {

/// The name and the number of components of each quantity.
using Quantities = std::vector<std::pair<std::string, int>>;

/// Writes a .vtu file, in which each element is cut into simplices between its
/// nodes. `values` is [component][dof] in the space `Picture`, which is
/// `lagrange` with its default nodes and no map.
void writeVtu(const std::string &path, const Context &context,
              const Quantities &quantities, const std::vector<float> &values);

/// Writes what the operator `picture` makes of u.
template <class Real>
void writePicture(Context &context, const Options &options,
                  const Quantities &quantities, const std::valarray<Real> &u) {
  const std::valarray<Real> values = context.apply("picture", u);
  writeVtu(options.output, context, quantities,
           {std::begin(values), std::end(values)});
}

} // namespace example

#endif // NEKC_EXAMPLES_PICTURE_H
