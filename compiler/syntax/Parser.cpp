// The productions of grammar/nek.ebnf, one function each.

#include "syntax/Parser.h"

#include "syntax/Limits.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace nekc::frontend {
namespace {

using enum TokenKind;
using Kind = Expression::Kind;

/// After an error the parser has failed: it matches no token and reports
/// nothing more, so all productions return, until `recover` finds the next
/// declaration. What they built on the way is dropped.
class Parser {
public:
  Parser(llvm::StringRef text, Diagnostics &diagnostics)
      : lexer(text), diagnostics(diagnostics), token(lexer.next()),
        following(lexer.next()), previous{End, text.take_front(0)} {}

  std::vector<Declaration> file() {
    std::vector<Declaration> declarations;
    while (token.kind != End && !diagnostics.isFull()) {
      Declaration parsed = declaration();
      if (!accept(Semicolon) && !at(End) && !atDeclarationKeyword())
        expectedEnd("the next declaration");
      if (hasFailed)
        recover();
      else
        declarations.push_back(std::move(parsed));
    }
    return declarations;
  }

  std::optional<Declaration> definition() {
    Declaration parsed = {Const, name()};
    parsed.value = rightHandSide();
    if (!at(End))
      expected("the end of the value");
    return hasFailed ? std::nullopt : std::optional(std::move(parsed));
  }

private:
  //===--------------------------------------------------------------------===//
  // Tokens and errors
  //===--------------------------------------------------------------------===//

  Token advance() {
    previous = std::exchange(token, following);
    if (following.kind != End)
      following = lexer.next();
    return previous;
  }

  bool at(TokenKind kind) const { return !hasFailed && token.kind == kind; }

  bool atOneOf(llvm::ArrayRef<TokenKind> kinds) const {
    return !hasFailed && llvm::is_contained(kinds, token.kind);
  }

  bool accept(TokenKind kind) {
    if (!at(kind))
      return false;
    advance();
    return true;
  }

  bool atDeclarationKeyword() const {
    return llvm::is_contained(declarationKeywords(), token.text);
  }

  /// Whether the keyword really starts one, and is not misused as a name.
  bool atDeclaration() const {
    return atDeclarationKeyword() &&
           following.kind == (token.kind == Import ? String : Name);
  }

  bool startsLine() const {
    return textOf({previous.range().End, token.range().Start}).contains('\n');
  }

  Range rangeFrom(Range first) const {
    return {first.Start, previous.range().End};
  }

  /// Returns the error, unless it is not the declaration's first.
  Diagnostic *fail(const Place &place, const std::string &message) {
    if (std::exchange(hasFailed, true))
      return nullptr;
    if (token.kind == Invalid) {
      diagnostics.error(token.range(), "{0}", whyInvalid(token));
      return nullptr;
    }
    return &diagnostics.error(place, "{0}", message);
  }

  Diagnostic *expected(llvm::StringRef what, llvm::StringRef suffix = "") {
    if (hasFailed)
      return nullptr;
    // The next declaration may be far below the one that is incomplete.
    if (atDeclaration() && !previous.text.empty())
      return fail(
          Place(previous.range().End, {}),
          llvm::formatv("expected {0} after `{1}`", what, previous.text));
    std::string found = token.kind == End ? describe(End).str()
                                          : ("`" + token.text + "`").str();
    return fail(token.range(),
                llvm::formatv("expected {0}, found {1}{2}{3}", what,
                              token.isKeyword() ? "the keyword " : "", found,
                              suffix));
  }

  std::string meantKeyword() const {
    if (at(Name) && following.kind == Assign)
      return "; a declaration starts with a keyword, such as `let`, `trial` "
             "or `operator`";
    return at(Name) ? didYouMean(token.text, declarationKeywords()) : "";
  }

  /// For what stands after something complete.
  void expectedEnd(llvm::StringRef what) {
    bool isFactor = atOneOf({Name, Number}) && !startsLine();
    bool isComparison = at(Assign);
    Diagnostic *error = expected(what, isFactor ? "" : meantKeyword());
    if (error && isFactor)
      error->hint("a product is written with `*`");
    if (error && isComparison)
      error->hint("a comparison is written `==`");
  }

