// What LLVM's register allocator made of each function.

#include "backend/cpu/RegisterUse.h"

#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/LLVMContext.h"

using namespace llvm;

namespace nekc {

static int countVectorRegisters(const MachineFunction &function) {
  const MachineRegisterInfo &used = function.getRegInfo();
  const TargetRegisterInfo &target = *used.getTargetRegisterInfo();
  // xmm0 to xmm31, which count as used when their ymm or zmm is; or q0 to q31.
  for (const TargetRegisterClass *registers : target.regclasses())
    if (is_contained<StringRef>({"VR128X", "FPR128"},
                                StringRef(target.getRegClassName(registers))))
      return static_cast<int>(count_if(*registers, [&](MCPhysReg reg) {
        return used.isPhysRegUsed(reg, /*SkipRegMaskTest=*/true);
      }));
  return 0;
}

static int64_t numberIn(const DiagnosticInfoMIROptimization &remark,
                        StringRef key) {
  int64_t number = 0;
  for (const auto &argument : remark.getArgs())
    if (argument.Key == key)
      StringRef(argument.Val).getAsInteger(10, number);
  return number;
}

namespace {

class RemarkReader : public DiagnosticHandler {
public:
  explicit RemarkReader(StringMap<RegisterUse> &byFunction)
      : byFunction(byFunction) {}

  bool isAnyRemarkEnabled() const override { return true; }
  bool isMissedOptRemarkEnabled(StringRef pass) const override {
    return pass == "regalloc";
  }

  bool handleDiagnostics(const DiagnosticInfo &info) override {
    if (const auto *remark = dyn_cast<DiagnosticInfoMIROptimization>(&info))
      read(*remark);
    return info.getSeverity() == DS_Remark;
  }

private:
  void read(const DiagnosticInfoMIROptimization &remark) {
    RegisterUse &use = byFunction[remark.getFunction().getName()];
    if (remark.getRemarkName() == "SpillReloadCopies") {
      use.spills =
          numberIn(remark, "NumSpills") + numberIn(remark, "NumFoldedSpills");
      use.reloads =
          numberIn(remark, "NumReloads") + numberIn(remark, "NumFoldedReloads");
    } else if (remark.getRemarkName() == "StackSize") {
      use.stackBytes = numberIn(remark, "NumStackBytes");
      use.vectorRegisters =
          countVectorRegisters(*remark.getBlock()->getParent());
    }
  }

  StringMap<RegisterUse> &byFunction;
};

} // namespace

void recordRegisterUse(LLVMContext &context,
                       StringMap<RegisterUse> &byFunction) {
  context.setDiagnosticHandler(std::make_unique<RemarkReader>(byFunction));
}

} // namespace nekc
