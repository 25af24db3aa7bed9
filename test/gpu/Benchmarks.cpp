// Times operators on the GPU, and prints them beside the figures to beat.

#include "GpuRun.h"

#include "bench/Timing.h"

#include <cmath>
#include <cstdio>
#include <tuple>
#include <utility>

namespace nekc::pack {

using harness::Domain;

namespace {

struct Row {
  std::string title;
  int degree = 0;
  int64_t dofs = 0;
  /// In GDoF/s; 0 where there is no figure.
  double ours = 0, libceed = 0, prototype = 0;
};

} // namespace

/// A continuous space on a grid of boxes, with about so many DoFs.
static Domain makeGrid(const nek_module &module, double dofs) {
  const nek_block &block = *module.blocks;
  Element space = lagrangeElement(module, block.elements[kSpace].n_dofs);
  double side = std::pow(dofs, 1.0 / static_cast<double>(module.dim));
  harness::Random random;
  Domain domain;
  domain.meshes.push_back(harness::makeGrid(
      lagrangeElement(module, block.n_nodes), block.affine_vertices != nullptr,
      std::max(1L, std::lround((side - 1) / space.degrees[0])), random));
  domain.continuous = {kSpace};
  return domain;
}

static void print(const Row &row) {
  std::printf("%-12s%7d%11lld%9.2f", row.title.c_str(), row.degree,
              static_cast<long long>(row.dofs), row.ours);
  for (double other : {row.libceed, row.prototype})
    if (other > 0)
      std::printf("%11.2f%7.2f", other, row.ours / other);
    else
      std::printf("%11s%7s", "-", "-");
  std::printf("\n");
}

void runBenchmarks(std::istream &list) {
  std::vector<Row> rows;
  // A grid takes longer to make than to time, so a degree's rows share one.
  Domain grid;
  int gridDegree = 0;

  std::string path, name, kind;
  double dofs = 0, seconds = 0;
  for (Row row; list >> row.title >> row.degree >> path >> name >> kind >>
                dofs >> seconds >> row.libceed >> row.prototype;) {
    const nek_module &module = loadModule(path);
    const bool mapped = kind == "mapped";
    Domain loose;
    if (mapped) {
      if (std::exchange(gridDegree, row.degree) != row.degree)
        grid = makeGrid(module, dofs);
    } else {
      int64_t local = module.blocks->elements[kSpace].n_dofs;
      int64_t elements = std::lround(dofs) / local;
      loose.meshes.push_back(looseMesh(module, elements));
      row.dofs = elements * local;
    }
    harness::Timing timing =
        harness::timeOperator(module, kDevice, findOperator(module, name),
                              mapped ? grid : loose, {seconds});
    if (mapped)
      row.dofs = timing.uniqueDofs[kSpace];
    row.ours = static_cast<double>(row.dofs) / timing.seconds / 1e9;
    rows.push_back(row);
  }

  std::ranges::sort(
      rows, {}, [](const Row &row) { return std::tie(row.title, row.degree); });
  std::printf("GDoF/s in f64. The other columns are from an H100.\n"
              "work         degree       DoFs     nekc    libCEED  ratio  "
              "prototype  ratio\n");
  std::ranges::for_each(rows, print);
}

} // namespace nekc::pack
