// A builder for code that holds one element in each SIMD lane.

#ifndef NEKC_CPU_SIMDBUILDER_H
#define NEKC_CPU_SIMDBUILDER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/SymbolTable.h"

namespace nekc::cpu {

inline constexpr int64_t kCacheLineBytes = 64;

/// Constant arrays in a module, each one once.
class ConstantPool {
public:
  explicit ConstantPool(mlir::Operation *module) : symbols(module) {}

  mlir::StringAttr symbolFor(mlir::DenseElementsAttr values);

private:
  mlir::SymbolTable symbols;
  llvm::DenseMap<mlir::Attribute, mlir::StringAttr> known;
};

/// Integers are i64, numbers are vectors of f64, and addresses are pointers.
class SimdBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using Value = mlir::Value;
  using Body = llvm::function_ref<void(Value)>;

  SimdBuilder(mlir::func::FuncOp function, int width, ConstantPool &pool);

  int width() const { return static_cast<int>(vectorType.getNumElements()); }
  int64_t vectorBytes() const { return width() * int64_t{sizeof(double)}; }
  mlir::VectorType getVectorType() const { return vectorType; }

  Value integer(int64_t value);
  Value plus(Value a, Value b);
  Value plus(Value a, int64_t b) { return plus(a, integer(b)); }
  Value times(Value a, int64_t b);
  Value quotient(Value a, int64_t b);
  Value remainder(Value a, int64_t b);
  Value isLess(Value a, Value b);
  Value isNonNull(Value pointer);
  Value both(Value a, Value b);
  Value negation(Value condition);
  Value select(Value condition, Value a, Value b);

  // Arithmetic that knows zeros and ones, and may fuse into multiply-adds.
  Value number(double value);
  bool isZero(Value value) { return value == number(0); }
  Value add(Value a, Value b);
  Value subtract(Value a, Value b);
  Value multiply(Value a, Value b);
  Value broadcast(Value scalar);

  /// `pointer + count * sizeof(type)`
  Value advance(Value pointer, mlir::Type type, Value count);
  Value advance(Value pointer, mlir::Type type, int64_t count);
  template <typename Count>
  Value vectorAt(Value pointer, Count count) {
    return advance(pointer, vectorType, count);
  }
  template <typename Count>
  Value doubleAt(Value pointer, Count count) {
    return advance(pointer, getF64Type(), count);
  }

  /// Nothing is assumed to be aligned beyond one scalar.
  Value load(mlir::Type type, Value pointer);
  Value loadVector(Value pointer) { return load(vectorType, pointer); }
  /// From memory that does not change while the function runs.
  Value loadFixed(mlir::Type type, Value pointer);
  /// Entry `position` of a fixed array of i32.
  Value loadIndex(Value pointer, Value position);
  void store(Value value, Value pointer, bool isVolatile = false);
  void prefetch(Value pointer);

  Value constantArray(llvm::ArrayRef<int> values);
  Value constantArray(llvm::ArrayRef<double> values);
  Value pointerTo(Value memref);

  /// An entry of a table, in every lane.
  Value tableEntry(Value table, llvm::ArrayRef<Value> indices);

  /// Runs `body` on 0 to count - 1.
  void repeat(int64_t count, Body body);
  void loop(Value begin, Value end, Body body, int64_t step = 1);
  /// A null condition is false.
  void branch(Value condition, llvm::function_ref<void()> then,
              llvm::function_ref<void()> otherwise = nullptr);

private:
  Value constant(mlir::TypedAttr value);
  Value addressOf(mlir::DenseElementsAttr values);
  template <typename Op>
  Value contractible(Value a, Value b);

  mlir::Block *entry;
  mlir::VectorType vectorType;
  ConstantPool &pool;
  llvm::DenseMap<mlir::Attribute, Value> constants;
};

/// Whether a tensor is a constant, or a memref argument, that code can read.
bool isReadableTable(mlir::Value table);

} // namespace nekc::cpu

#endif // NEKC_CPU_SIMDBUILDER_H
