// As much of the CUDA runtime as the example uses, on the driver's calls. The
// real runtime needs more of a driver than the simulated one has.

#ifndef NEKC_TEST_CUDA_RUNTIME_H
#define NEKC_TEST_CUDA_RUNTIME_H

#include "device/CudaDriver.h"

using namespace nek::cuda;

using cudaError_t = CUresult;
using cudaStream_t = CUstream;
using cudaLibrary_t = CUmodule;
using cudaKernel_t = CUfunction;
using cudaGraph_t = void *;
using cudaGraphExec_t = void *;

constexpr cudaError_t cudaSuccess = CUDA_SUCCESS;
enum { cudaStreamCaptureModeGlobal, cudaStreamNonBlocking, cudaMemcpyDefault };

extern "C" {
#define NEK_CUDA_CALL(name, symbol, parameters) CUresult symbol parameters;
#include "device/CudaDriver.def"

// The driver's calls under another name.
CUresult cudaFree(void *) asm("cuMemFree_v2");
CUresult cudaStreamDestroy(CUstream) asm("cuStreamDestroy_v2");
CUresult cudaStreamBeginCapture(CUstream, int) asm("cuStreamBeginCapture_v2");
CUresult cudaStreamEndCapture(CUstream, void **) asm("cuStreamEndCapture");
CUresult cudaGraphInstantiate(void **, void *,
                              size_t) asm("cuGraphInstantiateWithFlags");
CUresult cudaGraphLaunch(void *, CUstream) asm("cuGraphLaunch");
CUresult cudaGraphDestroy(void *) asm("cuGraphDestroy");
CUresult cudaGraphExecDestroy(void *) asm("cuGraphExecDestroy");
CUresult cuStreamCreate(CUstream *, unsigned);
}

constexpr auto cudaStreamSynchronize = cuStreamSynchronize;
constexpr auto cudaLibraryGetKernel = cuModuleGetFunction;
constexpr auto cudaLibraryUnload = cuModuleUnload;

inline const char *cudaGetErrorString(CUresult error) {
  const char *text = nullptr;
  cuGetErrorString(error, &text);
  return text;
}

/// As the example's first call, this makes the primary context current.
inline CUresult cudaStreamCreateWithFlags(CUstream *stream, unsigned flags) {
  CUcontext context = nullptr;
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxPushCurrent_v2(context);
  return cuStreamCreate(stream, flags);
}

template <typename T>
CUresult cudaMalloc(T **memory, size_t bytes) {
  return cuMemAlloc_v2(reinterpret_cast<CUdeviceptr *>(memory), bytes);
}

inline CUresult cudaMemcpyAsync(void *to, const void *from, size_t bytes, int,
                                CUstream stream) {
  return cuMemcpyAsync(reinterpret_cast<CUdeviceptr>(to),
                       reinterpret_cast<CUdeviceptr>(from), bytes, stream);
}

inline CUresult cudaLibraryLoadData(CUmodule *library, const void *image, ...) {
  return cuModuleLoadData(library, image);
}

inline CUresult cudaLaunchKernel(CUfunction kernel, unsigned blocks,
                                 unsigned threads, void **parameters,
                                 unsigned sharedBytes, CUstream stream) {
  return cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, sharedBytes,
                        stream, parameters, nullptr);
}

#endif // NEKC_TEST_CUDA_RUNTIME_H
