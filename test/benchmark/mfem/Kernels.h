// MFEM's partial assembly kernels, compiled for the host.
#ifndef NEKC_TEST_BENCHMARK_MFEM_KERNELS_H
#define NEKC_TEST_BENCHMARK_MFEM_KERNELS_H

namespace peer {

constexpr int kMinDegree = 2, kMaxDegree = 4;

constexpr int pointsPerDirection(int degree) { return degree + 2; }

/// Puts this file's instances of an integrator's kernels in MFEM's table.
template <typename Integrator, int Degree = kMinDegree>
void replaceKernels() {
  // The first integrator to be made registers the package's kernels.
  const Integrator first;
  Integrator::ApplyPAKernels::template Specialization<
      3, Degree + 1, pointsPerDirection(Degree)>::Add();
  if constexpr (Degree < kMaxDegree)
    replaceKernels<Integrator, Degree + 1>();
}

/// Each has a file of its own, because MFEM's two kernel headers clash.
void replaceMassKernels();
void replaceDiffusionKernels();

} // namespace peer

#endif // NEKC_TEST_BENCHMARK_MFEM_KERNELS_H
