// The block type, and the attributes' storage.

#include "dialect/Checks.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

llvm::hash_code nekc::hash_value(const Element &element) {
  return llvm::hash_combine(element.shape, element.family, element.nodes,
                            llvm::hash_combine_range(element.degrees));
}

llvm::hash_code nekc::hash_value(const Rule &rule) {
  return llvm::hash_combine(rule.shape, rule.family, rule.face,
                            llvm::hash_combine_range(rule.counts));
}

#define GET_TYPEDEF_CLASSES
#include "dialect/NirTypes.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "dialect/NirAttributes.cpp.inc"

void NirDialect::registerTypes() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "dialect/NirTypes.cpp.inc"
      >();
}

void NirDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "dialect/NirAttributes.cpp.inc"
      >();
}

static Triple toTriple(ArrayRef<int64_t> extents, int shift = 0) {
  Triple triple = {};
  for (auto [direction, extent] : llvm::enumerate(extents))
    triple[direction] = static_cast<int>(extent) + shift;
  return triple;
}

static SmallVector<int64_t> toExtents(Triple triple, Shape cell) {
  return {triple.begin(), triple.begin() + dimension(cell)};
}

LogicalResult BlockType::verify(function_ref<InFlightDiagnostic()> emitError,
                                ArrayRef<StringAttr> fields, Shape cell,
                                bool deformed, ArrayRef<Kind> kinds,
                                ArrayRef<int64_t> sizes, Type elementType,
                                AffineMap layout) {
  // An array of `modes` has whatever axes its algorithm needs.
  bool isArray =
      kinds.size() <= 3 && llvm::count(kinds, Kind::Modes) == std::ssize(kinds);
  if (kinds.empty() || (std::ssize(kinds) > dimension(cell) && !isArray))
    return emitError() << "a block on this shape has 1 to " << dimension(cell)
                       << " directions";
  if (sizes.size() != kinds.size() + 2)
    return emitError() << "Size must count the fields, the elements and "
                       << kinds.size() << " directions";
  if (fields.empty() || sizes[0] != std::ssize(fields))
    return emitError() << "Size must start with the number of Fields";
  ArrayRef<int64_t> extents = sizes.drop_front(2);
  if (!hasEntriesUpTo(extents, kMaxEntries))
    return emitError() << "an element has a fixed size of 1 to " << kMaxEntries
                       << " entries";
  if (!elementType.isF64())
    return emitError() << "a block holds f64";
  if (layout.getNumDims() != kinds.size() || !layout.isPermutation())
    return emitError() << "Layout must permute the directions";
  if (isTensor(cell))
    return success();

  if (!layout.isIdentity())
    return emitError() << "a collapsed shape has only one Layout";
  if (llvm::none_of(kinds, isHierarchical))
    return success();
  if (std::ssize(kinds) != dimension(cell) || !llvm::all_equal(kinds))
    return emitError() << "a collapsed shape has one Basis in all directions";
  Family family =
      kinds[0] == Kind::Modified ? Family::Modified : Family::Orthogonal;
  if (auto reason = whyInvalid(Element{cell, family, toTriple(extents, -1)}))
    return emitError() << *reason;
  return success();
}

bool BlockType::holdsPoints() const { return getKinds()[0] >= Kind::Gll; }

std::optional<ModeSet> BlockType::getModes() const {
  Kind kind = getKinds()[0];
  if (getRank() != dimension(getCell()) ||
      !(isTensor(getCell()) || isHierarchical(kind)))
    return std::nullopt;
  return ModeSet{getCell(), toTriple(getExtents()), kind == Kind::Modified};
}

SmallVector<int64_t> BlockType::getEntryShape() const {
  if (!isTensor(getCell()))
    if (std::optional<ModeSet> modes = getModes())
      return {modeCount(*modes)};
  SmallVector<int64_t> shape(getRank());
  for (auto [direction, extent] : llvm::enumerate(getExtents()))
    shape[getAxis(static_cast<int>(direction))] = extent;
  return shape;
}

int BlockType::getAxis(int direction) const {
  int fromFastest = static_cast<int>(
      inversePermutation(getLayout()).getDimPosition(direction));
  return getRank() - 1 - fromFastest;
}

BlockType BlockType::withElementCount(int64_t count) const {
  SmallVector<int64_t> sizes(getSizes());
  sizes[1] = count;
  return get(getContext(), getFields(), getCell(), getDeformed(), getKinds(),
             sizes, getElementType(), getLayout());
}

BlockType BlockType::withField(int index) const {
  SmallVector<int64_t> sizes(getSizes());
  sizes[0] = 1;
  return get(getContext(), getFields().slice(index, 1), getCell(),
             getDeformed(), getKinds(), sizes, getElementType(), getLayout());
}

