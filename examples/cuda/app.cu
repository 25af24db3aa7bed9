// Applies the operators of heat.nek on a stream of the program's own: through
// libnek in a CUDA graph, and then as bare kernels.

#include "heat.h"
#include "nek.h"

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

namespace {

constexpr int kSide = 20;
constexpr int kElements = kSide * kSide;
constexpr int kNodesPerSide = 2 * kSide + 1;
constexpr int kDofs = kNodesPerSide * kNodesPerSide;

[[noreturn]] void die(const char *message) {
  std::fprintf(stderr, "error: %s\n", message);
  std::exit(1);
}

void check(int status) {
  if (status != NEK_SUCCESS)
    die(nek_last_error());
}

void check(cudaError_t status) {
  if (status != cudaSuccess)
    die(cudaGetErrorString(status));
}

/// The unit square, with u = x + 2 y.
struct Problem {
  Problem() : u(kDofs) {
    for (int e = 0; e < kElements; ++e) {
      int column = e % kSide, row = e / kSide;
      for (int vertex = 0; vertex < 4; ++vertex) {
        coordinates.push_back(double(column + vertex % 2) / kSide);
        coordinates.push_back(double(row + vertex / 2) / kSide);
      }
      for (int node = 0; node < 9; ++node) {
        int i = 2 * column + node % 3, j = 2 * row + node / 3;
        map.push_back(j * kNodesPerSide + i);
        u[map.back()] = double(i + 2 * j) / (2 * kSide);
      }
    }
  }

  std::vector<double> coordinates, u;
  std::vector<int32_t> map;
};

/// Device memory that is filled and read on a stream.
template <typename T>
struct DeviceArray {
  DeviceArray(const std::vector<T> &values, cudaStream_t stream)
      : size(values.size()), stream(stream) {
    check(cudaMalloc(&data, size * sizeof(T)));
    copy(data, values.data());
  }
  DeviceArray(const DeviceArray &) = delete;
  ~DeviceArray() { cudaFree(data); }

  T dot(const std::vector<T> &other) const {
    std::vector<T> values(size);
    copy(values.data(), data);
    return std::inner_product(other.begin(), other.end(), values.begin(), T());
  }

  void copy(T *to, const T *from) const {
    check(
        cudaMemcpyAsync(to, from, size * sizeof(T), cudaMemcpyDefault, stream));
    check(cudaStreamSynchronize(stream));
  }

  T *data = nullptr;
  size_t size;
  cudaStream_t stream;
};

void replayGraph(nek_context *context, const Problem &problem,
                 cudaStream_t stream) {
  DeviceArray<double> x(problem.u, stream), y(problem.u, stream);
  check(nek_set_block(context, "cells", kElements, problem.coordinates.data(),
                      problem.coordinates.size()));
  check(nek_set_map(context, "cells", "V", problem.map.data(),
                    problem.map.size(), kDofs));

  check(nek_set_stream(context, stream));
  check(nek_prepare(context, "conduction"));
  cudaGraph_t graph;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(nek_apply(context, "conduction", x.data, y.data));
  check(cudaStreamEndCapture(stream, &graph));

  cudaGraphExec_t executable;
  check(cudaGraphInstantiate(&executable, graph, 0));
  for (double kappa : {1.0, 3.0}) {
    check(nek_set_param(context, "kappa", &kappa, 1));
    check(cudaGraphLaunch(executable, stream));
    std::printf("graph, kappa = %g:  %.10f\n", kappa, y.dot(problem.u));
  }
  check(cudaGraphExecDestroy(executable));
  check(cudaGraphDestroy(graph));
}

struct Kernel {
  const char *name;
  int width, threads, sharedBytes;
};

/// Each member of `arguments` is a parameter, and three more follow.
template <typename Arguments>
void launch(cudaLibrary_t library, Kernel kernel, Arguments arguments,
            cudaStream_t stream) {
  cudaKernel_t handle;
  check(cudaLibraryGetKernel(&handle, library, kernel.name));
  void *scratch = nullptr;
  int64_t begin = 0, end = kElements;
  std::vector<void *> parameters;
  for (size_t at = 0; at < sizeof arguments; at += sizeof(nek_array))
    parameters.push_back(reinterpret_cast<char *>(&arguments) + at);
  parameters.insert(parameters.end(), {&scratch, &begin, &end});
  int blocks = (kElements + kernel.width - 1) / kernel.width;
  check(cudaLaunchKernel(handle, blocks, kernel.threads, parameters.data(),
                         kernel.sharedBytes, stream));
}

#define KERNEL(stem)                                                           \
  Kernel {                                                                     \
    stem##_cuda_name, stem##_cuda_width, stem##_cuda_threads,                  \
        stem##_cuda_shared_bytes                                               \
  }

// Larger kernels can need scratch, or have to opt in to more shared memory.
static_assert(heat_stiffness_cells_setup_cuda_scratch_bytes == 0 &&
              heat_stiffness_cells_apply_cuda_scratch_bytes == 0);
static_assert(heat_stiffness_cells_setup_cuda_shared_bytes <= 48 * 1024 &&
              heat_stiffness_cells_apply_cuda_shared_bytes <= 48 * 1024);

void launchBareKernels(const Problem &problem, cudaStream_t stream) {
  constexpr int kWidth = heat_stiffness_cells_apply_cuda_width;
  constexpr int kStored = (kElements + kWidth - 1) / kWidth * kWidth *
                          heat_stiffness_cells_cuda_stored_values;
  DeviceArray<int32_t> map(problem.map, stream);
  DeviceArray<double> coordinates(problem.coordinates, stream),
      stored(std::vector<double>(kStored), stream), x(problem.u, stream),
      y(std::vector<double>(kDofs), stream);

  cudaLibrary_t library;
  check(cudaLibraryLoadData(&library, heat_cuda_image, nullptr, nullptr, 0,
                            nullptr, nullptr, 0));

  heat_stiffness_cells_setup_cuda_arguments setup = {};
  setup.coordinates.data = coordinates.data;
  setup.stored.data = stored.data;
  launch(library, KERNEL(heat_stiffness_cells_setup), setup, stream);

  // Through a map, the kernel adds to y atomically.
  heat_stiffness_cells_apply_cuda_arguments apply = {};
  apply.in_u.data = x.data;
  apply.out_v.data = y.data;
  apply.in_u.map = apply.out_v.map = map.data;
  apply.stored.data = stored.data;
  launch(library, KERNEL(heat_stiffness_cells_apply), apply, stream);

  std::printf("bare kernels:      %.10f\n", y.dot(problem.u));
  check(cudaLibraryUnload(library));
}

} // namespace

int main() {
  nek_context *context;
  check(nek_create(&heat_module, "cuda", &context));
  cudaStream_t stream;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));

  Problem problem;
  replayGraph(context, problem, stream);
  launchBareKernels(problem, stream);

  nek_destroy(context);
  check(cudaStreamDestroy(stream));
}
