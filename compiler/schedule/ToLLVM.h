// The part of the conversion to the LLVM dialect that targets share.

#ifndef NEKC_SCHEDULE_TOLLVM_H
#define NEKC_SCHEDULE_TOLLVM_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

namespace nekc::schedule {

/// Converts all of a module in one walk, by `patterns` and upstream's own. A
/// pass for each dialect would take longer than the rest of the pipeline.
mlir::LogicalResult convertToLLVM(mlir::Operation *module,
                                  mlir::LLVMTypeConverter &converter,
                                  mlir::ConversionTarget &target,
                                  mlir::RewritePatternSet patterns);

} // namespace nekc::schedule

#endif // NEKC_SCHEDULE_TOLLVM_H
