// Printing the syntax tree.

#include "syntax/Syntax.h"

#include "llvm/ADT/STLExtras.h"

namespace nekc::frontend {
namespace {

void print(const Expression &expression, llvm::raw_ostream &out);

void printList(llvm::StringRef head, llvm::ArrayRef<Expression> items,
               llvm::raw_ostream &out) {
  out << '(' << head;
  for (const Expression &item : items)
    print(item, out << ' ');
  out << ')';
}

void printChain(const Expression &chain, llvm::raw_ostream &out) {
  for (const Token &op : llvm::reverse(chain.operators))
    out << '(' << op.text << ' ';
  print(chain.operands.front(), out);
  for (const Expression &operand : llvm::drop_begin(chain.operands)) {
    print(operand, out << ' ');
    out << ')';
  }
}

void print(const Expression &expression, llvm::raw_ostream &out) {
  llvm::StringRef token = expression.token.text;
  switch (expression.kind) {
  case Expression::Kind::Atom:
    out << token;
    break;
  case Expression::Kind::Unary:
    printList(token, expression.operands, out);
    break;
  case Expression::Kind::Chain:
    printChain(expression, out);
    break;
  case Expression::Kind::Call:
    printList("call", expression.operands, out);
    break;
  case Expression::Kind::Named:
    printList("= " + token.str(), expression.operands, out);
    break;
  case Expression::Kind::Index:
    printList("index", expression.operands, out);
    break;
  case Expression::Kind::List:
    printList("list", expression.operands, out);
    break;
  }
}

void print(const Declaration &declaration, llvm::raw_ostream &out) {
  out << '(';
  if (declaration.kind != TokenKind::Name)
    out << describe(declaration.kind).trim('`') << ' ';
  out << declaration.name.text;
  if (!declaration.names.empty()) {
    out << (declaration.kind == TokenKind::Def ? " (parameters" : " (on");
    for (const Token &name : declaration.names)
      out << ' ' << name.text;
    out << ')';
  }
  if (!declaration.extents.empty())
    printList("extents", declaration.extents, out << ' ');
  if (declaration.value)
    print(*declaration.value, out << ' ');
  for (const Declaration &entry : declaration.entries)
    print(entry, out << "\n  ");
  out << ')';
}

} // namespace

void print(llvm::ArrayRef<Declaration> declarations, llvm::raw_ostream &out) {
  for (const Declaration &declaration : declarations) {
    print(declaration, out);
    out << '\n';
  }
}

} // namespace nekc::frontend
