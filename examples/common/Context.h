// A libnek context on a Gmsh mesh, with vectors in the host's memory.

#ifndef NEKC_EXAMPLES_CONTEXT_H
#define NEKC_EXAMPLES_CONTEXT_H

#include "Options.h"

#include "nek.h"

#include <memory>
#include <valarray>

namespace example {

using Vector = std::valarray<double>;

/// Throws libnek's message unless the call succeeded.
void check(int status);

class Context {
public:
  /// Takes the device, the threads, the mesh and the params from `options`.
  Context(const nek_module &module, const Options &options);

  nek_context *get() const { return context.get(); }
  const nek_module &getModule() const { return module; }
  int64_t getNumElements(int64_t block) const { return blockSizes[block]; }

  /// Numbers the space's DoFs so that neighbours share them. Call it before
  /// setting any field.
  void makeContinuous(const char *space);
  std::vector<int32_t> getBoundaryDofs(const char *space) const;

  void setParam(const char *name, const Vector &values);
  void setField(const char *name, const Vector &values);

  /// y = A(x), resizing y. `Real` is the module's precision. On a GPU both
  /// vectors pass through nek_copy.
  template <class Real>
  void apply(const char *name, const std::valarray<Real> &x,
             std::valarray<Real> &y) {
    const size_t size = getOutputSize(name, x.size(), sizeof(Real));
    if (y.size() != size)
      y.resize(size);
    applyToBytes(name, std::begin(x), x.size() * sizeof(Real), std::begin(y),
                 size * sizeof(Real));
  }

  template <class Real = double>
  std::valarray<Real> apply(const char *name,
                            const std::valarray<Real> &x = {}) {
    std::valarray<Real> y;
    apply(name, x, y);
    return y;
  }

  /// The value of an operator that is one number.
  template <class Real = double>
  double integrate(const char *name, const std::valarray<Real> &x = {}) {
    return apply(name, x)[0];
  }

  /// Overwrites the nonzeros of a `matrix` operator.
  void assemble(const char *name, Vector &values);

private:
  /// Memory on the device, which only grows.
  struct Staging {
    void *reserve(nek_context *context, size_t bytes);

    void *memory = nullptr;
    size_t capacity = 0;
  };

  size_t getOutputSize(const char *name, size_t inputSize,
                       size_t valueBytes) const;
  void applyToBytes(const char *name, const void *x, size_t xBytes, void *y,
                    size_t yBytes);

  const nek_module &module;
  std::unique_ptr<nek_context, void (*)(nek_context *)> context;
  std::vector<int64_t> blockSizes;
  bool isOnHost;
  bool isOriented = false;
  Staging input, output;
};

} // namespace example

#endif // NEKC_EXAMPLES_CONTEXT_H
