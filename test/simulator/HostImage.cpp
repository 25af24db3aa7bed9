// A GPU back end whose image is host code, for the stand-in driver.

#include "HostImage.h"

#include "Protocol.h"
#include "backend/Machine.h"
#include "backend/cpu/Cpu.h"
#include "backend/cpu/Linker.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace nekc::simulator {
namespace {

struct Simulated {
  Intrinsic::ID intrinsic;
  Instruction instruction;
  int oldestArchitecture = 0;
};

constexpr Simulated kIntrinsics[] = {
    {Intrinsic::nvvm_read_ptx_sreg_tid_x, Instruction::ThreadIndex},
    {Intrinsic::nvvm_read_ptx_sreg_ctaid_x, Instruction::BlockIndex},
    {Intrinsic::nvvm_read_ptx_sreg_nctaid_x, Instruction::BlockCount},
    {Intrinsic::nvvm_rcp_approx_ftz_d, Instruction::Reciprocal},
    {Intrinsic::nvvm_barrier_cta_sync_aligned_all, Instruction::Barrier},
    {Intrinsic::nvvm_shfl_sync_idx_i32, Instruction::Shuffle},
    {Intrinsic::nvvm_shfl_sync_idx_i32p, Instruction::Shuffle},
    {Intrinsic::nvvm_shfl_sync_idx_f32, Instruction::Shuffle},
    {Intrinsic::nvvm_shfl_sync_idx_f32p, Instruction::Shuffle},
    {Intrinsic::nvvm_mma_m8n8k4_row_col_f64, Instruction::Mma8x8x4, 80},
    {Intrinsic::nvvm_mma_m16n8k8_row_col_f64, Instruction::Mma16x8x8, 90},
};

constexpr unsigned kSharedAddressSpace = 3;

/// Turns NVVM IR into IR for the host that follows Protocol.h.
class Rewriter {
public:
  explicit Rewriter(Module &module)
      : module(module), layout(module.getDataLayout()),
        builder(module.getContext()) {}

  Error run(const Gpu &gpu);

private:
  Error moveGlobals();
  void translateAccesses(Function &function);
  void translateAccess(Use &pointer, Type *type, Align alignment,
                       Access access);
  void flushSubnormals(AtomicRMWInst &addition);
  Error replaceIntrinsic(Function &intrinsic, const Gpu &gpu);
  void replaceCall(CallInst &call, Instruction instruction);
  void exportKernel(Function &kernel);

  GlobalVariable *define(const Twine &name, Constant *value);
  Value *callHook(size_t offset, ArrayRef<Value *> arguments);
  Constant *number(uint64_t value) { return builder.getInt64(value); }

  Module &module;
  const DataLayout &layout;
  IRBuilder<> builder;
  GlobalVariable *hooks = nullptr;
  int sites = 0;
};

} // namespace

GlobalVariable *Rewriter::define(const Twine &name, Constant *value) {
  return new GlobalVariable(module, value->getType(), /*isConstant=*/false,
                            name.isTriviallyEmpty()
                                ? GlobalValue::PrivateLinkage
                                : GlobalValue::ExternalLinkage,
                            value, name);
}

Value *Rewriter::callHook(size_t offset, ArrayRef<Value *> arguments) {
  Type *pointer = builder.getPtrTy();
  SmallVector<Type *> types;
  for (Value *argument : arguments)
    types.push_back(argument->getType());
  Value *hook =
      builder.CreateLoad(pointer, builder.CreatePtrAdd(hooks, number(offset)));
  return builder.CreateCall(FunctionType::get(pointer, types, false), hook,
                            arguments);
}

Error Rewriter::moveGlobals() {
  SmallVector<Constant *> tables;
  for (GlobalVariable &global : module.globals()) {
    const bool isShared = global.getAddressSpace() == kSharedAddressSpace;
    if (isShared ? !global.isDeclaration()
                 : global.isDeclaration() || !global.isConstant())
      return createStringError(
          "`" + global.getName() +
          "` is neither dynamic shared memory nor a table");
    const uint64_t address = isShared
                                 ? Address::of(Address::Shared, 0)
                                 : Address::of(Address::Table, tables.size());
    global.replaceAllUsesWith(
        ConstantExpr::getIntToPtr(number(address), global.getType()));
    if (!isShared)
      tables.push_back(ConstantStruct::getAnon(
          {&global, number(layout.getTypeAllocSize(global.getValueType())),
           number(global.getAlign()
                      .value_or(layout.getABITypeAlign(global.getValueType()))
                      .value())}));
  }
  define(kTablesSymbol, ConstantStruct::getAnon(module.getContext(), tables));
  define(kTableCountSymbol, number(tables.size()));
  return Error::success();
}

