// Tensors of scalar expressions, and their algebra.

#include "sema/Tensor.h"

#include <numeric>

namespace nekc::frontend {
namespace {

Expr sum(Graph &graph, int count, llvm::function_ref<Expr(int)> term) {
  Expr total = graph.constant(0);
  for (int i = 0; i < count; ++i)
    total = graph.add(total, term(i));
  return total;
}

/// Taking the other rows and columns cyclically needs no sign at odd sizes.
Expr cofactor(Graph &graph, const Tensor &matrix, int row, int column) {
  int n = matrix.extents[0];
  if (n == 1)
    return graph.constant(1);
  Expr minor =
      determinant(graph, Tensor::matrix(n - 1, n - 1, [&](int i, int j) {
                    return matrix.at((row + 1 + i) % n, (column + 1 + j) % n);
                  }));
  return (n - 1) * (row + column) % 2 == 0 ? minor : graph.neg(minor);
}

} // namespace

int64_t entryCount(llvm::ArrayRef<int> extents) {
  return std::accumulate(extents.begin(), extents.end(), int64_t{1},
                         std::multiplies<>());
}

Tensor Tensor::generate(llvm::ArrayRef<int> extents,
                        llvm::function_ref<Expr(int)> entry) {
  Tensor result = {Extents(extents), {}};
  for (int i = 0, count = static_cast<int>(entryCount(extents)); i < count; ++i)
    result.entries.push_back(entry(i));
  return result;
}

Tensor Tensor::matrix(int rows, int columns,
                      llvm::function_ref<Expr(int, int)> entry) {
  return generate({rows, columns},
                  [&](int i) { return entry(i / columns, i % columns); });
}

Tensor Tensor::slice(int index) const {
  llvm::ArrayRef<int> rest = llvm::ArrayRef(extents).drop_front();
  int64_t offset = index * entryCount(rest);
  return generate(rest, [&](int i) { return entries[offset + i]; });
}

Tensor identity(Graph &graph, int size) {
  return Tensor::matrix(
      size, size, [&](int i, int j) { return graph.constant(i == j ? 1 : 0); });
}

Tensor transpose(const Tensor &matrix) {
  return Tensor::matrix(matrix.extents[1], matrix.extents[0],
                        [&](int i, int j) { return matrix.at(j, i); });
}

Tensor entrywise(Graph &graph, Op op, const Tensor &a, const Tensor &b) {
  return Tensor::generate(a.extents, [&](int i) {
    return graph.apply(op, {a.entries[i], b.entries[b.isScalar() ? 0 : i]});
  });
}

Extents contractedExtents(const Tensor &a, const Tensor &b, size_t axes) {
  Extents extents(llvm::ArrayRef(a.extents).drop_back(axes));
  llvm::append_range(extents, llvm::drop_begin(b.extents, axes));
  return extents;
}

Tensor contract(Graph &graph, const Tensor &a, const Tensor &b, size_t axes) {
  auto length =
      static_cast<int>(entryCount(llvm::ArrayRef(b.extents).take_front(axes)));
  int columns = static_cast<int>(b.entries.size()) / length;
  return Tensor::generate(contractedExtents(a, b, axes), [&](int i) {
    return sum(graph, length, [&](int k) {
      return graph.mul(a.entries[i / columns * length + k],
                       b.entries[k * columns + i % columns]);
    });
  });
}

Tensor trace(Graph &graph, const Tensor &tensor) {
  int n = tensor.extents.back();
  return Tensor::generate(
      llvm::ArrayRef(tensor.extents).drop_back(2), [&](int i) {
        return sum(graph, n,
                   [&](int k) { return tensor.entries[(i * n + k) * n + k]; });
      });
}

Tensor axialPart(Graph &graph, const Tensor &matrix) {
  auto component = [&](int i) {
    int j = (i + 1) % 3;
    int k = (i + 2) % 3;
    return graph.sub(matrix.at(j, k), matrix.at(k, j));
  };
  return matrix.extents[0] == 2 ? Tensor::scalar(component(2))
                                : Tensor::generate({3}, component);
}

Expr determinant(Graph &graph, const Tensor &matrix) {
  return sum(graph, matrix.extents[0], [&](int j) {
    return graph.mul(matrix.at(0, j), cofactor(graph, matrix, 0, j));
  });
}

Tensor adjugate(Graph &graph, const Tensor &matrix) {
  int n = matrix.extents[0];
  return Tensor::matrix(
      n, n, [&](int i, int j) { return cofactor(graph, matrix, j, i); });
}

Tensor inverse(Graph &graph, const Tensor &matrix) {
  Expr det = determinant(graph, matrix);
  Expr reciprocal = graph.div(graph.constant(1), det);
  int n = matrix.extents[0];
  return Tensor::matrix(n, n, [&](int i, int j) {
    return graph.mul(cofactor(graph, matrix, j, i), reciprocal);
  });
}

} // namespace nekc::frontend
