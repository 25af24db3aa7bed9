// The simulator computes what a GPU would, and catches what a GPU may hide.

#include "Failure.h"
#include "HostImage.h"
#include "device/CudaDriver.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/ThreadPool.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

using namespace nek::cuda;
using nekc::simulator::Result;

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses)
extern "C" {
#define NEK_CUDA_CALL(name, symbol, parameters) CUresult symbol parameters;
#include "device/CudaDriver.def"
CUresult cuStreamCreate(CUstream *stream, unsigned isNonBlocking);
CUresult cuStreamQuery(CUstream stream);
CUresult cuCtxSynchronize();
CUresult cuStreamBeginCapture_v2(CUstream stream, int mode);
CUresult cuStreamEndCapture(CUstream stream, void **graph);
CUresult cuGraphInstantiateWithFlags(void **executable, void *graph,
                                     unsigned long long flags);
CUresult cuGraphLaunch(void *executable, CUstream stream);
CUresult cuGraphDestroy(void *graph);
CUresult cuGraphExecDestroy(void *executable);
}
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)

namespace {

using Values = std::vector<double>;

constexpr Result kSuccess = Result::Success;
Result resultOf(CUresult result) { return static_cast<Result>(result); }

/// A kernel's body follows this. %mine and %slot are the thread's entries of
/// the argument and of shared memory.
constexpr char kPrologue[] = R"(
  @shared = external addrspace(3) global [0 x double], align 16
  @table = private addrspace(1) constant [2 x double] [double 3.0, double 5.0]
  declare double @__nv_cbrt(double)
  define ptx_kernel void @kernel(ptr addrspace(1) %data) "nvvm.maxntid"="128,1,1" {
    %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    %b = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
    %real = sitofp i32 %t to double
    %mine = getelementptr double, ptr addrspace(1) %data, i32 %t
    %slot = getelementptr double, ptr addrspace(3) @shared, i32 %t
)";
const std::string kBarrier =
    "\ncall void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)\n";
const std::string kIncrement =
    "atomicrmw fadd ptr addrspace(1) %data, double 1.0 monotonic";

llvm::Expected<nekc::GpuImage> compile(const std::string &body,
                                       int architecture) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(
      kPrologue + body + "\nret void }", error, context);
  if (!module)
    return llvm::createStringError(error.getMessage());
  llvm::DefaultThreadPool threads;
  return nekc::simulator::buildHostImage({{{architecture}, module.get()}}, {},
                                         threads);
}

class Simulator : public testing::Test {
protected:
  void SetUp() override {
    CUcontext context = nullptr;
    ASSERT_EQ(cuInit(0), CUDA_SUCCESS);
    ASSERT_EQ(cuDevicePrimaryCtxRetain(&context, 0), CUDA_SUCCESS);
    ASSERT_EQ(cuCtxPushCurrent_v2(context), CUDA_SUCCESS);
  }

  void TearDown() override {
    cuCtxPopCurrent_v2(nullptr);
    cuDevicePrimaryCtxRelease_v2(0);
    unsetenv("NEK_SIM_ORDER");
    unsetenv("NEK_SIM_MEMORY");
  }

  Result load(const std::string &body, int architecture = 90) {
    llvm::Expected<nekc::GpuImage> image = compile(body, architecture);
    if (!image)
      throw std::logic_error(toString(image.takeError()));
    CUmodule module = nullptr;
    if (CUresult failure = cuModuleLoadData(&module, image->bytes.data()))
      return resultOf(failure);
    return resultOf(cuModuleGetFunction(&kernel, module, "kernel"));
  }

  void upload(const Values &values) {
    size = values.size();
    ASSERT_EQ(cuMemAlloc_v2(&data, 8 * size), CUDA_SUCCESS);
    cuMemcpyAsync(data, address(values), 8 * size, nullptr);
    ASSERT_EQ(cuCtxSynchronize(), CUDA_SUCCESS);
  }

  Values download() {
    Values values(size);
    cuMemcpyAsync(address(values), data, 8 * size, nullptr);
    EXPECT_EQ(cuStreamSynchronize(nullptr), CUDA_SUCCESS);
    return values;
  }

