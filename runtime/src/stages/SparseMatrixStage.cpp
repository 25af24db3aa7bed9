// Kernels that add each element's matrix to a sparse one.

#include "stages/SparseMatrixStage.h"

namespace nek {

namespace {

struct MatrixSignsKey {
  /// By function: its components, and their signs.
  using Side = std::vector<std::pair<int64_t, FunctionIndexing::SignsKey>>;

  Side rows;
  Side columns;

  auto operator<=>(const MatrixSignsKey &) const = default;
};

/// The signs of each element's rows or columns, [element][local index].
std::vector<int8_t> signsOf(std::span<const FunctionIndexing> functions,
                            const ElementSet &elementSet, int64_t each) {
  std::vector<int8_t> all(elementSet.count() * each);
  int64_t start = 0;
  for (const FunctionIndexing &indexing : functions) {
    const std::vector<int8_t> signs = indexing.readSigns(elementSet);
    const int64_t local = elementSet.localDofs(indexing.layout.space);
    const int64_t size = elementSet.count() * local;
    const int64_t stride = std::ssize(signs) > size ? size : 0;
    for (int64_t c = 0; c < indexing.layout.components; ++c, start += local)
      for (int64_t e = 0; e < elementSet.count(); ++e)
        std::copy_n(signs.data() + c * stride + e * local, local,
                    all.data() + e * each + start);
  }
  return all;
}

} // namespace

void SparseMatrixStage::bindMatrixSigns(Binding &binding, size_t part,
                                        nek_array &output) const {
  const ElementSet &elementSet = parts[part].elementSet();
  const Constraints *constraints = Constraints::of(state, op);
  const std::vector<FunctionIndexing> rows = indexingsOf(
      state, outputsOf(op), FunctionIndexing::Signs::Kept, constraints);
  const std::vector<FunctionIndexing> columns = indexingsOf(
      state, columnsOf(op), FunctionIndexing::Signs::Kept, constraints);
  bool hasSigns = false;
  auto keyOf = [&](std::span<const FunctionIndexing> functions) {
    MatrixSignsKey::Side side;
    for (const FunctionIndexing &function : functions) {
      hasSigns = hasSigns || function.hasSigns(elementSet);
      side.emplace_back(function.layout.components,
                        function.signsKey(elementSet));
    }
    return side;
  };
  const MatrixSignsKey key = {keyOf(rows), keyOf(columns)};
  if (!hasSigns)
    return;

  auto multiply = [&] {
    const nek_module &module = state.module;
    const int64_t height =
        localValues(module, elementSet.block(), outputsOf(op));
    const int64_t width =
        localValues(module, elementSet.block(), columnsOf(op));
    const std::vector<int8_t> left = signsOf(rows, elementSet, height);
    const std::vector<int8_t> right = signsOf(columns, elementSet, width);
    std::vector<int8_t> products(left.size() * width);
    for (int64_t row = 0; row < std::ssize(left); ++row)
      std::ranges::transform(
          view(&right[row / height * width], width), &products[row * width],
          [sign = left[row]](int8_t other) { return sign * other; });
    return Buffer::copyOf(state.device, products);
  };
  output.signs = binding.calls[part]
                     .holdings.emplace_back(caches.derived.get(key, multiply))
                     ->data<int8_t>();
}

void SparseMatrixStage::bindOutputs(Binding &binding) {
  const SparsityPattern &pattern = sparsity.last();
  std::vector<Contribution> terms(parts.size());
  std::vector<nek_array *> outputs(parts.size());
  for (size_t i = 0; i < parts.size(); ++i)
    for (const Call::Port &port : binding.calls[i].outputs) {
      const Buffer &places = pattern.places[i];
      outputs[i] = &binding.calls[i].arguments[port.argument];
      outputs[i]->map = places.data<int32_t>();
      bindMatrixSigns(binding, i, *outputs[i]);
      terms[i] = {parts[i].split(),
                  matrixEntries(state.module, op, parts[i].declared.block),
                  [&places] { return places.read<int32_t>(); },
                  SparsityPattern::PlacesKey{pattern.key, i}};
    }
  accumulate(binding, {.dofs = std::ssize(pattern.columns)}, terms, outputs);
}

} // namespace nek
