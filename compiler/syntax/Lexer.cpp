// From text to tokens.

#include "syntax/Lexer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"

#include <array>
#include <charconv>
#include <cmath>

namespace nekc::frontend {
namespace {

struct Spelling {
  TokenKind kind;
  llvm::StringRef text;
};

constexpr std::array kKeywords = {
#define KEYWORD(kind, spelling) Spelling{TokenKind::kind, spelling},
#include "syntax/Tokens.def"
};

constexpr std::array kPunctuation = {
#define PUNCTUATION(kind, spelling) Spelling{TokenKind::kind, spelling},
#include "syntax/Tokens.def"
};

/// What people bring from other languages.
struct Habit {
  llvm::StringRef text;
  llvm::StringRef advice;
};

constexpr std::array kHabits = {
    Habit{"//", "a comment starts with `#`, and division is `/`"},
    Habit{"/*", "a comment starts with `#`"},
    Habit{"**", "a power is written `^`"},
    Habit{"&&", "write `and`"},
    Habit{"||", "write `or`"},
    Habit{"'+'", "a face's sides are `plus(u)` and `minus(u)`"},
    Habit{"'-'", "a face's sides are `plus(u)` and `minus(u)`"},
    Habit{".dx", "the derivative of a scalar along axis i is `grad(f)[i]`"},
    Habit{".T", "write `transpose(A)`"},
};

bool isNameStart(char c) { return llvm::isAlpha(c) || c == '_'; }
bool isNamePart(char c) { return llvm::isAlnum(c) || c == '_'; }

bool startsNumber(llvm::StringRef text) {
  text.consume_front(".");
  return !text.empty() && llvm::isDigit(text.front());
}

/// The length of the decimal literal that the text starts with.
size_t literalLength(llvm::StringRef text) {
  llvm::StringRef rest = text.drop_while(llvm::isDigit);
  if (rest.consume_front("."))
    rest = rest.drop_while(llvm::isDigit);
  llvm::StringRef exponent = rest;
  if (exponent.consume_front_insensitive("e")) {
    if (!exponent.consume_front("+"))
      exponent.consume_front("-");
    if (!exponent.empty() && llvm::isDigit(exponent.front()))
      rest = exponent.drop_while(llvm::isDigit);
  }
  return text.size() - rest.size();
}

std::string whyUnexpected(llvm::StringRef character) {
  if (llvm::isPrint(character.front()))
    return llvm::formatv("unexpected character `{0}`", character);
  llvm::UTF32 code = 0;
  const llvm::UTF8 *bytes = character.bytes_begin();
  if (llvm::convertUTF8Sequence(&bytes, character.bytes_end(), &code,
                                llvm::strictConversion) != llvm::conversionOK)
    return llvm::formatv("unexpected byte 0x{0}; the file must be UTF-8 text",
                         llvm::toHex(character.take_front()));
  return llvm::formatv("unexpected character U+{0:X-4}; outside comments and "
                       "file names, only printable ASCII is allowed",
                       code);
}

} // namespace

llvm::StringRef describe(TokenKind kind) {
  static constexpr std::array kDescriptions = {
#define TOKEN(kind, description) llvm::StringRef(description),
#include "syntax/Tokens.def"
  };
  return kDescriptions[static_cast<size_t>(kind)];
}

llvm::ArrayRef<llvm::StringRef> declarationKeywords() {
  static constexpr std::array kSpellings = {
#define DECLARATION(kind, spelling) llvm::StringRef(spelling),
#include "syntax/Tokens.def"
  };
  return kSpellings;
}

bool Token::isKeyword() const {
  return kind != TokenKind::Name && !text.empty() && isNameStart(text.front());
}

double Token::number() const {
  // A number that is out of range leaves this as it is.
  double value = HUGE_VAL;
  std::from_chars(text.begin(), text.end(), value);
  return value;
}

std::string whyInvalid(const Token &token) {
  llvm::StringRef text = token.text;
  if (text.starts_with("\""))
    return "this string has no closing `\"` on its line";
  if (startsNumber(text))
    return literalLength(text) == text.size()
               ? "this number is outside the range of double precision"
               : llvm::formatv("`{0}` is not a number", text).str();
  for (const Habit &habit : kHabits)
    if (text == habit.text)
      return llvm::formatv("`{0}` is not an operator; {1}", text, habit.advice);
  return whyUnexpected(text);
}

Token Lexer::next() {
  // The end is marked after the last token, where what is missing would go.
  llvm::StringRef afterLast = rest.take_front(0);
  skipSpaceAndComments();
  if (rest.empty())
    return {TokenKind::End, afterLast};
  if (isNameStart(rest.front()))
    return word();
  if (startsNumber(rest))
    return number();
  return rest.front() == '"' ? string() : symbol();
}

void Lexer::skipSpaceAndComments() {
  for (rest = rest.ltrim(); rest.starts_with("#"); rest = rest.ltrim())
    rest = rest.substr(rest.find_first_of("\r\n"));
}

Token Lexer::take(TokenKind kind, size_t length) {
  Token token = {kind, rest.take_front(length)};
  rest = rest.substr(length);
  return token;
}

Token Lexer::word() {
  llvm::StringRef text = rest.take_while(isNamePart);
  for (const Spelling &keyword : kKeywords)
    if (keyword.text == text)
      return take(keyword.kind, text.size());
  return take(TokenKind::Name, text.size());
}

Token Lexer::number() {
  size_t length = literalLength(rest);
  size_t suffix =
      rest.drop_front(length)
          .take_while([](char c) { return isNamePart(c) || c == '.'; })
          .size();
  Token token = take(TokenKind::Number, length + suffix);
  if (suffix > 0 || !std::isfinite(token.number()))
    token.kind = TokenKind::Invalid;
  return token;
}

Token Lexer::string() {
  size_t end = rest.find_if(
      [](char c) {
        return c == '"' || (llvm::isASCII(c) && !llvm::isPrint(c));
      },
      1);
  if (end == llvm::StringRef::npos || rest[end] != '"')
    return take(TokenKind::Invalid, end);
  return take(TokenKind::String, end + 1);
}

Token Lexer::symbol() {
  for (const Habit &habit : kHabits)
    if (rest.starts_with(habit.text))
      return take(TokenKind::Invalid, habit.text.size());
  for (const Spelling &punctuation : kPunctuation)
    if (rest.starts_with(punctuation.text))
      return take(punctuation.kind, punctuation.text.size());
  return take(TokenKind::Invalid, llvm::getNumBytesForUTF8(rest.front()));
}

} // namespace nekc::frontend