  Result launch(unsigned blocks, unsigned threads, unsigned sharedBytes = 512,
                CUstream stream = nullptr) {
    void *parameters[] = {&data};
    return resultOf(cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1,
                                   sharedBytes, stream, parameters, nullptr));
  }

  /// Returns the values that the kernel leaves.
  Values run(const std::string &body, const Values &values, unsigned threads,
             unsigned blocks = 1) {
    EXPECT_EQ(load(body), kSuccess);
    upload(values);
    EXPECT_EQ(launch(blocks, threads), kSuccess);
    return download();
  }

  /// The kernel gets 64 values, and as many of shared memory.
  void expectFault(const std::string &body, unsigned blocks, unsigned threads,
                   const std::string &reason) {
    for (const char *order : {"forward", "reverse"}) {
      setenv("NEK_SIM_ORDER", order, 1);
      ASSERT_EQ(load(body), kSuccess);
      upload(Values(64));
      testing::internal::CaptureStderr();
      EXPECT_EQ(launch(blocks, threads), kSuccess);
      EXPECT_NE(cuCtxSynchronize(), CUDA_SUCCESS);
      EXPECT_PRED_FORMAT2(testing::IsSubstring, reason,
                          testing::internal::GetCapturedStderr());
      EXPECT_NE(launch(1, 1), kSuccess) << "a fault is sticky";
      TearDown();
      SetUp();
    }
  }

  static CUdeviceptr address(const Values &values) {
    return reinterpret_cast<CUdeviceptr>(values.data());
  }

  CUfunction kernel = nullptr;
  CUdeviceptr data = 0;
  size_t size = 0;
};

/// Each of 64 threads reads the slot of its mirror image.
std::string mirror(const std::string &between) {
  return "store double %real, ptr addrspace(3) %slot" + between + R"(
    %other = sub i32 63, %t
    %from = getelementptr double, ptr addrspace(3) @shared, i32 %other
    %value = load double, ptr addrspace(3) %from
    store double %value, ptr addrspace(1) %mine)";
}

TEST_F(Simulator, ThreadsMeetAtABarrier) {
  Values expected(64);
  std::iota(expected.rbegin(), expected.rend(), 0);
  for (const char *order : {"forward", "reverse"}) {
    setenv("NEK_SIM_ORDER", order, 1);
    EXPECT_EQ(run(mirror(kBarrier), Values(64), 64), expected);
  }
}

TEST_F(Simulator, TheOrderReversesThreadsAndBlocks) {
  const std::string ticket = R"(
    %first = mul i32 %b, 40
    %place = getelementptr double, ptr addrspace(1) %mine, i32 %first
    %counter = getelementptr double, ptr addrspace(1) %data, i32 80
    %turn = atomicrmw fadd ptr addrspace(1) %counter, double 1.0 monotonic
    store double %turn, ptr addrspace(1) %place)";
  Values expected(81);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(run(ticket, Values(81), 40, 2), expected);
  setenv("NEK_SIM_ORDER", "reverse", 1);
  std::reverse(expected.begin(), expected.end() - 1);
  EXPECT_EQ(run(ticket, Values(81), 40, 2), expected);
}

TEST_F(Simulator, FindsRaces) {
  expectFault(mirror(""), 1, 64, "shared memory: offset");
  // Without a second barrier, a slot can be overwritten before it is read.
  expectFault(mirror(kBarrier) + "\nstore double 0.0, ptr addrspace(3) %slot",
              1, 64, "is in a race with");
  expectFault("store double 0.0, ptr addrspace(1) %mine" + kBarrier, 2, 1,
              "a write by another block");
  expectFault("load double, ptr addrspace(1) %data\n" + kIncrement, 1, 2,
              "is in a race with");
}

TEST_F(Simulator, FindsBadAddresses) {
  const char *outside = "8 bytes at offset 512 are outside a region of 512";
  expectFault("load double, ptr addrspace(1) %mine", 1, 65, outside);
  expectFault("store double 0.0, ptr addrspace(3) %slot", 1, 65, outside);
  expectFault(R"(%entry = getelementptr double, ptr addrspace(1) @table, i32 %t
                 load double, ptr addrspace(1) %entry)",
              1, 3, "a table: 8 bytes at offset 16");
  expectFault("load <2 x double>, ptr addrspace(1) %mine, align 16", 1, 2,
              "misaligned");

  Values onHost(1);
  ASSERT_EQ(load(kIncrement), kSuccess);
  data = address(onHost);
  ASSERT_EQ(launch(1, 1), kSuccess);
  EXPECT_EQ(resultOf(cuCtxSynchronize()), Result::IllegalAddress);
}

TEST_F(Simulator, TheHostCannotReadDeviceMemory) {
  upload({1});
  EXPECT_DEATH(std::ignore = +*std::bit_cast<volatile double *>(data), "");
}

