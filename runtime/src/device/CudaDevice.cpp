// An NVIDIA GPU as a device.

#include "base/Descriptor.h"
#include "base/Error.h"
#include "device/Buffer.h"
#include "device/CudaContext.h"
#include "device/Device.h"

#include <algorithm>
#include <array>
#include <bit>
#include <unordered_map>
#include <utility>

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

/// A grid of this size keeps the device busy, and ends soon where its thread
/// blocks have little or nothing to do.
constexpr int64_t kShortBlocksPerMultiprocessor = 8;

/// One of the kernels that every module has. `width` is a thread block's items.
constexpr nek_kernel helper(const char *name,
                            int64_t width = NEK_HELPER_THREADS,
                            int64_t sharedBytes = 0) {
  return {.name = name,
          .function = nullptr,
          .n_slots = 0,
          .slots = nullptr,
          .width = width,
          .scratch_bytes = 0,
          .threads = NEK_HELPER_THREADS,
          .shared_bytes = sharedBytes};
}

constexpr nek_kernel kSegmentSum = helper("nek_segment_sum");
constexpr nek_kernel kSignedSum = helper("nek_signed_sum");
constexpr nek_kernel kDigest =
    helper("nek_digest", /*width=*/4096, NEK_HELPER_THREADS * sizeof(uint64_t));

CUdeviceptr address(const void *pointer) {
  return std::bit_cast<CUdeviceptr>(pointer);
}

template <typename... Values>
auto addressesOf(Values &...values) {
  return std::array{static_cast<void *>(&values)...};
}

std::string describeVersion(int64_t version) {
  return std::to_string(version / 1000) + "." +
         std::to_string(version % 1000 / 10);
}

/// Whether a kernel of the set-up looks for its condition in such a slot.
bool takesCondition(const nek_slot &slot) {
  return slot.kind == NEK_SLOT_FIELD || slot.kind == NEK_SLOT_TRACES ||
         slot.kind == NEK_SLOT_OWN_TRACES || slot.kind == NEK_SLOT_FIXED_TRACES;
}

class CudaDevice final : public Device {
public:
  CudaDevice(const nek_module &module, int ordinal);

  void *allocate(int64_t bytes) override;
  void release(void *memory, int64_t bytes) noexcept override;
  void copy(void *to, const void *from, int64_t bytes) override;
  void zero(void *memory, int64_t bytes) override;
  void launch(const nek_kernel &kernel, nek_array *arguments, int64_t begin,
              int64_t end, int64_t thread, const int64_t *condition) override;
  void sumSegments(SegmentSum sum) override;
  void digest(std::span<const std::span<const std::byte>> arrays,
              nek_watch *watch) override;
  void wait() override;

private:
  struct Unload {
    void operator()(CUmodule image) const {
      context->call(&Driver::cuModuleUnload, image);
    }

    const PrimaryContext *context;
  };

  struct LoadedKernel {
    CUfunction function;
    int64_t mostBlocks;
  };

  bool streamIsCapturing() override;
  void checkAddresses(const void *values, int64_t count,
                      const char *argument) override;
  bool reaches(CUdeviceptr place, const char *argument) const;

  /// Null is the legacy default stream.
  CUstream queue() const { return static_cast<CUstream>(stream); }

  void checkLoad(CUresult result, const char *subject) const;
  LoadedKernel load(const nek_kernel &kernel) const;
  /// Launches enough thread blocks for `count` items, but `limit` at most.
  void enqueue(const nek_kernel &kernel, int64_t count, void **values,
               int64_t limit = kMaxBlocks);

  const nek_module &module;
  PrimaryContext context;
  std::unique_ptr<std::remove_pointer_t<CUmodule>, Unload> image;
  std::unordered_map<const nek_kernel *, LoadedKernel> kernels;
  bool reachesHostMemory;
  int64_t shortGrid;
  /// The first failure to free memory, until `wait` reports it.
  CUresult releaseFailure = CUDA_SUCCESS;
  Buffer scratch;
  /// Long enough for any kernel, so that a launch allocates nothing.
  std::vector<void *> parameters;
};

} // namespace

CudaDevice::CudaDevice(const nek_module &module, int ordinal)
    : Device("cuda:" + std::to_string(ordinal), /*isGpu=*/true), module(module),
      context(ordinal), image(nullptr, Unload{&context}),
      reachesHostMemory(
          context.attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)),
      shortGrid(kShortBlocksPerMultiprocessor *
                context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)) {
  // Fails unless the params' defaults can be copied on the default stream.
  streamIsCapturing();
  CUmodule loaded = nullptr;
  checkLoad(context.call(&Driver::cuModuleLoadData, &loaded, module.gpu_image),
            "the module's GPU code");
  image.reset(loaded);

  for (const nek_kernel *kernel : {&kSegmentSum, &kSignedSum, &kDigest})
    kernels[kernel] = load(*kernel);
  int64_t scratchBytes = 0;
  for (const nek_kernel *kernel : operatorKernels(module, &nek_part::gpu)) {
    int64_t blocks = (kernels[kernel] = load(*kernel)).mostBlocks;
    scratchBytes = std::max(scratchBytes, blocks * kernel->scratch_bytes);
    parameters.reserve(kernel->n_slots + 3);
  }
  scratch.resize(*this, scratchBytes, 1);
}

