// Dense linear algebra in extended precision.

#include "element/Precise.h"

#include <Eigen/LU>
#include <Eigen/QR>

#include <algorithm>
#include <bit>

using namespace nekc;
using namespace nekc::precise;

/// Extended precision is ten times slower. Only dense tables of elements of
/// degree 9 and more have sums this long.
static constexpr int kMaxExtendedTerms = 300;

template <typename Number>
using Dense =
    Eigen::Matrix<Number, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

static Eigen::Map<const Dense<Real>> view(const Matrix &matrix) {
  return {matrix.values.data(), matrix.rows, matrix.columns};
}

static Eigen::Map<Dense<Real>> view(Matrix &matrix) {
  return {matrix.values.data(), matrix.rows, matrix.columns};
}

Matrix precise::withoutNoise(Matrix matrix) {
  for (int row = 0; row < matrix.rows; ++row) {
    Real largest = view(matrix).row(row).cwiseAbs().maxCoeff();
    for (int column = 0; column < matrix.columns; ++column)
      matrix(row, column) = withoutNoise(matrix(row, column), largest);
  }
  return matrix;
}

Matrix precise::identity(int size) {
  Matrix matrix(size, size);
  view(matrix).setIdentity();
  return matrix;
}

Matrix precise::columnsOf(const Matrix &matrix, std::span<const int> columns) {
  Matrix result(matrix.rows, static_cast<int>(columns.size()));
  for (int column = 0; column < result.columns; ++column)
    view(result).col(column) = view(matrix).col(columns[column]);
  return result;
}

Matrix precise::multiply(const Matrix &a, const Matrix &b) {

  Matrix product(a.rows, b.columns);
  if (a.columns <= kMaxExtendedTerms) {
    view(product).noalias() = view(a) * view(b);
  } else {
    Dense<double> fast = view(a).cast<double>() * view(b).cast<double>();
    view(product) = fast.cast<Real>();
  }
  return product;
}

/// The leading bits of each row, on one grid: so few that the product of two
/// such matrices is exact in double precision.
static Dense<double> leadingBits(Dense<double> matrix) {
  const int bits = (std::numeric_limits<double>::digits -
                    std::bit_width(static_cast<size_t>(matrix.cols()))) /
                   2;
  for (auto row : matrix.rowwise()) {
    int exponent = 0;
    std::frexp(row.cwiseAbs().maxCoeff(), &exponent);
    const double unit = std::ldexp(1, exponent - bits);
    row = (row / unit).array().round() * unit;
  }
  return matrix;
}

/// One step of Newton's method, X + X (I - A X), doubles the digits of an
/// inverse in double precision. Only the residual needs more than those, and
/// gets them from Ozaki's splitting of its product.
static Dense<Real> refinedInverse(const Dense<Real> &matrix) {
  const Dense<double> rough = matrix.cast<double>();
  const Dense<double> guess = rough.partialPivLu().inverse();
  const Dense<double> left = leadingBits(rough);
  const Dense<double> leftRest = (matrix - left.cast<Real>()).cast<double>();
  const Dense<double> right = leadingBits(guess.transpose()).transpose();
  const Dense<double> rightRest = guess - right;

  Dense<double> residual = -left * right;
  residual.diagonal().array() += 1;
  residual.noalias() -= left * rightRest;
  residual.noalias() -= leftRest * guess;
  const Dense<double> step = guess * residual;
  return guess.cast<Real>() + step.cast<Real>();
}

Matrix precise::inverse(const Matrix &matrix) {
  Matrix result(matrix.rows, matrix.columns);
  if (matrix.rows <= kMaxExtendedTerms)
    view(result) = view(matrix).partialPivLu().inverse();
  else
    view(result) = refinedInverse(view(matrix));
  return result;
}

template <typename Number>
static Dense<Real> factorIn(const Matrix &matrix) {
  Eigen::HouseholderQR<Dense<Number>> factors(view(matrix).cast<Number>());
  Dense<Number> upper = factors.matrixQR()
                            .topRows(matrix.columns)
                            .template triangularView<Eigen::Upper>();
  return (upper.diagonal().cwiseSign().asDiagonal() * upper)
      .template cast<Real>();
}

Matrix precise::triangularFactor(const Matrix &matrix) {
  Matrix result(matrix.columns, matrix.columns);
  view(result) = matrix.columns <= kMaxExtendedTerms ? factorIn<Real>(matrix)
                                                     : factorIn<double>(matrix);
  return result;
}

std::vector<Coordinates> precise::extended(std::span<const Point> points) {
  std::vector<Coordinates> result;
  result.reserve(points.size());
  for (const Point &xi : points)
    result.push_back({xi[0], xi[1], xi[2]});
  return result;
}

/// Adding zero turns -0.0 into 0.0, so that equal tables have equal bits.
static double toDouble(Real value) { return static_cast<double>(value) + 0.0; }

Table precise::rounded(const Matrix &matrix) {
  Table table(matrix.rows, matrix.columns);
  std::ranges::transform(matrix.values, table.values.begin(), toDouble);
  return table;
}

std::vector<Point> precise::rounded(std::span<const Coordinates> points) {
  std::vector<Point> result;
  for (const Coordinates &point : points)
    std::ranges::transform(point, result.emplace_back().begin(), toDouble);
  return result;
}