BlockType BlockType::withExtents(ArrayRef<Kind> kinds,
                                 ArrayRef<int64_t> extents) const {
  SmallVector<int64_t> sizes(getSizes().take_front(2));
  llvm::append_range(sizes, extents);
  AffineMap layout =
      std::ssize(kinds) == getRank()
          ? getLayout()
          : AffineMap::getMultiDimIdentityMap(kinds.size(), getContext());
  return get(getContext(), getFields(), getCell(), getDeformed(), kinds, sizes,
             getElementType(), layout);
}

SmallVector<int64_t> nir::entryShape(Type type) {
  if (auto block = dyn_cast<BlockType>(type))
    return block.getEntryShape();
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return SmallVector<int64_t>(tensor.getShape());
  return {};
}

int64_t nir::entryCount(Type type) {
  return llvm::product_of(entryShape(type));
}

static BlockType withOneKind(BlockType like, Kind kind,
                             ArrayRef<int64_t> extents) {
  return like.withExtents(SmallVector<Kind>(extents.size(), kind), extents);
}

BlockType nir::dofType(BlockType like, const Element &element) {
  SmallVector<int64_t> extents = toExtents(element.degrees, element.shape);
  for (int64_t &extent : extents)
    ++extent;
  switch (element.family) {
  case Family::Modified:
    return withOneKind(like, Kind::Modified, extents);
  case Family::Orthogonal:
    return withOneKind(like, Kind::Orthogonal, extents);
  case Family::Lagrange:
    if (hasFlatDofs(element))
      extents = {dofCount(element)};
    return withOneKind(like, Kind::Lagrange, extents);
  case Family::Points:
    return withOneKind(like, Kind::Modes, extents);
  }
  llvm_unreachable("unknown family");
}

BlockType nir::pointsType(BlockType like, const Rule &rule) {
  if (!isProduct(rule)) {
    std::vector<int> shape = pointShape(rule);
    return withOneKind(like, Kind::Listed,
                       SmallVector<int64_t>(shape.rbegin(), shape.rend()));
  }
  SmallVector<Kind> kinds;
  for (int direction : llvm::seq(dimension(rule.shape))) {
    bool collapsed = llvm::any_of(llvm::seq(direction), [&](int inner) {
      return collapses(rule.shape, inner, direction);
    });
    Kind lobatto = collapsed ? Kind::Radau : Kind::Gll;
    kinds.push_back(rule.family == PointFamily::Gauss ? Kind::Gauss : lobatto);
  }
  return like.withExtents(kinds, toExtents(rule.counts, rule.shape));
}

BlockType nir::pointsType(BlockType coefficients, ValueRange bases) {
  Rule rule = {coefficients.getCell(), PointFamily::Lobatto};
  for (auto [direction, table] : llvm::enumerate(bases))
    rule.counts[direction] = static_cast<int>(entryShape(table.getType())[0]);
  return pointsType(coefficients, rule);
}

BlockType nir::modesType(BlockType like, const ModeSet &modes) {
  return withOneKind(
      like, modes.joinsCollapsedModes ? Kind::Modified : Kind::Orthogonal,
      toExtents(modes.extents, modes.shape));
}

BlockType nir::arrayType(BlockType like, ArrayRef<int> shape) {
  return withOneKind(like, Kind::Modes,
                     SmallVector<int64_t>(shape.rbegin(), shape.rend()));
}

BlockType nir::perElementType(BlockType like) { return arrayType(like, {1}); }

Evaluation nir::testOf(TermAttr term) {
  return {term.getTest().getValue(), term.getTestDirection(),
          term.getCollocated()};
}

Evaluation nir::trialOf(TermAttr term) {
  return {term.getTrial().getValue(), term.getTrialDirection(),
          term.getCollocated()};
}

ElementAttr nir::nodesOf(MLIRContext *context, const Rule &rule) {
  if (rule.family != PointFamily::Nodes)
    return nullptr;
  return ElementAttr::get(context, elementOfNodes(rule));
}

FaceAttr nir::faceOf(MLIRContext *context, const Rule &rule) {
  return rule.face ? FaceAttr::get(context, rule) : nullptr;
}

std::optional<Rule> nir::getRule(BlockType type, ElementAttr nodes,
                                 FaceAttr face) {
  Kind kind = type.getKinds()[0];
  Rule rule = {type.getCell(),
               kind == Kind::Gauss ? PointFamily::Gauss : PointFamily::Lobatto,
               toTriple(type.getExtents())};
  if (kind == Kind::Listed)
    rule.family = PointFamily::Symmetric;
  if (nodes) {
    if (face || nodes.getValue().family != Family::Lagrange)
      return std::nullopt;
    rule = nodesRule(nodes.getValue());
  } else if (face) {
    rule = face.getValue();
  } else if (whyInvalid(rule)) {
    return std::nullopt;
  }
  if (rule.shape != type.getCell() || !type.getLayout().isIdentity() ||
      pointsType(type, rule) != type)
    return std::nullopt;
  return rule;
}
