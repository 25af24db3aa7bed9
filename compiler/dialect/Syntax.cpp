// Parsing and printing of types and attributes.

#include "dialect/Syntax.h"

#include "mlir/IR/DialectImplementation.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

// Each in the order of its enumeration.
static constexpr StringLiteral kKindNames[] = {
    "modified", "orthogonal", "lagrange", "modes",
    "gll",      "gauss",      "radau",    "listed"};
static constexpr StringLiteral kFamilyNames[] = {"modified", "orthogonal",
                                                 "lagrange", "points"};
static constexpr StringLiteral kNodeSetNames[] = {"default", "equispaced",
                                                  "gauss", "gmsh", "listed"};

static constexpr StringLiteral kPointFamilyNames[] = {"gauss", "gll",
                                                      "symmetric"};

template <typename Enum>
static ParseResult parseEnum(AsmParser &parser, ArrayRef<StringLiteral> names,
                             Enum &value) {
  SMLoc location = parser.getCurrentLocation();
  StringRef word;
  if (parser.parseKeyword(&word))
    return failure();
  const auto *found = llvm::find(names, word);
  if (found == names.end())
    return parser.emitError(location, "expected one of ")
           << llvm::join(names, ", ");
  value = static_cast<Enum>(found - names.begin());
  return success();
}

ParseResult nir::parseKey(AsmParser &parser, StringRef key) {
  return failure(parser.parseKeyword(key) || parser.parseColon());
}

ParseResult nir::parseBool(AsmParser &parser, bool &value) {
  return parseEnum(parser, {"false", "true"}, value);
}

ParseResult nir::parseCell(AsmParser &parser, Shape &cell) {
  SMLoc location = parser.getCurrentLocation();
  StringRef word;
  if (parser.parseKeyword(&word))
    return failure();
  std::optional<Shape> parsed = parseShape(word);
  if (!parsed)
    return parser.emitError(location, "unknown shape '") << word << "'";
  cell = *parsed;
  return success();
}

ParseResult nir::parseFields(AsmParser &parser,
                             SmallVectorImpl<StringAttr> &fields) {
  auto parseOne = [&]() -> ParseResult {
    std::string field;
    if (parser.parseKeywordOrString(&field))
      return failure();
    fields.push_back(parser.getBuilder().getStringAttr(field));
    return success();
  };
  return failure(
      parseKey(parser, "Fields") ||
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parseOne));
}

void nir::printFields(AsmPrinter &printer, BlockType type) {
  printer << "Fields: [";
  llvm::interleaveComma(type.getFields(), printer, [&](StringAttr field) {
    printer.printKeywordOrString(field);
  });
  printer << "]";
}

ParseResult nir::parseKinds(AsmParser &parser, SmallVectorImpl<Kind> &kinds) {
  bool points = succeeded(parser.parseOptionalKeyword("Quadrature"));
  if (points ? parser.parseColon() : parseKey(parser, "Basis"))
    return failure();
  int firstOfPoints = static_cast<int>(Kind::Gll);
  ArrayRef<StringLiteral> names = kKindNames;
  names = points ? names.drop_front(firstOfPoints)
                 : names.take_front(firstOfPoints);
  return parser.parseCommaSeparatedList(
      AsmParser::Delimiter::Paren, [&]() -> ParseResult {
        int index = 0;
        if (parseEnum(parser, names, index))
          return failure();
        kinds.push_back(static_cast<Kind>(index + points * firstOfPoints));
        return success();
      });
}

void nir::printKinds(AsmPrinter &printer, BlockType type) {
  printer << (type.holdsPoints() ? "Quadrature: (" : "Basis: (");
  llvm::interleaveComma(type.getKinds(), printer, [&](Kind kind) {
    printer << kKindNames[static_cast<int>(kind)];
  });
  printer << ")";
}

Type BlockType::parse(AsmParser &parser) {
  SMLoc location = parser.getCurrentLocation();
  SmallVector<StringAttr> fields;
  Shape cell = Shape::Seg;
  bool deformed = false;
  SmallVector<Kind> kinds;
  SmallVector<int64_t> sizes;
  Type elementType;
  if (parser.parseLess() || parseFields(parser, fields) ||
      parser.parseComma() || parseKey(parser, "SEShape") ||
      parseCell(parser, cell) || parser.parseComma() ||
      parseKey(parser, "Deformed") || parseBool(parser, deformed) ||
      parser.parseComma() || parseKinds(parser, kinds) || parser.parseComma() ||
      parseKey(parser, "Size") || parser.parseDimensionList(sizes) ||
      parser.parseType(elementType))
    return {};

  MLIRContext *context = parser.getContext();
  AffineMap layout = AffineMap::getMultiDimIdentityMap(kinds.size(), context);
  if (succeeded(parser.parseOptionalComma()) &&
      (parseKey(parser, "Layout") || parser.parseAffineMap(layout)))
    return {};
  if (parser.parseGreater())
    return {};
  return getChecked([&] { return parser.emitError(location); }, context,
                    ArrayRef(fields), cell, deformed, ArrayRef(kinds),
                    ArrayRef(sizes), elementType, layout);
}