  Token expect(TokenKind kind) {
    if (!accept(kind))
      expected(describe(kind));
    return previous;
  }

  void close(TokenKind kind, const Token &opening) {
    if (accept(kind))
      return;
    if (Diagnostic *error = expected(describe(kind)))
      error->note(opening.range(), "to match this `{0}`", opening.text);
  }

  void recover() {
    while (token.kind != End && !atDeclaration()) {
      advance();
      if (atDeclarationKeyword() && startsLine())
        break;
    }
    hasFailed = false;
  }

  void checkNesting() {
    if (nesting > kMaxNesting)
      fail(token.range(),
           llvm::formatv("this expression is nested more than {0} deep; name "
                         "its parts with `let`",
                         kMaxNesting));
  }

  //===--------------------------------------------------------------------===//
  // Declarations
  //===--------------------------------------------------------------------===//

  Token name() { return expect(Name); }

  std::vector<Token> names() {
    std::vector<Token> list = {name()};
    while (accept(Comma))
      list.push_back(name());
    return list;
  }

  Expression rightHandSide() {
    expect(Assign);
    return expression();
  }

  Declaration declaration() {
    if (!atDeclarationKeyword()) {
      expected("a declaration", meantKeyword());
      return {};
    }
    Declaration parsed = {advance().kind};
    parsed.name = expect(parsed.kind == Import ? String : Name);
    if (parsed.kind == Block)
      parsed.entries = entries();
    else if (parsed.isFunction())
      functionType(parsed);
    else if (parsed.kind == Param)
      paramType(parsed);
    else if (parsed.kind != Import)
      equation(parsed);
    parsed.range = rangeFrom(parsed.name.range());
    return parsed;
  }

  void equation(Declaration &parsed) {
    if (parsed.kind == Operator && accept(On))
      parsed.names = names();
    if (parsed.kind == Def) {
      Token opening = expect(LeftParen);
      if (!at(RightParen))
        parsed.names = names();
      close(RightParen, opening);
    }
    parsed.value = rightHandSide();
  }

  void functionType(Declaration &parsed) {
    expect(Colon);
    Token space = name();
    parsed.value = Expression{Kind::Atom, space.range(), space};
    if (at(LeftParen))
      fail(space.range(),
           llvm::formatv("expected the name of a space; declare one first, "
                         "with `space V = {0}(...)`",
                         space.text));
    if (at(LeftBracket))
      parsed.extents = bracketed();
  }

  void paramType(Declaration &parsed) {
    if (accept(Colon))
      parsed.extents = bracketed();
    if (at(Assign))
      parsed.value = rightHandSide();
  }

  std::vector<Declaration> entries() {
    Token opening = expect(LeftBrace);
    std::vector<Declaration> list;
    while (atOneOf({Const, Name})) {
      Declaration entry = {accept(Const) ? Const : Name};
      entry.name = name();
      entry.value = rightHandSide();
      list.push_back(std::move(entry));
      accept(Semicolon);
    }
    if (at(Comma))
      fail(token.range(),
           "a block's entries are separated by spaces, lines or `;`");
    close(RightBrace, opening);
    // A const further down in this block is no place to resume.
    while (hasFailed && token.kind != End && token.kind != RightBrace &&
           (token.kind == Const || !atDeclaration()))
      advance();
    return list;
  }

  //===--------------------------------------------------------------------===//
  // Expressions
  //===--------------------------------------------------------------------===//

  using Production = Expression (Parser::*)();

  /// first { operator operand }
  Expression chain(Expression first, llvm::ArrayRef<TokenKind> operators,
                   Production operand) {
    if (!atOneOf(operators))
      return first;
    Expression parsed = {Kind::Chain, first.range};
    parsed.operands.push_back(std::move(first));
    while (atOneOf(operators)) {
      parsed.operators.push_back(advance());
      parsed.operands.push_back((this->*operand)());
    }
    parsed.range = rangeFrom(parsed.range);
    return parsed;
  }

