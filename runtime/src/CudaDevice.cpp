// An NVIDIA GPU as a device.

#include "Buffer.h"
#include "CudaContext.h"
#include "Device.h"
#include "Error.h"
#include "Module.h"

#include <algorithm>
#include <array>
#include <bit>
#include <unordered_map>

namespace nek {

using namespace cuda;

namespace {

/// CUDA's limit on a grid's first dimension.
constexpr int64_t kMaxBlocks = (int64_t{1} << 31) - 1;
/// What a kernel may ask for without opting in.
constexpr int64_t kDefaultSharedBytes = int64_t{48} << 10;

/// Where each thread block has scratch of its own, these two bound the grid.
constexpr int64_t kScratchBlocksPerMultiprocessor = 4;
constexpr int64_t kScratchBudgetBytes = int64_t{256} << 20;

constexpr nek_kernel kSegmentSum = {.name = "nek_segment_sum",
                                    .function = nullptr,
                                    .n_slots = 0,
                                    .slots = nullptr,
                                    .width = 256,
                                    .scratch_bytes = 0,
                                    .threads = 256,
                                    .shared_bytes = 0};

CUdeviceptr address(const void *pointer) {
  return std::bit_cast<CUdeviceptr>(pointer);
}

class CudaDevice final : public Device {
public:
  CudaDevice(const nek_module &module, int ordinal);

  void *allocate(int64_t bytes) override;
  void release(void *memory, int64_t bytes) noexcept override;
  void copy(void *to, const void *from, int64_t bytes) override;
  void zero(void *memory, int64_t bytes) override;
  void launch(const nek_kernel &kernel, nek_array *arguments, int64_t begin,
              int64_t end, int64_t thread) override;
  void sumSegments(SegmentSum sum) override;
  void wait() override;

private:
  struct Unload {
    void operator()(CUmodule image) const {
      context->call(&Driver::cuCtxSynchronize);
      context->call(&Driver::cuModuleUnload, image);
    }

    const PrimaryContext *context;
  };

  struct LoadedKernel {
    CUfunction function;
    int64_t mostBlocks;
  };

  bool streamIsCapturing() override;
  void checkAddress(const void *values, const char *argument) override;

  /// Null is the legacy default stream.
  CUstream queue() const { return static_cast<CUstream>(stream); }

  void checkLoad(CUresult result, const char *subject) const;
  LoadedKernel load(const nek_kernel &kernel) const;
  /// Launches enough thread blocks for `count` items.
  void enqueue(const nek_kernel &kernel, int64_t count, void **values);

  const nek_module &module;
  PrimaryContext context;
  std::unique_ptr<std::remove_pointer_t<CUmodule>, Unload> image;
  std::unordered_map<const nek_kernel *, LoadedKernel> kernels;
  bool reachesHostMemory;
  Buffer scratch;
  /// Long enough for any kernel, so that a launch allocates nothing.
  std::vector<void *> parameters;
};

} // namespace

CudaDevice::CudaDevice(const nek_module &module, int ordinal)
    : Device("cuda:" + std::to_string(ordinal), /*isGpu=*/true), module(module),
      context(ordinal), image(nullptr, Unload{&context}),
      reachesHostMemory(
          context.attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)) {
  CUmodule loaded = nullptr;
  checkLoad(context.call(&Driver::cuModuleLoadData, &loaded, module.gpu_image),
            "the module's GPU code");
  image.reset(loaded);

  kernels[&kSegmentSum] = load(kSegmentSum);
  int64_t scratchBytes = 0;
  for (const nek_kernel *kernel : operatorKernels(module, &nek_part::gpu)) {
    int64_t blocks = (kernels[kernel] = load(*kernel)).mostBlocks;
    scratchBytes = std::max(scratchBytes, blocks * kernel->scratch_bytes);
    parameters.reserve(kernel->n_slots + 3);
  }
  scratch.resize(*this, scratchBytes, 1);
}

void CudaDevice::checkLoad(CUresult result, const char *subject) const {
  if (result == CUDA_ERROR_NO_BINARY_FOR_GPU) {
    int architecture =
        10 * context.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
        context.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    fail(NEK_ERROR_UNSUPPORTED, "`", name, "` is sm_", architecture,
         ", and the module has code for ", module.gpu_architectures,
         "; compile it again with `--gpu-arch sm_", architecture, "`");
  }
  context.check(result, "load ", subject);
}