void BlockType::print(AsmPrinter &printer) const {
  printer << "<";
  printFields(printer, *this);
  printer << ", SEShape: " << StringRef(nekc::name(getCell()))
          << ", Deformed: " << getDeformed() << ", ";
  printKinds(printer, *this);
  printer << ", Size: ";
  printer.printDimensionList(getSizes());
  printer << "x" << getElementType() << ", Layout: " << getLayout() << ">";
}

Attribute ElementShapeAttr::parse(AsmParser &parser, Type) {
  Shape cell = Shape::Seg;
  if (parser.parseLess() || parseCell(parser, cell) || parser.parseGreater())
    return {};
  return get(parser.getContext(), cell);
}

void ElementShapeAttr::print(AsmPrinter &printer) const {
  printer << "<" << StringRef(nekc::name(getValue())) << ">";
}

/// `[[x, y], [x, y]]`
static ParseResult parseNodes(AsmParser &parser, Element &element) {
  auto parseNode = [&] {
    Point &node = element.listedNodes.emplace_back();
    for (int direction : llvm::seq(dimension(element.shape)))
      if ((direction == 0 ? parser.parseLSquare() : parser.parseComma()) ||
          parser.parseFloat(node[direction]))
        return ParseResult(failure());
    return parser.parseRSquare();
  };
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square,
                                        parseNode);
}

static void printNodes(AsmPrinter &printer, const Element &element) {
  printer << " [";
  llvm::interleaveComma(element.listedNodes, printer, [&](const Point &node) {
    printer << "[";
    llvm::interleaveComma(ArrayRef(node).take_front(dimension(element.shape)),
                          printer,
                          [&](double x) { printer.printFloat(APFloat(x)); });
    printer << "]";
  });
  printer << "]";
}

Attribute ElementAttr::parse(AsmParser &parser, Type) {
  SMLoc location = parser.getCurrentLocation();
  Element element;
  SmallVector<int> degrees;
  if (parser.parseLess() || parseCell(parser, element.shape) ||
      parser.parseComma() || parseEnum(parser, kFamilyNames, element.family) ||
      parser.parseComma() ||
      parser.parseCommaSeparatedList(
          AsmParser::Delimiter::Square,
          [&] { return parser.parseInteger(degrees.emplace_back()); }) ||
      (succeeded(parser.parseOptionalComma()) &&
       parseEnum(parser, kNodeSetNames, element.nodes)) ||
      (element.nodes == NodeSet::Listed && parseNodes(parser, element)) ||
      parser.parseGreater())
    return {};

  if (std::ssize(degrees) != dimension(element.shape)) {
    parser.emitError(location, "expected one degree per direction");
    return {};
  }
  llvm::copy(degrees, element.degrees.begin());
  if (std::optional<std::string> reason = whyInvalid(element)) {
    parser.emitError(location, *reason);
    return {};
  }
  return get(parser.getContext(), element);
}

void ElementAttr::print(AsmPrinter &printer) const {
  Element element = getValue();
  printer << "<" << StringRef(nekc::name(element.shape)) << ", "
          << kFamilyNames[static_cast<int>(element.family)] << ", [";
  llvm::interleaveComma(
      ArrayRef(element.degrees).take_front(dimension(element.shape)), printer);
  printer << "]";
  if (element.nodes != NodeSet::Default)
    printer << ", " << kNodeSetNames[static_cast<int>(element.nodes)];
  if (element.nodes == NodeSet::Listed)
    printNodes(printer, element);
  printer << ">";
}

Attribute FaceAttr::parse(AsmParser &parser, Type) {
  SMLoc location = parser.getCurrentLocation();
  Rule rule;
  if (parser.parseLess() || parseCell(parser, rule.shape) ||
      parser.parseComma() || parser.parseInteger(rule.face.emplace()) ||
      parser.parseComma() ||
      parseEnum(parser, kPointFamilyNames, rule.family) ||
      parser.parseComma() || parser.parseInteger(rule.counts[0]) ||
      parser.parseGreater())
    return {};
  if (std::optional<std::string> reason = whyInvalid(rule)) {
    parser.emitError(location, *reason);
    return {};
  }
  return get(parser.getContext(), rule);
}

void FaceAttr::print(AsmPrinter &printer) const {
  Rule rule = getValue();
  printer << "<" << StringRef(nekc::name(rule.shape)) << ", "
          << rule.face.value() << ", "
          << kPointFamilyNames[static_cast<int>(rule.family)] << ", "
          << rule.counts[0] << ">";
}
