// Times libnek's planning, threads and sparse assembly on a cube of hexahedra.
#include "Library.h"

#include "harness/Mesh.h"
#include "harness/Stopwatch.h"
#include "nek.h"

#include <sys/resource.h>

using namespace nekc;
using namespace nekc::harness;

namespace {

constexpr double kBudgetSeconds = 0.3;

void check(int status) {
  if (status == NEK_SUCCESS)
    return;
  std::fprintf(stderr, "error: %s\n", nek_last_error());
  std::exit(1);
}

void *allocate(nek_context *context, const nek_module &module, int64_t count) {
  const std::vector<char> zeros(count * module.value_bytes);
  void *memory = nullptr;
  check(nek_malloc(context, std::ssize(zeros), &memory));
  check(nek_copy(context, memory, zeros.data(), std::ssize(zeros)));
  return memory;
}

/// Prints the first call, which plans and sets up, and the best later one.
void report(const char *name, int64_t dofs, const std::function<void()> &plan,
            const std::function<void()> &run) {
  const double first = timeOnce(plan, Clock::Wall);
  const double best = timeBest(run, kBudgetSeconds, Clock::Wall);
  std::printf(
      "  %-10s %9.3f ms, %7.1f MDoF/s; first %8.1f ms, or %5.1f calls\n", name,
      1e3 * best, 1e-6 * static_cast<double>(dofs) / best, 1e3 * first,
      first / best);
}

void timeOperator(nek_context *context, const nek_module &module,
                  const nek_operator &op, int64_t dofs) {
  if (op.result != NEK_RESULT_MATRIX) {
    int64_t inputs = 0, outputs = 0;
    check(nek_operator_size(context, op.name, &inputs, &outputs));
    void *x = allocate(context, module, inputs);
    void *y = allocate(context, module, outputs);
    auto apply = [&] { check(nek_apply(context, op.name, x, y)); };
    return report(op.name, dofs, apply, apply);
  }
  int64_t rows = 0, columns = 0, count = 0;
  void *values = nullptr;
  auto assemble = [&] {
    check(nek_csr_values(context, op.name, values, count));
  };
  auto plan = [&] {
    check(nek_csr_size(context, op.name, &rows, &columns, &count));
    check(nek_malloc(context, count * module.value_bytes, &values));
    assemble();
  };
  report(op.name, dofs, plan, assemble);
}

} // namespace

int main(int argc, char **argv) {
  if (argc < 5) {
    std::fprintf(stderr, "usage: %s LIBRARY DEGREE CELLS_A_SIDE THREADS...\n",
                 argv[0]);
    return 2;
  }
  const auto &module = *peer::findSymbol<nek_module>(argv[1], "form_module");
  auto lagrange = [](int p) {
    return Element{Shape::Hex, Family::Lagrange, {p, p, p}};
  };
  Random random;
  const Grid grid(Shape::Hex, std::atol(argv[3]));
  const Mesh mesh = grid.mesh(lagrange(1), /*affine=*/false, random);
  const Numbering numbering = grid.number(lagrange(std::atoi(argv[2])));
  const std::vector<int32_t> &map = numbering.byBlock[0];

  for (const char *threads : std::span(argv + 4, argv + argc)) {
    std::printf("%ld DoFs, threads: %s\n", numbering.size, threads);
    nek_context *context = nullptr;
    check(nek_create(&module, "cpu", &context));
    check(nek_set_threads(context, std::atoi(threads)));
    check(nek_set_block(context, "cells", mesh.elements,
                        mesh.coordinates.data(), std::ssize(mesh.coordinates)));
    check(nek_set_map(context, "cells", "V", map.data(), std::ssize(map),
                      numbering.size));
    for (const nek_operator &op :
         std::span(module.operators, module.n_operators))
      timeOperator(context, module, op, numbering.size);
    nek_destroy(context);
  }
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("peak memory: %ld bytes a DoF\n",
              usage.ru_maxrss * 1024 / numbering.size);
}
