// A program as text, for `--emit program`.

#include "program/Print.h"

#include "program/Spelling.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <charconv>

using llvm::formatv;

namespace nekc {
namespace {

using algebra::Expr;

constexpr llvm::StringLiteral kOpNames[] = {
#define NEKC_OP(Name, ...) #Name,
#include "algebra/Ops.def"
};

/// "u[0]", or "d1 u[0]" for its derivative in xi_1.
std::string differentiated(llvm::StringRef name, int component, int direction) {
  std::string value = formatv("{0}[{1}]", name, component);
  if (direction == kValue)
    return value;
  if (direction == kApexResidue)
    return "residue " + value;
  if (!isSecondDerivative(direction))
    return formatv("d{0} {1}", direction, value);
  auto [i, j] = directionsOf(direction);
  return formatv("d{0}{1} {2}", i, j, value);
}

class Printer {
public:
  Printer(const Program &program, llvm::raw_ostream &out)
      : program(program), out(out) {}

  void printBlock(const Block &block) {
    out << formatv("\nblock {0}: {1}, {2}\n", block.name, name(block.shape),
                   block.affine ? "affine" : spell(block.geometry));
    for (auto [space, element] : llvm::enumerate(block.elements))
      if (element && space > kPointsSpace)
        out << formatv("  {0} = {1}\n", program.spaces[space], spell(*element));
    for (auto [index, measure] : llvm::enumerate(block.measures)) {
      out << formatv("  measure {0}: {1}\n", index, describe(measure.rule));
      std::string value = printValues(measure.terms.front().value).front();
      out << formatv("      sum += {0}\n", value);
    }
  }

  void printOperator(const Operator &op) {
    out << formatv("\noperator {0}: ({1}) -> ({2})\n", op.name,
                   namesOf(op.inputs), namesOf(op.outputs));
    for (const Operator::Part &part : op.parts) {
      out << formatv("  part {0}\n", program.nameOf(op, part));
      for (const Integral &integral : part.integrals)
        printIntegral(integral, part.stage);
      for (const Mass &mass : part.masses)
        out << formatv("    inverse mass of {0}, {1}\n",
                       program.spaces[mass.space], describe(mass.rule));
    }
  }

private:
  std::string namesOf(llvm::ArrayRef<int> functions) const {
    return llvm::join(llvm::map_range(functions,
                                      [&](int index) {
                                        return llvm::StringRef(
                                            program.functions[index].name);
                                      }),
                      ", ");
  }

  void printIntegral(const Integral &integral, Operator::Part::Stage stage) {
    out << "    " << describe(integral.rule);
    if (integral.rule.face)
      out << ", face " << *integral.rule.face;
    out << "\n";
    std::vector<std::string> values = printValues(llvm::map_to_vector(
        integral.terms, [](const Term &term) { return term.value; }));
    for (auto [term, value] : llvm::zip_equal(integral.terms, values)) {
      if (stage != Operator::Part::Stage::Output) {
        out << formatv("      trace {0}[{1}] = {2}\n", term.function,
                       term.component, value);
        continue;
      }
      out << "      test "
          << differentiated(program.functions[term.function].name,
                            term.component, term.direction);
      if (term.trialFunction >= 0)
        out << ", trial "
            << differentiated(program.functions[term.trialFunction].name,
                              term.trialComponent, term.trialDirection);
      out << " by " << value << "\n";
    }
  }

  /// Prints a line for each operation, and gives the roots' names.
  std::vector<std::string> printValues(llvm::ArrayRef<Expr> roots) {
    int count = 0;
    auto visit = [&](Expr expr, llvm::ArrayRef<std::string> operands) {
      const algebra::Node &node = program.graph[expr];
      if (node.op == algebra::Op::Leaf)
        return nameOf(program.leaves[node.leaf]);
      if (node.op == algebra::Op::Constant) {
        std::array<char, 32> digits = {};
        std::to_chars(digits.data(), &digits.back(), node.value);
        return std::string(digits.data());
      }
      std::string result = formatv("%{0}", count++);
      out << formatv("      {0} = {1}({2})\n", result,
                     kOpNames[llvm::to_underlying(node.op)].lower(),
                     llvm::join(operands, ", "));
      return result;
    };
    return algebra::propagate<std::string>(program.graph, roots, visit);
  }

  std::string nameOf(const Leaf &leaf) const {
    switch (leaf.kind) {
    case Leaf::Kind::Function:
      return differentiated(program.functions[leaf.index].name, leaf.component,
                            leaf.direction);
    case Leaf::Kind::Coordinate:
      return differentiated("x", leaf.component, leaf.direction);
    case Leaf::Kind::Vertex:
      return formatv("vertex {0}[{1}]", leaf.index, leaf.component);
    case Leaf::Kind::Param:
      return formatv("{0}[{1}]", program.params[leaf.index].name,
                     leaf.component);
    case Leaf::Kind::Weight:
      return "weight";
    case Leaf::Kind::Side:
      return formatv("side {0}", leaf.index);
    case Leaf::Kind::OwnTrace:
      return formatv("own trace {0}[{1}]", leaf.index, leaf.component);
    case Leaf::Kind::NeighbourTrace:
      return formatv("neighbour's trace {0}[{1}]", leaf.index, leaf.component);
    case Leaf::Kind::Measure:
      return formatv("measure {0}", leaf.index);
    }
    llvm_unreachable("unknown kind of leaf");
  }

  const Program &program;
  llvm::raw_ostream &out;
};

} // namespace

void print(const Program &program, llvm::raw_ostream &out) {
  out << kProgramHeading;
  Printer printer(program, out);
  for (const Block &block : program.blocks)
    printer.printBlock(block);
  for (const Operator &op : program.operators)
    printer.printOperator(op);
}

} // namespace nekc