TEST_F(Simulator, FindsDivergence) {
  auto below = [](int limit, const std::string &body) {
    return "%if = icmp ult i32 %t, " + std::to_string(limit) +
           "\nbr i1 %if, label %then, label %end\nthen:\n" + body +
           "\nbr label %end\nend:";
  };
  const std::string shuffle =
      "call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %t, i32 0, i32 31)";
  expectFault(below(32, kBarrier), 1, 64, "its block diverges");
  expectFault(below(32, kBarrier) + kBarrier, 1, 64, "its block diverges");
  expectFault(below(5, shuffle), 1, 32, "its warp diverges");
  expectFault(shuffle, 1, 40, "a partial warp");
}

TEST_F(Simulator, MemoryStartsAsNaN) {
  EXPECT_TRUE(std::isnan(run(R"(%value = load double, ptr addrspace(3) %slot
                                store double %value, ptr addrspace(1) %mine)",
                             {0}, 1)[0]));
  ASSERT_EQ(cuMemAlloc_v2(&data, 8), CUDA_SUCCESS);
  EXPECT_TRUE(std::isnan(download()[0]));
}

TEST_F(Simulator, ShufflesWithinSegments) {
  // CUDA's __shfl_sync(~0, t, 6, 4) has the clamp (32 - 4) << 8 | 31.
  const Values values = run(R"(
    %got = call {i32, i1} @llvm.nvvm.shfl.sync.idx.i32p(i32 -1, i32 %t, i32 6, i32 7199)
    %lane = extractvalue {i32, i1} %got, 0
    %value = sitofp i32 %lane to double
    store double %value, ptr addrspace(1) %mine)",
                            Values(64), 64);
  for (int thread = 0; thread < 64; ++thread)
    EXPECT_EQ(values[thread], thread - thread % 4 + 2);
}

TEST_F(Simulator, HasTablesAndLibdevice) {
  EXPECT_EQ(
      run(R"(%entry = getelementptr double, ptr addrspace(1) @table, i32 %t
                   %value = load double, ptr addrspace(1) %entry
                   %root = call double @__nv_cbrt(double %value)
                   store double %root, ptr addrspace(1) %mine)",
          Values(2), 2),
      (Values{std::cbrt(3.0), std::cbrt(5.0)}));
}

TEST_F(Simulator, TheReciprocalHasTwentyBits) {
  EXPECT_EQ(run(R"(%value = load double, ptr addrspace(1) %mine
                   %inverse = call double @llvm.nvvm.rcp.approx.ftz.d(double %value)
                   store double %inverse, ptr addrspace(1) %mine)",
                {3, 1 + 0x1p-21, -1e-310, 1e308}, 4),
            (Values{0x1.55555p-2, 1, -INFINITY, 0}));
}

/// Where lane 4 g + t keeps each value of a column-major matrix, in the terms
/// of the tables in NVIDIA's CUTLASS. B is stored as its transpose.
struct Fragment {
  int strideOfT;
  std::vector<int> offsets;

  int index(int lane, size_t value) const {
    return lane % 4 * strideOfT + lane / 4 + offsets[value];
  }
};

struct Shape {
  int m, k;
  Fragment a, b, c;
};

TEST_F(Simulator, MultipliesMatrices) {
  for (const Shape &shape :
       {Shape{8, 4, {8, {0}}, {8, {0}}, {16, {0, 8}}},
        Shape{
            16, 8, {16, {0, 8, 64, 72}}, {8, {0, 32}}, {32, {0, 16, 8, 24}}}}) {
    // Value v of lane l is at 32 v + l, and matrix entries are all different.
    auto entry = [](int matrix, int index) { return index * index + matrix; };
    Values values;
    std::string body, operands;
    for (auto [matrix, fragment] :
         llvm::enumerate(std::array{shape.a, shape.b, shape.c})) {
      for (size_t own = 0; own < fragment.offsets.size(); ++own) {
        const size_t v = values.size() / 32;
        body += llvm::formatv(
            "%p{0} = getelementptr double, ptr addrspace(1) %mine, i32 {1}\n"
            "%v{0} = load double, ptr addrspace(1) %p{0}\n",
            v, 32 * v);
        operands += llvm::formatv("{0}double %v{1}", v ? ", " : "", v);
        for (int lane = 0; lane < 32; ++lane)
          values.push_back(entry(matrix, fragment.index(lane, own)));
      }
    }
    const size_t results = shape.c.offsets.size();
    const char *type =
        results == 2 ? "{double, double}" : "{double, double, double, double}";
    body += llvm::formatv(
        "%d = call {0} @llvm.nvvm.mma.m{1}n8k{2}.row.col.f64({3})\n", type,
        shape.m, shape.k, operands);
    for (size_t v = 0; v < results; ++v)
      body += llvm::formatv("%d{0} = extractvalue {1} %d, {0}\n"
                            "store double %d{0}, ptr addrspace(1) %p{0}\n",
                            v, type);

    values = run(body, values, 32);
    for (size_t at = 0; at < 32 * results; ++at) {
      const int index = shape.c.index(at % 32, at / 32);
      double expected = entry(2, index);
      for (int inner = 0; inner < shape.k; ++inner)
        expected += entry(0, index % shape.m + shape.m * inner) *
                    entry(1, index / shape.m + 8 * inner);
      EXPECT_EQ(values[at], expected) << "m = " << shape.m << ", at " << at;
    }
    EXPECT_EQ(llvm::errorToBool(compile(body, 80).takeError()), shape.m == 16);
  }
}

