// Prints each keyword and built-in name of the language, after its kind.

#include "sema/builtins/Builtins.h"

#include "llvm/Support/raw_ostream.h"

int main() {
#define DECLARATION(kind, spelling)                                            \
  llvm::outs() << "declaration " spelling "\n";
#define KEYWORD(kind, spelling) llvm::outs() << "keyword " spelling "\n";
#include "syntax/Tokens.def"

  for (const auto &builtin : nekc::frontend::builtins())
    llvm::outs() << (builtin.arity ? "function " : "value ") << builtin.name
                 << "\n";
}