static bool isThreadLocal(const Value *pointer) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  return any_of(objects, [](const Value *object) {
    const auto *argument = dyn_cast<Argument>(object);
    return isa<AllocaInst>(object) || (argument && argument->hasByValAttr());
  });
}

void Rewriter::translateAccess(Use &pointer, Type *type, Align alignment,
                               Access access) {
  if (isThreadLocal(pointer))
    return;
  builder.SetInsertPoint(cast<llvm::Instruction>(pointer.getUser()));
  pointer = callHook(offsetof(Hooks, translate),
                     {pointer, builder.getInt32(static_cast<int>(access)),
                      builder.getInt32(layout.getTypeStoreSize(type)),
                      builder.getInt32(alignment.value())});
}

/// The atomic addition of f32 flushes its operands and its result. Threads take
/// turns only at barriers, so the host needs no atomic.
void Rewriter::flushSubnormals(AtomicRMWInst &addition) {
  builder.SetInsertPoint(&addition);
  auto flush = [&](Value *value) {
    return builder.CreateSelect(builder.createIsFPClass(value, fcSubnormal),
                                Constant::getNullValue(value->getType()),
                                value);
  };
  Value *address = addition.getPointerOperand();
  Value *old = builder.CreateLoad(addition.getType(), address);
  builder.CreateStore(
      flush(builder.CreateFAdd(flush(old), flush(addition.getValOperand()))),
      address);
  addition.replaceAllUsesWith(old);
  addition.eraseFromParent();
}

void Rewriter::translateAccesses(Function &function) {
  for (llvm::Instruction &op : instructions(function)) {
    if (auto *load = dyn_cast<LoadInst>(&op))
      translateAccess(op.getOperandUse(LoadInst::getPointerOperandIndex()),
                      load->getType(), load->getAlign(), Access::Read);
    else if (auto *store = dyn_cast<StoreInst>(&op))
      translateAccess(op.getOperandUse(StoreInst::getPointerOperandIndex()),
                      store->getValueOperand()->getType(), store->getAlign(),
                      Access::Write);
    else if (auto *atomic = dyn_cast<AtomicRMWInst>(&op))
      translateAccess(op.getOperandUse(AtomicRMWInst::getPointerOperandIndex()),
                      atomic->getType(), atomic->getAlign(), Access::Atomic);
  }
  for (llvm::Instruction &op : make_early_inc_range(instructions(function)))
    if (auto *atomic = dyn_cast<AtomicRMWInst>(&op);
        atomic && atomic->getOperation() == AtomicRMWInst::FAdd &&
        atomic->getType()->isFloatTy())
      flushSubnormals(*atomic);
}

void Rewriter::replaceCall(CallInst &call, Instruction instruction) {
  Type *word = builder.getInt64Ty();
  builder.SetInsertPointPastAllocas(call.getFunction());
  Value *words = builder.CreateAlloca(word, number(call.arg_size() + 1));
  auto wordAt = [&](size_t index) {
    return builder.CreateConstGEP1_64(word, words, index);
  };

  builder.SetInsertPoint(&call);
  for (auto [index, operand] : enumerate(call.args()))
    builder.CreateStore(operand, wordAt(index));
  callHook(offsetof(Hooks, execute),
           {builder.getInt32(static_cast<int>(instruction)),
            builder.getInt32(sites++), words});

  if (auto *type = dyn_cast<StructType>(call.getType())) {
    Value *results = PoisonValue::get(type);
    for (auto [index, member] : enumerate(type->elements()))
      results = builder.CreateInsertValue(
          results, builder.CreateLoad(member, wordAt(index)), index);
    call.replaceAllUsesWith(results);
  } else if (!call.use_empty()) {
    call.replaceAllUsesWith(builder.CreateLoad(call.getType(), words));
  }
  call.eraseFromParent();
}

Error Rewriter::replaceIntrinsic(Function &intrinsic, const Gpu &gpu) {
  const Simulated *found = find_if(kIntrinsics, [&](const Simulated &entry) {
    return entry.intrinsic == intrinsic.getIntrinsicID();
  });
  if (found == std::end(kIntrinsics))
    return createStringError("the simulator does not know " +
                             intrinsic.getName());
  if (gpu.number < found->oldestArchitecture)
    return createStringError(gpu.name() + " has no " + intrinsic.getName());
  for (User *call : make_early_inc_range(intrinsic.users()))
    replaceCall(*cast<CallInst>(call), found->instruction);
  return Error::success();
}

