// The table of the names that need no declaration.

#include "sema/builtins/Builtins.h"

namespace nekc::frontend {

llvm::ArrayRef<Builtin> builtins() {
  static const Builtins kSorted = [] {
    Builtins all;
    for (auto *group :
         {scalarFunctions, tensorFunctions, spatialFunctions, faceFunctions,
          discretisationFunctions, formFunctions, operatorFunctions})
      llvm::append_range(all, group());
    std::ranges::sort(all, {}, &Builtin::name);
    return all;
  }();
  return kSorted;
}

const Builtin *findBuiltin(llvm::StringRef name) {
  llvm::ArrayRef<Builtin> all = builtins();
  const Builtin *found =
      std::ranges::lower_bound(all, name, {}, &Builtin::name);
  return found != all.end() && found->name == name ? found : nullptr;
}

} // namespace nekc::frontend