TEST_F(Simulator, ChecksLaunches) {
  EXPECT_EQ(load("", 100), Result::NoBinaryForGpu);
  ASSERT_EQ(load("", 80), kSuccess);
  EXPECT_EQ(launch(1, 128, 48 << 10), kSuccess);
  EXPECT_EQ(launch(0, 128), Result::InvalidValue);
  EXPECT_EQ(launch(1, 129), Result::InvalidValue);
  EXPECT_EQ(launch(1, 128, (48 << 10) + 1), Result::InvalidValue);

  const auto limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  EXPECT_NE(cuFuncSetAttribute(kernel, limit, 228 << 10), CUDA_SUCCESS);
  EXPECT_EQ(cuFuncSetAttribute(kernel, limit, 227 << 10), CUDA_SUCCESS);
  EXPECT_EQ(launch(1, 128, 227 << 10), kSuccess);

  CUcontext context = nullptr;
  cuCtxPopCurrent_v2(&context);
  EXPECT_EQ(launch(1, 128), Result::InvalidContext);
  cuCtxPushCurrent_v2(context);
}

TEST_F(Simulator, LimitsMemory) {
  setenv("NEK_SIM_MEMORY", "100", 1);
  CUdeviceptr other = 0;
  ASSERT_EQ(cuMemAlloc_v2(&data, 60), CUDA_SUCCESS);
  EXPECT_EQ(cuMemAlloc_v2(&other, 60), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(cuMemFree_v2(data), CUDA_SUCCESS);
  EXPECT_EQ(cuMemAlloc_v2(&other, 60), CUDA_SUCCESS);
  EXPECT_EQ(cuMemFree_v2(data), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Simulator, AStreamWaitsForSynchronisation) {
  CUstream stream = nullptr;
  ASSERT_EQ(load(kIncrement), kSuccess);
  upload({0});
  cuStreamCreate(&stream, /*isNonBlocking=*/1);
  launch(2, 3, 0, stream);
  EXPECT_EQ(download(), Values{0});
  EXPECT_EQ(resultOf(cuStreamQuery(stream)), Result::NotReady);
  cuStreamSynchronize(stream);
  EXPECT_EQ(download(), Values{6});

  cuStreamCreate(&stream, /*isNonBlocking=*/0);
  launch(1, 1, 0, stream);
  EXPECT_EQ(download(), Values{7});
}

TEST_F(Simulator, ReplaysAGraph) {
  CUstream stream = nullptr;
  void *graph = nullptr, *executable = nullptr;
  ASSERT_EQ(load(kIncrement), kSuccess);
  upload({0});
  cuStreamCreate(&stream, 0);
  cuStreamBeginCapture_v2(stream, 0);
  launch(1, 5, 0, stream);
  ASSERT_EQ(cuStreamEndCapture(stream, &graph), CUDA_SUCCESS);
  EXPECT_EQ(download(), Values{0});
  cuGraphInstantiateWithFlags(&executable, graph, 0);
  cuGraphDestroy(graph);
  cuGraphLaunch(executable, stream);
  cuGraphLaunch(executable, stream);
  EXPECT_EQ(download(), Values{10});
  cuGraphExecDestroy(executable);

  for (const std::function<CUresult()> &forbidden :
       std::vector<std::function<CUresult()>>{
           [&] { return cuMemAlloc_v2(&data, 8); },
           [&] { return cuMemFree_v2(data); },
           [&] { return cuStreamSynchronize(stream); }, cuCtxSynchronize}) {
    cuStreamBeginCapture_v2(stream, 0);
    EXPECT_EQ(resultOf(forbidden()), Result::CaptureUnsupported);
    EXPECT_EQ(resultOf(cuStreamEndCapture(stream, &graph)),
              Result::CaptureInvalidated);
  }
}

} // namespace
