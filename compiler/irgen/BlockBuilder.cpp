// Builds operations on blocks, and works out their types and attributes.

#include "irgen/BlockBuilder.h"

#include "dialect/Tables.h"

using namespace nekc;
using namespace nekc::nir;
using llvm::ArrayRef;
using mlir::Value;
using mlir::ValueRange;

BlockBuilder::BlockBuilder(mlir::func::FuncOp function, Shape shape,
                           bool deformed)
    : ImplicitLocOpBuilder(
          atBlockBegin(function.getLoc(), function.addEntryBlock())),
      shape(shape), deformed(deformed) {}

BlockType BlockBuilder::namedType(llvm::StringRef name, int first, int count) {
  llvm::SmallVector<mlir::StringAttr> fields;
  for (int index : llvm::seq(first, first + count))
    fields.push_back(getStringAttr(name + "_" + llvm::Twine(index)));
  return BlockType::get(getContext(), fields, shape, deformed, Kind::Modes,
                        {count, mlir::ShapedType::kDynamic, 1}, getF64Type(),
                        getDimIdentityMap());
}

ValueRange BlockBuilder::evaluate(Value dofs, const Element &element,
                                  ArrayRef<int> directions, const Rule &rule,
                                  bool collocated) {
  llvm::SmallVector<mlir::Type> types(directions.size(),
                                      pointsType(blockType(dofs), rule));
  return EvaluateOp::create(*this, types, dofs, getAttr<ElementAttr>(element),
                            directions, collocated, nodesOf(getContext(), rule),
                            faceOf(getContext(), rule))
      .getValues();
}

Value BlockBuilder::integrate(BlockType type, ValueRange values,
                              const Element &element, ArrayRef<int> directions,
                              const Rule &rule, bool collocated) {
  return IntegrateOp::create(
      *this, type, values, getAttr<ElementAttr>(element), directions,
      collocated, nodesOf(getContext(), rule), faceOf(getContext(), rule));
}

Value BlockBuilder::inverseMass(Value dofs, const Element &element,
                                Value volume) {
  return InverseMassOp::create(*this, dofs.getType(), dofs, volume,
                               getAttr<ElementAttr>(element));
}

ValueRange BlockBuilder::pointwise(const PointwiseGraph &graph, mlir::Type type,
                                   ArrayRef<algebra::Expr> roots) {
  return graph.build(*this, getLoc(), type, roots).getOutputs();
}

Value BlockBuilder::sum(mlir::Type type, ValueRange terms) {
  if (terms.size() > 1)
    return AddOp::create(*this, type, terms);
  PointwiseGraph graph;
  return terms.empty() ? pointwise(graph, type, graph.constant(0))[0]
                       : terms[0];
}

algebra::Expr BlockBuilder::weight(PointwiseGraph &graph, const Rule &rule) {
  // The slowest direction first, so that loops share the partial products.
  algebra::Expr product = graph.constant(1);
  for (Value factor :
       buildWeights(*this, rule, pointsType(namedType("w"), rule)))
    product = graph.mul(product, graph.operand(factor));
  return product;
}
