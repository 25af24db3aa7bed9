// Times one of FFCx's element-matrix kernels on affine tetrahedra.
#include "Library.h"
#include "Measure.h"

#include <ufcx.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace {

enum class Form { Mass, Helmholtz, Elasticity, Svk };

constexpr int kMaxDegree = 4;
constexpr int kElements = 512;
/// Enough work between two readings of the clock to hide their cost.
constexpr int kEntriesPerRun = 1 << 19;

constexpr double kMu = 1.3, kLambda = 0.7;
/// The SVK Jacobian is taken at the displacement kStretch x.
constexpr double kStretch = 0.1;

using Vertices = std::array<std::array<double, 3>, 4>;

/// One compiler's code for one form.
struct Variant {
  const char *name;
  ufcx_tabulate_tensor_float64 *kernel;
  /// The reference nodes, as [node][direction].
  const double *nodes;
};

} // namespace

static Variant load(const char *name, const std::string &form, int degree) {
  const std::string library = name + std::string(".so");
  const std::string suffix = "_" + std::to_string(degree);
  const ufcx_form *code =
      *peer::findSymbol<ufcx_form *>(library, "form_bench_" + form + suffix);
  return {name, code->form_integrals[0]->tabulate_tensor_float64,
          peer::findSymbol<double>(library, "nodes" + suffix)};
}

/// The reference cell, each coordinate moved by up to 0.15.
static std::vector<Vertices> makeElements() {
  std::mt19937_64 generator(1);
  std::uniform_real_distribution<double> shift(-0.15, 0.15);
  std::vector<Vertices> elements(kElements);
  for (Vertices &x : elements)
    for (int vertex = 0; vertex < 4; ++vertex)
      for (int d = 0; d < 3; ++d)
        x[vertex][d] = (vertex == d + 1) + shift(generator);
  return elements;
}

/// Coordinate `d` of the point that has the reference coordinates `xi`.
static double coordinate(const Vertices &x, const double *xi, int d) {
  double value = x[0][d];
  for (int k = 0; k < 3; ++k)
    value += xi[k] * (x[k + 1][d] - x[0][d]);
  return value;
}

static double volume(const Vertices &x) {
  auto edge = [&](int k, int d) { return x[k + 1][d % 3] - x[0][d % 3]; };
  double determinant = 0;
  for (int d = 0; d < 3; ++d)
    determinant += edge(0, d) * (edge(1, d + 1) * edge(2, d + 2) -
                                 edge(1, d + 2) * edge(2, d + 1));
  return std::fabs(determinant) / 6;
}

/// u^T A u over the volume, where u is the position, or its first coordinate.
static double meanEnergy(Form form, const Vertices &x) {
  if (form == Form::Elasticity || form == Form::Svk) {
    // Under the displacement t x, the stored energy is stiffness e^2 / 2.
    const double stiffness = 9 * kLambda + 6 * kMu;
    const double t = form == Form::Svk ? kStretch : 0, e = t + t * t / 2;
    return stiffness * ((1 + t) * (1 + t) + e);
  }
  double sum = 0, squares = 0;
  for (const auto &vertex : x) {
    sum += vertex[0];
    squares += vertex[0] * vertex[0];
  }
  const double meanSquare = (sum * sum + squares) / 20;
  return form == Form::Mass ? meanSquare : kMu + kLambda * meanSquare;
}

/// The sizes are constants, so that zeroing a small matrix takes no call.
template <int Degree, int Components>
static void measure(Form form, const Variant &variant) {
  constexpr int kRows =
      Components * (Degree + 1) * (Degree + 2) * (Degree + 3) / 6;
  using Values = std::array<double, kRows>;

  const std::vector<Vertices> elements = makeElements();
  std::vector<Values> positions(kElements), displacements(kElements);
  for (int e = 0; e < kElements; ++e) {
    for (int i = 0; i < kRows; ++i) {
      positions[e][i] = coordinate(
          elements[e], variant.nodes + i / Components * 3, i % Components);
      displacements[e][i] = kStretch * positions[e][i];
    }
  }

  alignas(64) std::array<double, kRows * kRows> matrix;
  const double constants[] = {kMu, kLambda};
  auto tabulate = [&](unsigned e) {
    matrix.fill(0); // The kernel adds to it.
    variant.kernel(matrix.data(), displacements[e].data(), constants,
                   elements[e][0].data(), nullptr, nullptr, nullptr);
  };

  tabulate(0);
  const Values &u = positions[0];
  double energy = 0;
  for (int i = 0; i < kRows; ++i)
    energy +=
        u[i] * std::inner_product(u.begin(), u.end(), &matrix[i * kRows], 0.0);
  const double error = std::fabs(
      energy / (volume(elements[0]) * meanEnergy(form, elements[0])) - 1);

  constexpr unsigned kCalls = kEntriesPerRun / (kRows * kRows);
  const double seconds = peer::bestSeconds([&] {
    for (unsigned call = 0; call < kCalls; ++call)
      tabulate(call % kElements);
  });
  peer::report(variant.name, kCalls, seconds, error);
}

template <int Degree = 1>
static void measure(Form form, int degree, const Variant &variant) {
  if constexpr (Degree < kMaxDegree)
    if (degree != Degree)
      return measure<Degree + 1>(form, degree, variant);
  if (form == Form::Mass || form == Form::Helmholtz)
    measure<Degree, 1>(form, variant);
  else
    measure<Degree, 3>(form, variant);
}

int main(int argc, char **argv) {
  const std::map<std::string, Form> forms = {
      {"mass_matrix", Form::Mass},
      {"helmholtz_matrix", Form::Helmholtz},
      {"elasticity_matrix", Form::Elasticity},
      {"svk_matrix", Form::Svk}};
  const int degree = argc == 3 ? std::atoi(argv[2]) : 0;
  if (degree < 1 || degree > kMaxDegree || !forms.count(argv[1])) {
    std::fprintf(stderr,
                 "usage: %s {mass,helmholtz,elasticity,svk}_matrix 1..%d\n",
                 argv[0], kMaxDegree);
    return 2;
  }
  for (const char *compiler : {"gcc", "clang"})
    measure(forms.at(argv[1]), degree, load(compiler, argv[1], degree));
}