void CudaDevice::checkLoad(CUresult result, const char *subject) const {
  if (result == CUDA_SUCCESS || result == CUDA_ERROR_OUT_OF_MEMORY)
    return context.check(result, "load ", subject);
  // Within a major version, an older driver reads all but the PTX.
  const int driver = context.driverVersion();
  if (result == CUDA_ERROR_NO_BINARY_FOR_GPU
          ? driver / 1000 < module.cuda_version / 1000
          : driver < module.cuda_version)
    fail(NEK_ERROR_UNSUPPORTED, "the module was compiled with CUDA ",
         describeVersion(module.cuda_version), ", and the driver supports ",
         describeVersion(driver), " at most (CUDA error ", result,
         "); update the driver, or compile the module again with an older "
         "toolkit in `--cuda-path`");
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
  // This waits for the device's work. To ask for that separately would end any
  // capture on the device.
  const CUresult result = context.call(&Driver::cuMemFree, address(memory));
  if (releaseFailure == CUDA_SUCCESS)
    releaseFailure = result;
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

void CudaDevice::enqueue(const nek_kernel &kernel, int64_t count, void **values,
                         int64_t limit) {
  auto [function, mostBlocks] = kernels.at(&kernel);
  int64_t blocks = std::min({divideUp(count, kernel.width), mostBlocks, limit});
  context.check(context.call(&Driver::cuLaunchKernel, function, blocks, 1, 1,
                             kernel.threads, 1, 1, kernel.shared_bytes, queue(),
                             values, nullptr),
                "launch ", kernel.name);
}

void CudaDevice::launch(const nek_kernel &kernel, nek_array *arguments,
                        int64_t begin, int64_t end, int64_t thread,
                        const int64_t *condition) {
  std::byte *memory = scratch.data();
  parameters.clear();
  for (nek_array &argument : view(arguments, kernel.n_slots))
    parameters.push_back(&argument);
  parameters.insert(parameters.end(),
                    {static_cast<void *>(&memory), &begin, &end});
  if (!condition)
    return enqueue(kernel, end - begin, parameters.data());

  const std::span slots = slotsOf(kernel);
  const auto slot = std::ranges::find_if(slots, takesCondition) - slots.begin();
  nek_array carrier = arguments[slot];
  carrier.overflow = const_cast<int64_t *>(condition);
  parameters[slot] = &carrier;
  enqueue(kernel, end - begin, parameters.data(), shortGrid);
}

void CudaDevice::sumSegments(SegmentSum sum) {
  enqueue(sum.places ? kSignedSum : kSegmentSum, sum.count,
          addressesOf(sum.destination, sum.destinationStride, sum.index,
                      sum.source, sum.sourceStride, sum.start, sum.count,
                      sum.components, sum.add, sum.places)
              .data());
}

void CudaDevice::digest(std::span<const std::span<const std::byte>> arrays,
                        nek_watch *watch) {
  int64_t first = 0;
  for (const std::span<const std::byte> &array : arrays) {
    const std::byte *values = array.data();
    int64_t count = std::ssize(array) / module.value_bytes;
    int64_t isLast = &array == &arrays.back() ? 1 : 0;
    enqueue(kDigest, count,
            addressesOf(values, count, first, watch, isLast).data(), shortGrid);
    first += count;
  }
}

bool CudaDevice::reaches(CUdeviceptr place, const char *argument) const {
  auto ask = [&](auto &value, CUpointer_attribute attribute) {
    const CUresult result =
        context.call(&Driver::cuPointerGetAttribute, &value, attribute, place);
    if (result != CUDA_ERROR_INVALID_VALUE)
      context.check(result, "look up the address of ", argument);
    return result == CUDA_SUCCESS;
  };
  if (CUdeviceptr own = 0; ask(own, CU_POINTER_ATTRIBUTE_DEVICE_POINTER))
    return own == place || reachesHostMemory;
  // Memory that the driver does not know is the host's, and not another GPU's.
  unsigned type = 0;
  return reachesHostMemory && !ask(type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
}

// A kernel that faults ends all use of the GPU by the process.
void CudaDevice::checkAddresses(const void *values, int64_t count,
                                const char *argument) {
  if (address(values) % module.value_bytes != 0)
    fail(NEK_ERROR_ARGUMENT, "`", argument, "` is not aligned to ",
         module.value_bytes, " bytes, the size of a value");
  if (!reaches(address(values), argument))
    fail(NEK_ERROR_ARGUMENT, "`", argument, "` is not in the memory of `", name,
         "`; use nek_malloc or cudaMalloc");
  if (!reaches(address(values) + (count - 1) * module.value_bytes, argument))
    fail(NEK_ERROR_ARGUMENT, "`", argument, "` is shorter than ", count,
         " values: the last is not in the memory of `", name, "`");
}

bool CudaDevice::streamIsCapturing() {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUresult result =
      context.call(&Driver::cuStreamIsCapturing, queue(), &status);
  if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
    fail(NEK_ERROR_CAPTURE, "work on the default stream of `", name,
         "` would end the capture of a blocking stream; create that stream "
         "with cudaStreamNonBlocking");
  context.check(result, "query the stream");
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void CudaDevice::wait() {
  context.check(context.call(&Driver::cuStreamSynchronize, queue()),
                "complete the work on ", name.c_str());
  context.check(std::exchange(releaseFailure, CUDA_SUCCESS), "free memory");
}

std::unique_ptr<Device> openCuda(const nek_module &module, int ordinal) {
  return std::make_unique<CudaDevice>(module, ordinal);
}

} // namespace nek