CudaDevice::LoadedKernel CudaDevice::load(const nek_kernel &kernel) const {
  CUfunction function = nullptr;
  checkLoad(context.call(&Driver::cuModuleGetFunction, &function, image.get(),
                         kernel.name),
            kernel.name);

  if (kernel.shared_bytes > kDefaultSharedBytes) {
    int most = context.attribute(
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    if (kernel.shared_bytes > most)
      fail(NEK_ERROR_UNSUPPORTED, "kernel `", kernel.name, "` needs ",
           kernel.shared_bytes, " bytes of shared memory, and `", name,
           "` has ", most,
           "; compile the module again with this device in `--gpu-arch`");
    context.check(context.call(&Driver::cuFuncSetAttribute, function,
                               CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                               static_cast<int>(kernel.shared_bytes)),
                  "reserve shared memory for ", kernel.name);
  }

  if (kernel.scratch_bytes == 0)
    return {function, kMaxBlocks};
  int64_t busy = kScratchBlocksPerMultiprocessor *
                 context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  return {function,
          std::min(busy, divideUp(kScratchBudgetBytes, kernel.scratch_bytes))};
}

void *CudaDevice::allocate(int64_t bytes) {
  CUdeviceptr memory = 0;
  CUresult result = context.call(&Driver::cuMemAlloc, &memory, bytes);
  if (result == CUDA_ERROR_OUT_OF_MEMORY)
    return nullptr;
  context.check(result, "allocate memory");
  return std::bit_cast<void *>(memory);
}

void CudaDevice::release(void *memory, int64_t bytes) noexcept {
  // Not the stream alone: the caller may have destroyed it by now.
  context.call(&Driver::cuCtxSynchronize);
  context.call(&Driver::cuMemFree, address(memory));
}

void CudaDevice::copy(void *to, const void *from, int64_t bytes) {
  context.check(context.call(&Driver::cuMemcpyAsync, address(to), address(from),
                             bytes, queue()),
                "copy memory");
  wait();
}

void CudaDevice::zero(void *memory, int64_t bytes) {
  context.check(context.call(&Driver::cuMemsetD8Async, address(memory), 0,
                             bytes, queue()),
                "clear memory");
}

void CudaDevice::enqueue(const nek_kernel &kernel, int64_t count,
                         void **values) {
  auto [function, mostBlocks] = kernels.at(&kernel);
  int64_t blocks = std::min(divideUp(count, kernel.width), mostBlocks);
  context.check(context.call(&Driver::cuLaunchKernel, function, blocks, 1, 1,
                             kernel.threads, 1, 1, kernel.shared_bytes, queue(),
                             values, nullptr),
                "launch ", kernel.name);
}

void CudaDevice::launch(const nek_kernel &kernel, nek_array *arguments,
                        int64_t begin, int64_t end, int64_t thread) {
  std::byte *memory = scratch.data();
  parameters.clear();
  for (nek_array &argument : view(arguments, kernel.n_slots))
    parameters.push_back(&argument);
  parameters.insert(parameters.end(),
                    {static_cast<void *>(&memory), &begin, &end});
  enqueue(kernel, end - begin, parameters.data());
}

void CudaDevice::sumSegments(SegmentSum sum) {
  auto addresses = [](auto &...values) {
    return std::array{static_cast<void *>(&values)...};
  };
  enqueue(kSegmentSum, sum.count,
          addresses(sum.destination, sum.destinationStride, sum.index,
                    sum.source, sum.sourceStride, sum.start, sum.count,
                    sum.components, sum.add)
              .data());
}

// A kernel that faults ends all use of the GPU by the process.
void CudaDevice::checkAddress(const void *values, const char *argument) {
  if (address(values) % module.value_bytes != 0)
    fail(NEK_ERROR_ARGUMENT, "`", argument, "` is not aligned to ",
         module.value_bytes, " bytes, the size of a value");
  if (reachesHostMemory)
    return;
  unsigned type = 0;
  CUresult result =
      context.call(&Driver::cuPointerGetAttribute, &type,
                   CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address(values));
  if (result == CUDA_ERROR_INVALID_VALUE)
    fail(NEK_ERROR_ARGUMENT, "`", argument, "` is not in the memory of `", name,
         "`; use nek_malloc or cudaMalloc");
  context.check(result, "look up the address of ", argument);
}

bool CudaDevice::streamIsCapturing() {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  context.check(context.call(&Driver::cuStreamIsCapturing, queue(), &status),
                "query the stream");
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void CudaDevice::wait() {
  context.check(context.call(&Driver::cuStreamSynchronize, queue()),
                "complete the work on ", name.c_str());
}

std::unique_ptr<Device> openCuda(const nek_module &module, int ordinal) {
  return std::make_unique<CudaDevice>(module, ordinal);
}

} // namespace nek
