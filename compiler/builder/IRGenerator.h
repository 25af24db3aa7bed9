// Constructs NektarIR by calls, and compiles it to a function. C++20, and none
// of MLIR's headers.

#ifndef NEKC_BUILDER_IRGENERATOR_H
#define NEKC_BUILDER_IRGENERATOR_H

#include "builder/Scalar.h"
#include "element/Element.h"

#include <memory>

namespace nekc::ir {

/// Compiled code. Copies share it, and any threads may call it at once.
class Kernel {
public:
  /// The arrays are in the order of their `input` and `output` calls. Each is
  /// [field][element][entry], and no output overlaps another array.
  using Function = void (*)(const double *const *inputs, double *const *outputs,
                            int64_t elements);

  /// Valid while this kernel or a copy exists.
  Function function() const { return entry; }

  /// Calls it, after checking the arrays' number, lengths and overlaps.
  void operator()(const std::vector<std::span<const double>> &inputs,
                  const std::vector<std::span<double>> &outputs,
                  int64_t elements) const;

private:
  friend class IRGenerator;
  Kernel() = default;

  std::shared_ptr<void> code;
  Function entry = nullptr;
  /// Values an element.
  std::vector<int64_t> inputSizes, outputSizes;
};

/// Builds one function on any number of alike elements. A call that would make
/// invalid IR throws `Error`, and the generator stays usable. It serves one
/// thread at a time.
class IRGenerator {
public:
  explicit IRGenerator(Shape shape);
  IRGenerator(IRGenerator &&) noexcept;
  IRGenerator &operator=(IRGenerator &&) noexcept;
  ~IRGenerator();

  /// An array of the caller's: DoFs, values at points, or one value an element.
  Block input(const Element &element, int fields = 1);
  Block input(const Rule &rule, int fields = 1);
  Block inputPerElement(int fields = 1);
  void output(Block block);

  Block field(Block block, int index);

  /// B: the values, or their derivative in a reference direction.
  Block evaluate(Block dofs, const Rule &rule, int direction = kValue);
  /// The transpose of that. It applies no weights.
  Block integrate(Block values, const Element &element, int direction = kValue);
  /// D: an expression at each of the rule's points.
  Block pointwise(const Rule &rule, Scalar value);
  /// A block's value at the point, and the point's weight.
  Scalar at(Block block);
  Scalar weight(const Rule &rule);
  Block add(Block a, Block b);
  /// Solves with the mass matrix, where `volume` is |det J| at some points.
  Block inverseMass(Block dofs, Block volume);

  // The shorthand operations, with their tables as constants. They need a
  // product rule and a product basis. `jac` is |det J|, and field i * dim + j
  // of `factors` is d eta_j / d x_i; each is per element or per point.

  Block bwd(Block dofs, const Rule &rule);
  Block iproduct(Block values, const Element &element, Block jac);
  Block mass(Block dofs, const Rule &rule, Block jac);
  /// (grad v, grad u) + scale * (v, u).
  Block helmholtz(Block dofs, const Rule &rule, Block jac, Block factors,
                  double scale = 1);
  std::vector<Block> physDeriv(Block values, Block factors);

  /// The IR, as nekc and nir-opt read it. It exports `kernel`.
  std::string str() const;

  /// Takes the options of `nek_jit_compile`, and uses its cache.
  Kernel compile(const std::vector<std::string> &options = {}) const;

private:
  std::unique_ptr<Draft> draft;
};

} // namespace nekc::ir

#endif // NEKC_BUILDER_IRGENERATOR_H