/// The threads in x of a launch bound, such as "128,1,1".
static int64_t launchBound(const Function &kernel, StringRef attribute) {
  int64_t threads = 0;
  StringRef text = kernel.getFnAttribute(attribute).getValueAsString();
  text.split(',').first.getAsInteger(10, threads);
  return threads;
}

void Rewriter::exportKernel(Function &kernel) {
  const std::string name = kernel.getName().str();
  kernel.setName(name + ".body");
  kernel.setLinkage(GlobalValue::InternalLinkage);
  kernel.setCallingConv(CallingConv::C);

  Type *pointer = builder.getPtrTy();
  Function *entry =
      Function::Create(FunctionType::get(builder.getVoidTy(), pointer, false),
                       GlobalValue::InternalLinkage, name + ".entry", module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", entry));
  SmallVector<Value *> arguments;
  SmallVector<uint64_t> sizes;
  for (Argument &parameter : kernel.args()) {
    Value *value = builder.CreateLoad(
        pointer, builder.CreateConstGEP1_64(pointer, entry->getArg(0),
                                            parameter.getArgNo()));
    Type *type = parameter.getParamByValType();
    if (!type) {
      type = parameter.getType();
      value = builder.CreateLoad(type, value);
    }
    arguments.push_back(value);
    sizes.push_back(layout.getTypeAllocSize(type));
  }
  builder.CreateCall(&kernel, arguments)->setAttributes(kernel.getAttributes());
  builder.CreateRetVoid();

  define(name,
         ConstantStruct::getAnon(
             {entry, number(launchBound(kernel, "nvvm.maxntid")),
              number(launchBound(kernel, "nvvm.reqntid")), number(sizes.size()),
              define("", ConstantDataArray::get(module.getContext(), sizes))}));
}

Error Rewriter::run(const Gpu &gpu) {
  if (Error error = moveGlobals())
    return error;
  hooks = define(kHooksSymbol,
                 Constant::getNullValue(ArrayType::get(
                     builder.getPtrTy(), sizeof(Hooks) / sizeof(void *))));
  for (Function &function : module)
    translateAccesses(function);

  for (Function *function : to_vector(make_pointer_range(module))) {
    StringRef name = function->getName();
    if (name.starts_with("llvm.nvvm.")) {
      if (Error error = replaceIntrinsic(*function, gpu))
        return error;
    } else if (name.consume_front("__nv_")) {
      // libdevice names its functions after those of libm.
      function->setName(name.str());
    } else if (function->getCallingConv() == CallingConv::PTX_Kernel) {
      exportKernel(*function);
    }
  }
  // A thread that faults is unwound.
  for (Function &function : module)
    if (!function.isDeclaration())
      function.setUWTableKind(UWTableKind::Default);
  return Error::success();
}

static Expected<std::string> buildLibrary(const GpuModule &code) {
  Expected<Cpu> cpu = findCpu(baselineCpuName());
  if (!cpu)
    return cpu.takeError();
  std::unique_ptr<TargetMachine> machine = createTargetMachine(*cpu);
  machine->setOptLevel(CodeGenOptLevel::None);
  Module &module = *code.module;
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());

  if (Error error = Rewriter(module).run(code.gpu))
    return error;
  if (verifyModule(module, &errs()))
    return createStringError("the host code of the kernels is invalid");
  return linkSharedLibrary(
      emitCode(module, *machine, CodeGenFileType::ObjectFile), *cpu);
}

Expected<GpuImage> buildHostImage(ArrayRef<GpuModule> modules,
                                  const std::optional<std::string> &,
                                  ThreadPoolInterface &) {
  GpuImage image;
  image.cudaVersion = kToolkitVersion;
  for (const GpuModule &code : modules) {
    Expected<std::string> library = buildLibrary(code);
    if (!library)
      return library.takeError();
    ImageHeader header;
    header.architecture = code.gpu.number;
    header.libraryBytes = std::ssize(*library);
    header.isLast = &code == &modules.back();
    image.bytes.append(reinterpret_cast<const char *>(&header), sizeof header);
    image.bytes += *library;
  }
  return image;
}

} // namespace nekc::simulator
