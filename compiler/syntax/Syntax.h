// The syntax tree. It points into the source text and has no names resolved.

#ifndef NEKC_SYNTAX_SYNTAX_H
#define NEKC_SYNTAX_SYNTAX_H

#include "syntax/Lexer.h"

#include "llvm/Support/raw_ostream.h"

#include <optional>
#include <vector>

namespace nekc::frontend {

struct Expression {
  enum class Kind : uint8_t {
    /// The token: a number, a string or a name.
    Atom,
    /// The token, applied to one operand.
    Unary,
    /// Operands with operators between them, applied from the left. It is flat,
    /// so a long sum is no deeper than a short one.
    Chain,
    /// The first operand, called with the others.
    Call,
    /// An argument `token = operand`.
    Named,
    /// The first operand, indexed by the others.
    Index,
    /// `[a, b]`.
    List,
  };

  Kind kind = Kind::Atom;
  llvm::SMRange range;
  Token token = {};
  std::vector<Expression> operands = {};
  std::vector<Token> operators = {};
};

/// A declaration, or an entry of a block.
struct Declaration {
  /// The keyword that it starts with; `Name` for a block's key.
  TokenKind kind = TokenKind::Name;
  /// Of an import, the file's.
  Token name = {};
  /// A def's parameters, or the blocks that an operator is on.
  std::vector<Token> names = {};
  /// The right-hand side; of a trial, test or field, the name of its space.
  std::optional<Expression> value = {};
  /// Of a function or a param.
  std::vector<Expression> extents = {};
  /// Of a block.
  std::vector<Declaration> entries = {};
  /// From the name on; not of an entry.
  llvm::SMRange range = {};

  bool isFunction() const {
    return kind == TokenKind::Trial || kind == TokenKind::Test ||
           kind == TokenKind::Field;
  }
};

/// Prints one declaration a line, with every operation in parentheses.
void print(llvm::ArrayRef<Declaration> declarations, llvm::raw_ostream &out);

} // namespace nekc::frontend

#endif // NEKC_SYNTAX_SYNTAX_H
