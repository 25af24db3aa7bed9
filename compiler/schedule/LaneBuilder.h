// A builder for code that holds one element in each lane: of a SIMD vector on a
// CPU, or the single lane of a GPU's thread.

#ifndef NEKC_SCHEDULE_LANEBUILDER_H
#define NEKC_SCHEDULE_LANEBUILDER_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/SymbolTable.h"

namespace nekc::schedule {

inline constexpr int64_t kCacheLineBytes = 64;

inline int64_t bytesOf(mlir::Type scalar) {
  return scalar.getIntOrFloatBitWidth() / 8;
}

/// Constant arrays in a module, each one once.
class ConstantPool {
public:
  explicit ConstantPool(mlir::Operation *module, unsigned addressSpace = 0)
      : symbols(module), addressSpace(addressSpace) {}

  /// LLVM does not look at the values of an opaque array.
  mlir::Value addressOf(mlir::ImplicitLocOpBuilder &builder,
                        mlir::DenseElementsAttr values, bool isOpaque = false);

private:
  mlir::SymbolTable symbols;
  unsigned addressSpace;
  llvm::DenseMap<std::pair<mlir::Attribute, unsigned>, mlir::StringAttr> known;
};

/// Entries in memory, each of one scalar per lane. A null view reads as zero.
struct View {
  mlir::Value pointer;
  mlir::Type scalar;
  /// Scalars from one entry to the next.
  int64_t pitch = 1;
  /// Whether the memory stays the same while the function runs.
  bool isFixed = false;
};

/// Integers are i64, numbers fill the lanes, and addresses are pointers.
class LaneBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using Value = mlir::Value;
  using Values = llvm::SmallVector<Value>;
  using Body = llvm::function_ref<void(Value)>;

  /// Numbers are scalars if `width` is 1.
  LaneBuilder(mlir::Block &entry, mlir::FloatType scalar, int width,
              ConstantPool &pool);

  int width() const { return lanes; }
  mlir::FloatType scalarType() const { return scalar; }
  /// `type` in every lane.
  mlir::Type lanesOf(mlir::Type type) const;

  Value integer(int64_t value);
  Value plus(Value a, Value b);
  Value plus(Value a, int64_t b) { return plus(a, integer(b)); }
  Value times(Value a, int64_t b);
  /// Of a number that is not negative.
  Value quotient(Value a, int64_t b);
  Value remainder(Value a, int64_t b);
  Value smaller(Value a, Value b);
  Value larger(Value a, Value b);
  Value clamp(Value a, Value least, Value most) {
    return smaller(larger(a, least), most);
  }
  Value isEqual(Value a, Value b);
  Value isLess(Value a, Value b);
  Value isLess(Value a, int64_t b) { return isLess(a, integer(b)); }
  Value isNonZero(Value a);
  Value isNonNull(Value pointer);
  Value both(Value a, Value b);
  Value either(Value a, Value b);
  /// Builds `b` where it is reached only if `a` holds.
  Value andThen(Value a, llvm::function_ref<Value()> b);
  Value negation(Value condition);
  Value select(Value condition, Value a, Value b);

  // Arithmetic that knows zeros and ones, and may fuse into multiply-adds.
  Value number(double value);
  /// A number that one product needs.
  Value factor(double value);
  bool isZero(Value value) { return value == number(0); }
  Value add(Value a, Value b);
  Value subtract(Value a, Value b);
  Value multiply(Value a, Value b);
  Value broadcast(Value value);
  /// To another precision.
  Value convert(Value value, mlir::Type to);

  /// `pointer + count * sizeof(type)`
  Value advance(Value pointer, mlir::Type type, Value count);
  Value advance(Value pointer, mlir::Type type, int64_t count) {
    return advance(pointer, type, integer(count));
  }

  /// Nothing is assumed to be aligned beyond one scalar.
  Value load(mlir::Type type, Value pointer, bool isFixed = false);
  void store(Value value, Value pointer);
  /// Entry `position` of a fixed array of i32.
  Value loadIndex(Value pointer, Value position);
  /// Entry `position` of a constant list.
  Value lookUp(llvm::ArrayRef<int> list, Value position);
  /// Entry `position` of a fixed array of scalars, in every lane.
  Value loadUniform(Value pointer, Value position);

  View shift(View view, Value entries);
  View shift(const View &view, int64_t entries) {
    return shift(view, integer(entries));
  }
  /// The first entry, in the builder's precision.
  Value read(const View &view);
  void write(Value value, const View &view);
  /// A null condition is false.
  void writeOrAdd(Value value, const View &view, Value adds);

  Value constantArray(llvm::ArrayRef<int> values);
  /// In the builder's precision.
  Value constantArray(llvm::ArrayRef<double> values);

  /// An entry of a table, in every lane.
  Value tableEntry(Value table, llvm::ArrayRef<Value> indices);

  /// Runs `body` on 0 to count - 1.
  void repeat(int64_t count, Body body);
  void loop(Value begin, Value end, Value step, Body body);
  /// Runs `body` while `condition` holds, `limit` times at most.
  void repeatWhile(int64_t limit, llvm::function_ref<Value()> condition,
                   llvm::function_ref<void()> body);
  /// A loop whose body updates `sums`.
  void accumulate(Value begin, Value end, Values &sums, Body body);
  /// A null condition is false.
  void branch(Value condition, llvm::function_ref<void()> then,
              llvm::function_ref<void()> otherwise = nullptr);

  /// Whether factors are whole vectors in memory. Where a multiply-add can read
  /// those but cannot broadcast, each then saves an instruction and a register.
  bool hasWideFactors = false;

private:
  Value constant(mlir::TypedAttr value);
  template <typename Op>
  Value contractible(Value a, Value b);

  mlir::Block &entry;
  mlir::FloatType scalar;
  int lanes;
  ConstantPool &pool;
  llvm::DenseMap<mlir::Attribute, Value> constants;
};

/// Whether a tensor is a constant, or a memref argument, that code can read.
bool isReadableTable(mlir::Value table);

} // namespace nekc::schedule

#endif // NEKC_SCHEDULE_LANEBUILDER_H