  Expression prefixed(Kind kind, const Token &prefix, Production operand) {
    Expression parsed = {kind, prefix.range(), prefix};
    parsed.operands.push_back(nested(operand));
    parsed.range = rangeFrom(parsed.range);
    return parsed;
  }

  /// Every cycle in the grammar passes through here.
  Expression nested(Production production) {
    llvm::SaveAndRestore deeper(nesting, nesting + 1);
    checkNesting();
    return (this->*production)();
  }

  Expression expression() {
    return chain(conjunction(), {Or}, &Parser::conjunction);
  }

  Expression conjunction() {
    return chain(negation(), {And}, &Parser::negation);
  }

  Expression negation() {
    if (at(Not))
      return prefixed(Kind::Unary, advance(), &Parser::negation);
    return comparison();
  }

  Expression comparison() {
    Expression parsed = sum();
    if (!atOneOf(kRelations))
      return parsed;
    parsed = chain(std::move(parsed), kRelations, &Parser::sum);
    if (parsed.operators.size() > 1)
      fail(parsed.operators[1].range(),
           "comparisons do not chain; write `a < b and b < c`");
    return parsed;
  }

  Expression sum() { return chain(product(), {Plus, Minus}, &Parser::product); }

  Expression product() {
    return chain(factor(), {Star, Slash}, &Parser::factor);
  }

  Expression factor() {
    if (atOneOf({Plus, Minus}))
      return prefixed(Kind::Unary, advance(), &Parser::factor);
    // The exponent takes any further `^`, so powers group from the right.
    return chain(postfix(), {Caret}, &Parser::exponent);
  }

  Expression exponent() { return nested(&Parser::factor); }

  Expression postfix() {
    Expression parsed = primary();
    llvm::SaveAndRestore restored(nesting);
    for (; atOneOf({LeftParen, LeftBracket}); ++nesting) {
      checkNesting();
      Expression outer = {at(LeftParen) ? Kind::Call : Kind::Index, {}};
      outer.operands = at(LeftParen) ? arguments() : bracketed();
      outer.range = rangeFrom(parsed.range);
      outer.operands.insert(outer.operands.begin(), std::move(parsed));
      parsed = std::move(outer);
    }
    return parsed;
  }

  Expression primary() {
    Token first = token;
    Expression parsed = {Kind::Atom, first.range(), first};
    if (atOneOf({Number, String, Name})) {
      advance();
    } else if (accept(LeftParen)) {
      parsed = nested(&Parser::expression);
      close(RightParen, first);
    } else if (at(LeftBracket)) {
      parsed.kind = Kind::List;
      parsed.operands = bracketed();
    } else {
      expected("an expression");
    }
    parsed.range = rangeFrom(first.range());
    return parsed;
  }

  Expression argument() {
    if (!at(Name) || following.kind != Assign)
      return expression();
    Token key = advance();
    advance();
    return prefixed(Kind::Named, key, &Parser::expression);
  }

  std::vector<Expression> separated(Production item) {
    std::vector<Expression> items;
    items.push_back(nested(item));
    while (accept(Comma))
      items.push_back(nested(item));
    return items;
  }

  std::vector<Expression> arguments() {
    Token opening = expect(LeftParen);
    std::vector<Expression> items;
    if (!at(RightParen))
      items = separated(&Parser::argument);
    close(RightParen, opening);
    return items;
  }

  std::vector<Expression> bracketed() {
    Token opening = expect(LeftBracket);
    std::vector<Expression> items = separated(&Parser::expression);
    close(RightBracket, opening);
    return items;
  }

  static constexpr std::array kRelations = {Less,  LessEqual, Greater,
                                            Equal, NotEqual,  GreaterEqual};

  Lexer lexer;
  Diagnostics &diagnostics;
  Token token;
  Token following;
  Token previous;
  int nesting = 0;
  bool hasFailed = false;
};

} // namespace

std::vector<Declaration> parseFile(llvm::StringRef text,
                                   Diagnostics &diagnostics) {
  return Parser(text, diagnostics).file();
}

std::optional<Declaration> parseDefinition(llvm::StringRef text,
                                           Diagnostics &diagnostics) {
  return Parser(text, diagnostics).definition();
}

} // namespace nekc::frontend
