// The stand-in's calls: all that libnek makes, and those that tests need for
// streams and graphs.

#include "Device.h"
#include "device/CudaDriver.h"

#include <bit>
#include <cstdio>
#include <cstring>
#include <deque>
#include <mutex>
#include <sstream>
#include <utility>

using namespace nekc::simulator;
using nek::cuda::CUcontext, nek::cuda::CUdevice, nek::cuda::CUdevice_attribute,
    nek::cuda::CUdeviceptr, nek::cuda::CUfunction,
    nek::cuda::CUfunction_attribute, nek::cuda::CUmodule,
    nek::cuda::CUpointer_attribute, nek::cuda::CUresult, nek::cuda::CUstream,
    nek::cuda::CUstreamCaptureMode, nek::cuda::CUstreamCaptureStatus;

namespace {

std::mutex lock;
bool isInitialized = false;
/// Never destroyed, since programs call the driver as they exit.
auto &devices = *new std::deque<Device>;
thread_local std::vector<Device *> contextStack;
thread_local CaptureMode threadMode = CaptureMode::Global;

int setting(const char *variable, int usual) {
  const char *text = std::getenv(variable);
  return text ? std::stoi(text) : usual;
}

int driverVersion() { return setting("NEK_SIM_DRIVER", kToolkitVersion); }

/// A capture forbids such a call on every device.
void refuseUnsafeCall() {
  for (Device &device : devices)
    device.refuseUnsafeCall(threadMode);
}

template <typename Body>
CUresult guarded(const Body &body) {
  std::scoped_lock guard(lock);
  try {
    body();
    return nek::cuda::CUDA_SUCCESS;
  } catch (const Failure &failure) {
    if (!failure.reason.empty())
      std::fprintf(stderr, "simulator: %s\n", failure.reason.c_str());
    return static_cast<CUresult>(failure.result);
  }
}

/// Calls `body` with the device of the current context.
template <typename Body>
CUresult inContext(const Body &body) {
  return guarded([&] {
    require(!contextStack.empty() && contextStack.back()->users > 0,
            Result::InvalidContext, "no context is current");
    Device &device = *contextStack.back();
    if (device.fault)
      throw Failure{*device.fault};
    body(device);
  });
}

Device &findDevice(CUdevice ordinal) {
  require(isInitialized, Result::NotInitialized, "cuInit has not succeeded");
  require(ordinal >= 0 && ordinal < std::ssize(devices), Result::InvalidDevice);
  return devices[ordinal];
}

Module &findModule(Device &device, const void *handle) {
  for (Module &module : device.modules)
    if (&module == handle)
      return module;
  throw Failure{Result::InvalidHandle, "the module is not of this context"};
}

Function &findFunction(Device &device, const void *handle) {
  for (Module &module : device.modules)
    for (auto &[name, function] : module.functions)
      if (&function == handle)
        return function;
  throw Failure{Result::InvalidHandle, "the function is not of this context"};
}

bool isHost(CUdeviceptr address) {
  return Address{address}.space() == Address::Host;
}

/// Where the bytes are kept, be they the host's or the device's.
std::byte *locate(Device &device, CUdeviceptr address, size_t bytes) {
  if (isHost(address))
    return std::bit_cast<std::byte *>(address);
  return device.heap.find({address}).at(Address{address}.offset(), bytes);
}

/// A bad range is the caller's mistake, and does not harm the context.
void requireRange(Device &device, CUdeviceptr address, size_t bytes) {
  try {
    require(locate(device, address, bytes) != nullptr, Result::InvalidValue,
            "the address is null");
  } catch (Failure &failure) {
    failure.result = Result::InvalidValue;
    throw;
  }
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage,bugprone-macro-parentheses)
#pragma GCC visibility push(default)
extern "C" {

// A definition that differs from libnek's declaration is then an error.
#define NEK_CUDA_CALL(name, symbol, parameters) CUresult symbol parameters;
#include "device/CudaDriver.def"

CUresult cuInit(unsigned flags) {
  return guarded([&] {
    require(flags == 0, Result::InvalidValue, "cuInit takes no flags");
    if (isInitialized)
      return;
    const char *list = std::getenv("NEK_SIM_DEVICES");
    std::istringstream names(list ? list : "sm_90");
    for (std::string name; std::getline(names, name, ',');)
      if (name.starts_with("sm_"))
        devices.emplace_back(std::stoi(name.substr(3)));
    require(!devices.empty(), Result::NoDevice);
    isInitialized = true;
  });
}

CUresult cuDriverGetVersion(int *version) {
  return guarded([&] { *version = driverVersion(); });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  *mode = static_cast<CUstreamCaptureMode>(
      std::exchange(threadMode, static_cast<CaptureMode>(*mode)));
  return nek::cuda::CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
  *text = describe(static_cast<Result>(error));
  return *text ? nek::cuda::CUDA_SUCCESS : nek::cuda::CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int *count) {
  return guarded([&] {
    findDevice(0);
    *count = static_cast<int>(devices.size());
  });
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return guarded([&] {
    findDevice(ordinal);
    *device = ordinal;
  });
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute,
                              CUdevice ordinal) {
  using namespace nek::cuda;
  return guarded([&] {
    const Device &device = findDevice(ordinal);
    const std::map<CUdevice_attribute, int> values = {
        // So few that a grid which is capped by them has to stride.
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 2},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
         device.architecture / 10},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
         device.architecture % 10},
        {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
         setting("NEK_SIM_PAGEABLE", 0)},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
         device.mostSharedBytes()}};
    require(values.contains(attribute), Result::InvalidValue,
            "the device attribute is not simulated");
    *value = values.at(attribute);
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice ordinal) {
  return guarded([&] {
    Device &device = findDevice(ordinal);
    ++device.users;
    *context = reinterpret_cast<CUcontext>(&device);
  });
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice ordinal) {
  return guarded([&] {
    Device &device = findDevice(ordinal);
    require(device.users > 0, Result::InvalidContext,
            "the context is released more often than retained");
    if (--device.users == 0)
      device.reset();
  });
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  return guarded([&] {
    require(context != nullptr, Result::InvalidValue, "the context is null");
    contextStack.push_back(reinterpret_cast<Device *>(context));
  });
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
  return guarded([&] {
    require(!contextStack.empty(), Result::InvalidContext,
            "no context is current");
    if (context)
      *context = reinterpret_cast<CUcontext>(contextStack.back());
    contextStack.pop_back();
  });
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  *context = contextStack.empty()
                 ? nullptr
                 : reinterpret_cast<CUcontext>(contextStack.back());
  return nek::cuda::CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  return inContext([](Device &device) { device.synchronize(); });
}

