// The dialect's registration, and the syntax and builders of its operations.

#include "dialect/Syntax.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

/// The `]` before a bracketed operation's `->` may be left out.
static ParseResult parseClose(OpAsmParser &parser, NamedAttrList &attributes) {
  (void)parser.parseOptionalRSquare();
  return parser.parseOptionalAttrDict(attributes);
}

static void printClose(OpAsmPrinter &printer, Operation *,
                       DictionaryAttr attributes) {
  printer << "]";
  printer.printOptionalAttrDict(attributes.getValue(),
                                {"operandSegmentSizes", "scale"});
}

/// Takes both `2.0` and `2.0 : f64`.
static ParseResult parseScale(OpAsmParser &parser, FloatAttr &scale) {
  return parser.parseAttribute(scale);
}

static void printScale(OpAsmPrinter &printer, Operation *, FloatAttr scale) {
  printer << scale;
}

#include "dialect/NirDialect.cpp.inc"

#define GET_OP_CLASSES
#include "dialect/NirOps.cpp.inc"

namespace {

/// Block types are long, so they are printed once, at the top.
struct TypeAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Type type, raw_ostream &out) const override {
    auto block = dyn_cast<BlockType>(type);
    if (!block)
      return AliasResult::NoAlias;
    out << (block.holdsPoints() ? "points" : "coefficients");
    return AliasResult::OverridableAlias;
  }
};

} // namespace

void NirDialect::initialize() {
  registerTypes();
  registerAttributes();
  addOperations<
#define GET_OP_LIST
#include "dialect/NirOps.cpp.inc"
      >();
  addInterfaces<TypeAliases>();
}

ParseResult BlockFromMemrefOp::parse(OpAsmParser &parser,
                                     OperationState &state) {
  SMLoc location = parser.getCurrentLocation();
  OpAsmParser::UnresolvedOperand data;
  Type dataType;
  SmallVector<StringAttr> fields;
  Shape cell = Shape::Seg;
  SmallVector<Kind> kinds;
  SmallVector<int64_t> extents;
  bool deformed = false;
  BlockType type;
  if (parser.parseLSquare() || parseKey(parser, "Data") ||
      parser.parseOperand(data) || parser.parseColonType(dataType) ||
      parseFields(parser, fields) || parseKey(parser, "Shape") ||
      parseCell(parser, cell) || parseKinds(parser, kinds) ||
      parseKey(parser, "BlockSize") ||
      parser.parseCommaSeparatedList(
          AsmParser::Delimiter::Square,
          [&] { return parser.parseInteger(extents.emplace_back()); }) ||
      parseKey(parser, "Deformed") || parseBool(parser, deformed) ||
      parser.parseRSquare() || parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseArrow() || parser.parseType(type) ||
      parser.resolveOperand(data, dataType, state.operands))
    return failure();

  std::pair<StringRef, bool> agreements[] = {
      {"Fields", type.getFields() == ArrayRef(fields)},
      {"Shape", type.getCell() == cell},
      {"Basis or Quadrature", type.getKinds() == ArrayRef(kinds)},
      {"BlockSize", type.getExtents() == ArrayRef(extents)},
      {"Deformed", type.getDeformed() == deformed}};
  for (auto [key, agrees] : agreements)
    if (!agrees)
      return parser.emitError(location) << key << " differs from the type's";
  state.addTypes(type);
  return success();
}

void BlockFromMemrefOp::print(OpAsmPrinter &printer) {
  BlockType type = getType();
  printer << " [Data: " << getData() << " : " << getData().getType() << " ";
  printFields(printer, type);
  printer << " Shape: " << StringRef(name(type.getCell())) << " ";
  printKinds(printer, type);
  printer << " BlockSize: [" << type.getExtents()
          << "] Deformed: " << type.getDeformed() << "]";
  printer.printOptionalAttrDict((*this)->getAttrs());
  printer << " -> " << Type(type);
}

/// The offsets of all fields of an element whose number is an operand.
static SmallVector<int64_t> elementOffsets(BlockType type) {
  SmallVector<int64_t> offsets(type.getSizes().size(), 0);
  offsets[1] = ShapedType::kDynamic;
  return offsets;
}

void ExtractSliceOp::build(OpBuilder &builder, OperationState &state,
                           Value block, Value element) {
  BlockType type = blockType(block).withElementCount(1);
  build(builder, state, type, block, element, elementOffsets(type),
        type.getSizes(), SmallVector<int64_t>(type.getSizes().size(), 1));
}

void InsertSliceOp::build(OpBuilder &builder, OperationState &state,
                          Value slice, Value block, Value element) {
  BlockType type = blockType(slice);
  build(builder, state, block.getType(), slice, block, element,
        elementOffsets(type), type.getSizes(),
        SmallVector<int64_t>(type.getSizes().size(), 1));
}
