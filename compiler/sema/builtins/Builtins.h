// The names that need no declaration.

#ifndef NEKC_SEMA_BUILTINS_BUILTINS_H
#define NEKC_SEMA_BUILTINS_BUILTINS_H

#include "sema/Context.h"

#include <functional>

namespace nekc::frontend {

/// One use of a built-in name. Its arguments are valid, and right in number.
struct Call {
  Context &context;
  llvm::StringRef name;
  Range range;
  llvm::ArrayRef<Operand> arguments = {};
  /// The argument that is given by name, if it was.
  const Operand *named = nullptr;
  /// The trial and test functions that the first argument's text reaches.
  llvm::function_ref<std::optional<Ports>()> portsOfFirst = nullptr;

  Graph &graph() const { return context.graph(); }
  const Operand &operator[](size_t i) const { return arguments[i]; }
};

struct Builtin {
  /// How many arguments a function takes.
  struct Arity {
    size_t fewest = 0;
    size_t most = 0;
  };
  static constexpr size_t kAnyNumber = SIZE_MAX;

  llvm::StringRef name;
  /// Missing for a name that is a value, and is evaluated without a call.
  std::optional<Arity> arity;
  std::function<Value(const Call &)> evaluate;
  /// Of the one argument that may be given by name.
  llvm::StringRef key = {};
};

using Builtins = std::vector<Builtin>;

/// A name that always has this value.
inline Builtin constantBuiltin(llvm::StringRef name, Value value) {
  return {name, std::nullopt,
          [value = std::move(value)](const Call &) { return value; }};
}

/// By subject; each has a file of its own.
Builtins scalarFunctions();
Builtins tensorFunctions();
Builtins spatialFunctions();
Builtins faceFunctions();
Builtins discretisationFunctions();
Builtins formFunctions();
Builtins operatorFunctions();

/// All of the above.
llvm::ArrayRef<Builtin> builtins();
const Builtin *findBuiltin(llvm::StringRef name);

} // namespace nekc::frontend

#endif // NEKC_SEMA_BUILTINS_BUILTINS_H
