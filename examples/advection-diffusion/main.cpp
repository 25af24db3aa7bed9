// Advection and diffusion on linear triangles, once with sparse matrices and
// once without, and where the time goes.

#include "Checks.h"
#include "ConjugateGradients.h"
#include "Picture.h"
#include "advection-diffusion.h"

using namespace example;

namespace {
/// A `matrix` operator in compressed sparse rows, on the host.
struct SparseMatrix {
  SparseMatrix(const Context &context, const char *name) {
    int64_t nColumns = 0, nNonzeros = 0;
    check(nek_csr_size(context.get(), name, &nRows, &nColumns, &nNonzeros));
    starts.resize(nRows + 1);
    columns.resize(nNonzeros);
    values.resize(nNonzeros);
    check(nek_csr_pattern(context.get(), name, starts.data(), starts.size(),
                          columns.data(), columns.size()));
  }

  void multiply(const Vector &x, Vector &y, int threads) const {
#pragma omp parallel for num_threads(threads)
    for (int64_t row = 0; row < nRows; ++row) {
      double sum = 0;
      for (int32_t i = starts[row]; i < starts[row + 1]; ++i)
        sum += values[i] * x[columns[i]];
      y[row] = sum;
    }
  }

  int64_t nRows = 0;
  std::vector<int32_t> starts, columns;
  Vector values;
};

/// Adds the time that it lives to a total.
struct Stopwatch {
  explicit Stopwatch(double &total) : total(total) { total -= getSeconds(); }
  ~Stopwatch() { total += getSeconds(); }
  double &total;
};

struct Costs {
  double assembly = 0, rightHandSides = 0, products = 0, all = 0;
  int64_t iterations = 0;
};

/// One half of a step: solves `name`(new c) = `rhs`(c).
class Stage {
public:
  Stage(Context &context, const std::string &name, const char *rhs,
        bool assembles, int threads, Costs &costs)
      : context(context), matrixName(name + "_matrix"), rhs(rhs), costs(costs),
        solver(
            [this, name, threads](const Vector &x, Vector &y) {
              const Stopwatch watch(this->costs.products);
              if (matrix)
                matrix->multiply(x, y, threads);
              else
                this->context.apply(name.c_str(), x, y);
            },
            context.apply((name + "_diagonal").c_str())) {
    solver.tolerance = 1e-9;
    if (assembles) {
      const Stopwatch watch(costs.assembly);
      matrix = std::make_unique<SparseMatrix>(context, matrixName.c_str());
    }
  }

  void advance(Vector &c) {
    // The values do not change here. Assembling at each step shows what it
    // would cost if they did.
    if (matrix) {
      const Stopwatch watch(costs.assembly);
      context.assemble(matrixName.c_str(), matrix->values);
    }
    {
      const Stopwatch watch(costs.rightHandSides);
      context.apply(rhs, c, b);
    }
    costs.iterations += solver.solve(b, c);
  }

private:
  Context &context;
  std::string matrixName;
  const char *rhs;
  Costs &costs;
  ConjugateGradients solver;
  std::unique_ptr<SparseMatrix> matrix;
  Vector b;
};
} // namespace

static Vector evolve(Context &context, const Options &options, Vector c,
                     bool assembles) {
  Costs costs;
  {
    const Stopwatch watch(costs.all);
    Stage advection(context, "mass", "advection_rhs", assembles,
                    options.threads, costs);
    Stage diffusion(context, "diffusion", "diffusion_rhs", assembles,
                    options.threads, costs);
    for (int step = 0; step < options.steps; ++step) {
      showProgress("step", step, options.steps);
      advection.advance(c);
      diffusion.advance(c);
    }
  }
  const std::string way = assembles ? "assembled " : "matrix-free ";
  reportCount(way + "iterations", costs.iterations);
  report(way + "seconds", costs.all);
  report("  assembly", costs.assembly);
  report("  right-hand sides", costs.rightHandSides);
  report("  products", costs.products);
  report("  vector operations",
         costs.all - costs.assembly - costs.rightHandSides - costs.products);
  return c;
}

static void solve(const Options &options) {
  Context context(advection_diffusion_module, options);
  context.makeContinuous("V");
  context.setField("velocity", context.apply("wind"));
  context.setParam("dt", {options.time / options.steps});

  const Vector initial = context.apply("exact");
  const Vector assembled = evolve(context, options, initial, true);
  const Vector c = evolve(context, options, initial, false);
  report("largest difference", std::abs(c - assembled).max());

  context.setParam("t", {options.time});
  reportError(context, c);
  reportChanges(context, {"total"}, initial, c);
  writePicture(context, options, {{"c", 1}}, c);
}

int main(int argc, char **argv) {
  return run(argc, argv,
             {.mesh = MESH, .cells = 386, .time = 0.1, .steps = 640}, solve);
}
