// Scalar functions of whole vectors, from glibc's libmvec.
//
// LLVM's own mapping ignores the CPU's features, and lacks most of the
// functions and all 512-bit versions.

#include "backend/cpu/VectorMath.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace nekc {

/// Those of the language that libmvec has, since glibc 2.35.
static constexpr StringLiteral kFunctions[] = {
    "acos", "acosh", "asin", "asinh", "atan",  "atan2", "atanh", "cbrt",
    "cos",  "cosh",  "erf",  "exp",   "expm1", "log",   "log10", "log1p",
    "log2", "pow",   "sin",  "sinh",  "tan",   "tanh"};

namespace {

/// An instruction set, as the x86-64 vector function ABI names it.
struct VectorAbi {
  StringLiteral feature;
  char letter;
  unsigned bits;
};

} // namespace

static constexpr VectorAbi kVectorAbis[] = {{"avx512f", 'e', 512},
                                            {"avx2", 'd', 256}};

bool hasVectorMath(const Cpu &cpu) {
  return any_of(kVectorAbis,
                [&](const VectorAbi &abi) { return cpu.has(abi.feature); });
}

/// Null unless libmvec can stand in for `callee`, on whole parts of its lanes.
static Function *declareCounterpart(Function &callee, const Cpu &cpu) {
  auto *type = dyn_cast<FixedVectorType>(callee.getReturnType());
  auto [family, rest] = callee.getName().split('.');
  StringRef name = rest.split('.').first;
  if (!type || (family != "llvm" && family != "lanewise") ||
      !is_contained(kFunctions, name))
    return nullptr;
  Type *real = type->getElementType();
  const VectorAbi *abi = find_if(kVectorAbis, [&](const VectorAbi &candidate) {
    return cpu.has(candidate.feature) &&
           type->getPrimitiveSizeInBits() % candidate.bits == 0;
  });
  if (abi == std::end(kVectorAbis) ||
      !(real->isFloatTy() || real->isDoubleTy()))
    return nullptr;

  unsigned lanes = abi->bits / real->getScalarSizeInBits();
  Type *part = FixedVectorType::get(real, lanes);
  std::string symbol = formatv("_ZGV{0}N{1}{2}_{3}{4}", abi->letter, lanes,
                               std::string(callee.arg_size(), 'v'), name,
                               real->isFloatTy() ? "f" : "");
  auto *signature = FunctionType::get(
      part, SmallVector<Type *>(callee.arg_size(), part), /*isVarArg=*/false);
  auto *counterpart = cast<Function>(
      callee.getParent()->getOrInsertFunction(symbol, signature).getCallee());
  counterpart->setDoesNotAccessMemory();
  counterpart->setDoesNotThrow();
  counterpart->setWillReturn();
  return counterpart;
}

static void callInParts(CallInst &call, Function &counterpart) {
  auto lanesOf = [](Type *type) {
    return cast<FixedVectorType>(type)->getNumElements();
  };
  const unsigned lanes = lanesOf(counterpart.getReturnType());
  IRBuilder<> builder(&call);
  SmallVector<Value *> parts;
  for (unsigned first = 0; first < lanesOf(call.getType()); first += lanes) {
    SmallVector<Value *> operands;
    for (Value *operand : call.args())
      operands.push_back(builder.CreateShuffleVector(
          operand, createSequentialMask(first, lanes, /*NumUndefs=*/0)));
    parts.push_back(builder.CreateCall(&counterpart, operands));
  }
  call.replaceAllUsesWith(
      parts.size() == 1 ? parts.front() : concatenateVectors(builder, parts));
  call.eraseFromParent();
}

void useVectorMath(Module &module, const Cpu &cpu) {
  for (Function &callee : make_early_inc_range(module)) {
    Function *counterpart = declareCounterpart(callee, cpu);
    if (!counterpart)
      continue;
    for (User *user : make_early_inc_range(callee.users()))
      callInParts(*cast<CallInst>(user), *counterpart);
    callee.eraseFromParent();
  }
}

} // namespace nekc
