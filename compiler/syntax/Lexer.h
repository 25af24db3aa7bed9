// From text to tokens.

#ifndef NEKC_SYNTAX_LEXER_H
#define NEKC_SYNTAX_LEXER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/SMLoc.h"

#include <string>

namespace nekc::frontend {

enum class TokenKind : uint8_t {
#define TOKEN(kind, description) kind,
#include "syntax/Tokens.def"
};

/// What messages call a token of this kind.
llvm::StringRef describe(TokenKind kind);

/// The keywords that start a declaration.
llvm::ArrayRef<llvm::StringRef> declarationKeywords();

struct Token {
  TokenKind kind = TokenKind::End;
  /// Points into the source.
  llvm::StringRef text;

  llvm::SMRange range() const {
    return {llvm::SMLoc::getFromPointer(text.begin()),
            llvm::SMLoc::getFromPointer(text.end())};
  }
  bool isKeyword() const;

  /// Of a number, which is finite.
  double number() const;

  /// Of a string: what is between the quotes.
  llvm::StringRef contents() const { return text.drop_front().drop_back(); }
};

/// What is wrong with an invalid token. The lexer itself reports nothing, so
/// text that the parser skips after an error causes no further ones.
std::string whyInvalid(const Token &token);

class Lexer {
public:
  explicit Lexer(llvm::StringRef text) : rest(text) {}

  Token next();

private:
  void skipSpaceAndComments();
  Token take(TokenKind kind, size_t length);
  Token word();
  Token number();
  Token string();
  Token symbol();

  llvm::StringRef rest;
};

} // namespace nekc::frontend

#endif // NEKC_SYNTAX_LEXER_H
