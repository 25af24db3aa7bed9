// Times libnek's set-up on a cube of hexahedra or tetrahedra, and prints a row
// of a Markdown table.
#include "Library.h"
#include "Measure.h"

#include "nek.h"

#include <sys/resource.h>

#include <array>
#include <cmath>
#include <vector>

namespace {

struct Mesh {
  int64_t elements = 0;
  std::vector<double> coordinates;
  std::vector<int64_t> vertices;
};

} // namespace

static void check(int status) {
  if (status != NEK_SUCCESS) {
    std::fprintf(stderr, "error: %s\n", nek_last_error());
    std::exit(1);
  }
}

/// A cube of boxes, each whole or cut into six along its diagonal.
static Mesh makeCube(int64_t across, bool isCut) {
  using Cells = std::vector<std::vector<int>>;
  const Cells cells = isCut ? Cells{{0, 1, 3, 7}, {0, 1, 5, 7}, {0, 2, 3, 7},
                                    {0, 2, 6, 7}, {0, 4, 5, 7}, {0, 4, 6, 7}}
                            : Cells{{0, 1, 2, 3, 4, 5, 6, 7}};
  Mesh mesh;
  mesh.elements = across * across * across * std::ssize(cells);
  mesh.vertices.reserve(mesh.elements * cells[0].size());
  mesh.coordinates.reserve(3 * mesh.vertices.capacity());
  for (int64_t box = 0; box < across * across * across; ++box)
    for (const std::vector<int> &cell : cells)
      for (int corner : cell) {
        int64_t number = 0;
        for (int64_t axis = 0, rest = box; axis < 3; ++axis, rest /= across) {
          const int64_t step = rest % across + (corner >> axis & 1);
          mesh.coordinates.push_back(static_cast<double>(step));
          number = number * (across + 1) + step;
        }
        mesh.vertices.push_back(number);
      }
  return mesh;
}

static double peakBytes() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

static double seconds(const std::function<int()> &call) {
  const double start = peer::threadSeconds();
  check(call());
  return peer::threadSeconds() - start;
}

int main(int argc, char **argv) {
  if (argc != 4) {
    std::fprintf(stderr, "usage: %s LIBRARY DEGREE DOFS\n", argv[0]);
    return 2;
  }
  const auto *module = peer::findSymbol<nek_module>(argv[1], "poisson_module");
  const nek_block &block = module->blocks[0];
  const Mesh mesh =
      makeCube(std::lround(std::cbrt(std::atof(argv[3])) / std::atof(argv[2])),
               /*isCut=*/block.n_nodes == 4);
  nek_context *context = nullptr;
  check(nek_create(module, "cpu", &context));
  check(nek_set_block(context, "cells", mesh.elements, mesh.coordinates.data(),
                      std::ssize(mesh.coordinates)));

  const double before = peakBytes();
  const double map = seconds([&] {
    check(nek_set_vertices(context, "cells", mesh.vertices.data(),
                           std::ssize(mesh.vertices)));
    return nek_build_map(context, "V");
  });
  const double bytes = peakBytes() - before;
  const double plan = seconds([&] { return nek_prepare(context, "poisson"); });

  int64_t dofs = 0;
  check(nek_space_size(context, "V", &dofs));
  std::vector<double> x(dofs, 1), y(dofs);
  const double apply = peer::bestSeconds(
      [&] { check(nek_apply(context, "poisson", x.data(), y.data())); });
  const auto size = static_cast<double>(dofs);
  std::printf("| %s | %s | %.3g | %.0f | %.0f | %.0f | %.1f | %.1f |\n",
              block.shape, argv[2], size, bytes / size, 1e9 * map / size,
              1e9 * plan / size, 1e9 * apply / size, (map + plan) / apply);
  nek_destroy(context);
}