CUresult cuModuleLoadData(CUmodule *handle, const void *image) {
  return inContext([&](Device &device) {
    refuseUnsafeCall();
    require(driverVersion() / 1000 >= kToolkitVersion / 1000,
            Result::InvalidImage);
    device.modules.push_back(
        {std::make_shared<Library>(image, device.architecture, kHooks), {}});
    *handle = reinterpret_cast<CUmodule>(&device.modules.back());
  });
}

CUresult cuModuleUnload(CUmodule handle) {
  return inContext([&](Device &device) {
    refuseUnsafeCall();
    const Module *unloaded = &findModule(device, handle);
    device.modules.remove_if(
        [&](const Module &module) { return &module == unloaded; });
  });
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule handle,
                             const char *name) {
  return inContext([&](Device &device) {
    Module &module = findModule(device, handle);
    const Kernel *kernel = module.library->findKernel(name);
    require(kernel != nullptr, Result::NotFound);
    Function &found = module.functions[name];
    found.launch.name = name;
    found.launch.kernel = kernel;
    found.launch.library = module.library;
    found.launch.heap = &device.heap;
    *function = reinterpret_cast<CUfunction>(&found);
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute,
                            int value) {
  return inContext([&](Device &device) {
    require(attribute ==
                nek::cuda::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            Result::InvalidValue, "the function attribute is not simulated");
    require(value >= 0 && value <= device.mostSharedBytes(),
            Result::InvalidValue, "the device has less shared memory");
    findFunction(device, function).mostSharedBytes = value;
  });
}

CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t bytes) {
  return inContext([&](Device &device) {
    refuseUnsafeCall();
    *memory = device.heap.allocate(bytes);
  });
}

CUresult cuMemFree_v2(CUdeviceptr memory) {
  return inContext([&](Device &device) {
    refuseUnsafeCall();
    device.drain();
    if (memory)
      device.heap.free(memory);
  });
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute,
                               CUdeviceptr pointer) {
  constexpr unsigned kDeviceMemory = 2;
  if (attribute == nek::cuda::CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
    return inContext([&](Device &device) {
      require(device.heap.contains({pointer}), Result::InvalidValue);
      *static_cast<CUdeviceptr *>(value) = pointer;
    });
  return guarded([&] {
    require(attribute == nek::cuda::CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            Result::InvalidValue, "the pointer attribute is not simulated");
    require(isAllocated({pointer}), Result::InvalidValue);
    *static_cast<unsigned *>(value) = kDeviceMemory;
  });
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                       CUstream handle) {
  return inContext([&](Device &device) {
    Stream &stream = device.findStream(handle);
    if (bytes == 0)
      return;
    requireRange(device, to, bytes);
    requireRange(device, from, bytes);
    if (isHost(to) || isHost(from))
      device.refuseDuringCapture(&stream);
    // As with pinned memory, the host's side too is touched only later.
    device.enqueue(stream, [=, &device] {
      std::memcpy(locate(device, to, bytes), locate(device, from, bytes),
                  bytes);
    });
  });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes,
                         CUstream handle) {
  return inContext([&](Device &device) {
    Stream &stream = device.findStream(handle);
    if (bytes == 0)
      return;
    require(!isHost(to), Result::InvalidValue, "the address is the host's");
    requireRange(device, to, bytes);
    device.enqueue(stream, [=, &device] {
      std::memset(locate(device, to, bytes), value, bytes);
    });
  });
}

CUresult cuLaunchKernel(CUfunction handle, unsigned gridX, unsigned gridY,
                        unsigned gridZ, unsigned blockX, unsigned blockY,
                        unsigned blockZ, unsigned sharedBytes, CUstream stream,
                        void **parameters, void **extra) {
  return inContext([&](Device &device) {
    const Function &function = findFunction(device, handle);
    const Kernel &kernel = *function.launch.kernel;
    require(gridY == 1 && gridZ == 1 && blockY == 1 && blockZ == 1 && !extra,
            Result::InvalidValue, "only launches along x are simulated");
    require(gridX >= 1 && gridX <= INT32_MAX, Result::InvalidValue,
            "a grid has 1 to 2^31 - 1 blocks");
    require(blockX >= 1 && blockX <= 1024, Result::InvalidValue,
            "a block has 1 to 1024 threads");
    require((!kernel.mostThreads || blockX <= kernel.mostThreads) &&
                (!kernel.exactThreads || blockX == kernel.exactThreads),
            Result::InvalidValue,
            "the block breaks the kernel's launch bounds");
    require(sharedBytes <= function.mostSharedBytes, Result::InvalidValue,
            "the function has not opted in to so much shared memory");

    Launch launch = function.launch;
    launch.blocks = gridX;
    launch.threads = blockX;
    launch.sharedBytes = sharedBytes;
    for (int64_t index = 0; index < kernel.parameterCount; ++index) {
      const auto *value = static_cast<const std::byte *>(parameters[index]);
      launch.parameters.emplace_back(value,
                                     value + kernel.parameterBytes[index]);
    }
    device.enqueue(device.findStream(stream),
                   [launch = std::move(launch)]() mutable { run(launch); });
  });
}

CUresult cuStreamCreate(CUstream *handle, unsigned isNonBlocking) {
  return inContext([&](Device &device) {
    Stream &stream = device.streams.emplace_back();
    stream.isBlocking = !isNonBlocking;
    *handle = reinterpret_cast<CUstream>(&stream);
  });
}

CUresult cuStreamDestroy_v2(CUstream handle) {
  return inContext([&](Device &device) {
    Stream &destroyed = device.findStream(handle);
    device.synchronize(destroyed);
    device.streams.remove_if(
        [&](const Stream &stream) { return &stream == &destroyed; });
  });
}

CUresult cuStreamQuery(CUstream handle) {
  return inContext([&](Device &device) {
    Stream &stream = device.findStream(handle);
    device.refuseDuringCapture(&stream);
    require(stream.pending.empty(), Result::NotReady);
  });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return inContext([&](Device &device) {
    refuseUnsafeCall();
    device.synchronize(device.findStream(handle));
  });
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status) {
  return inContext([&](Device &device) {
    const Stream &stream = device.findStream(handle);
    require(!device.joinsCapture(stream), Result::CaptureImplicit);
    // None, active or invalidated.
    *status = static_cast<CUstreamCaptureStatus>(
        stream.capture ? 1 + stream.isCaptureInvalid : 0);
  });
}

CUresult cuStreamBeginCapture_v2(CUstream handle, int mode) {
  return inContext([&](Device &device) {
    Stream &stream = device.findStream(handle);
    require(&stream != &device.findStream(nullptr), Result::CaptureUnsupported,
            "the null stream cannot be captured");
    require(!stream.capture, Result::IllegalState, "a capture has begun");
    stream.capture.emplace();
    stream.isCaptureInvalid = false;
    stream.captureMode = static_cast<CaptureMode>(mode);
    stream.capturer = std::this_thread::get_id();
  });
}

CUresult cuStreamEndCapture(CUstream handle, Graph **graph) {
  return inContext([&](Device &device) {
    Stream &stream = device.findStream(handle);
    std::optional<Graph> captured = std::exchange(stream.capture, {});
    *graph = nullptr;
    require(captured.has_value(), Result::IllegalState, "no capture has begun");
    require(!stream.isCaptureInvalid, Result::CaptureInvalidated);
    *graph = new Graph(std::move(*captured));
  });
}

CUresult cuGraphInstantiateWithFlags(Graph **executable, const Graph *graph,
                                     unsigned long long flags) {
  return inContext([&](Device &) { *executable = new Graph(*graph); });
}

CUresult cuGraphLaunch(const Graph *executable, CUstream stream) {
  return inContext([&](Device &device) {
    for (const Work &work : *executable)
      device.enqueue(device.findStream(stream), work);
  });
}

CUresult cuGraphDestroy(Graph *graph) {
  return guarded([&] { delete graph; });
}

CUresult cuGraphExecDestroy(Graph *executable) {
  return cuGraphDestroy(executable);
}

} // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage,bugprone-macro-parentheses)
