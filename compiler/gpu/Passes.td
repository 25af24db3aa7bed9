// The passes that schedule sweeps on a GPU.

include "mlir/Pass/PassBase.td"

defvar DeviceOptions = [
  Option<"single", "single", "bool", "false",
         "Apply kernels compute in f32, and set-up kernels round to it">,
  Option<"plain", "plain", "bool", "false",
         "With a thread per element, one loop nest per operation">,
  Option<"sharedBytes", "shared-bytes", "int", "49152",
         "The most shared memory that a thread block can have">,
  Option<"tensorCores", "tensor-cores", "bool", "false",
         "Whether there are FP64 tensor cores">
];

def ChooseSchedule : Pass<"nir-choose-gpu-schedule", "::mlir::ModuleOp"> {
  let summary = "Choose how each kernel's elements map to threads";
  let description = [{
    Sets `nir.gpu_schedule` and `nir.gpu_elements`, the elements per thread block,
    on each kernel that lacks them.

    | Schedule | Work of a thread |
    |---|---|
    | `element` | one element |
    | `line` | one line of each sweep; shared memory turns the lines |
    | `dense` | its part of a warp's products of 16 elements with dense tables |

    Of those that fit in registers, the one with the fewest estimated cycles wins.
    The layout of stored data follows the apply kernel's schedule.
  }];
  let options = !listconcat(DeviceOptions, [
    Option<"schedule", "schedule", "std::string", "\"auto\"",
           "`auto`, or the schedule of all apply kernels">,
    Option<"elements", "elements", "int", "0",
           "The elements per thread block of all apply kernels; 0 chooses">
  ]);
}

def LowerToGpu : Pass<"nir-lower-to-gpu", "::mlir::ModuleOp"> {
  let summary = "Turn kernels into functions of a `gpu.module`";
  let description = [{
    A thread block copies a batch of elements from the arguments to shared memory,
    runs the kernel's schedule, and copies the results back or scatters them. What
    does not fit in shared memory goes to the caller's scratch. The module also
    gets the runtime's kernels, which finish a scatter and watch bound fields.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect"
  ];
  let options = DeviceOptions;
}

def ConvertToNVVM : Pass<"nir-convert-to-nvvm", "::mlir::ModuleOp"> {
  let summary = "Convert a `gpu.module` to a flat module of LLVM functions";
  let description = [{
    Reciprocals in f64 become an approximation and one cubic step. Square roots are
    correctly rounded. Before sm_90, a product on tensor cores becomes four smaller ones.
  }];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::NVVM::NVVMDialect"
  ];
  let options = [
    Option<"architecture", "architecture", "int", "80", "90 for sm_90">
  ];
}
