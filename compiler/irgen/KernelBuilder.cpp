#include "irgen/KernelBuilder.h"

#include "dialect/Tables.h"
#include "element/Face.h"
#include "irgen/Samples.h"

using namespace nekc;
using namespace nekc::nir;
using algebra::Expr;
using llvm::ArrayRef;
using llvm::SmallVector;
using mlir::Value;
using mlir::ValueRange;

KernelBuilder::KernelBuilder(const Program &program,
                             mlir::func::FuncOp function, KernelInfo info)
    : program(program), block(program.blocks[info.block]), function(function),
      builder(function, block.shape, !block.affine), info(std::move(info)) {}

/// The coordinates come first; the rest by kind, then as they were declared.
Value KernelBuilder::argument(SlotKind kind, int index) {
  auto key = [](Slot slot) {
    return std::tuple(slot.kind != SlotKind::Coordinates, slot.kind,
                      slot.index);
  };
  Slot slot = {kind, index};
  auto place = std::ranges::lower_bound(info.slots, key(slot), {}, key);
  unsigned position = place - info.slots.begin();
  if (place == info.slots.end() || key(*place) != key(slot)) {
    info.slots.insert(place, slot);
    (void)function.insertArgument(position, builder.getType<ArrayType>(), {},
                                  builder.getLoc());
  }
  return function.getArgument(position);
}

void KernelBuilder::finish() {
  mlir::func::ReturnOp::create(builder);
  setKernelInfo(function, info);
}

const Element &KernelBuilder::elementOf(int function) const {
  return block.elements[program.functions[function].space].value();
}

BlockType KernelBuilder::functionType(Component component) {
  const Function &declared = program.functions[component.first];
  BlockType type = builder.namedType(declared.name, component.second);
  return declared.space == kPointsSpace
             ? pointsType(type, block.rule.value())
             : dofType(type, elementOf(component.first));
}

AccessAttr KernelBuilder::functionAccess(Component component, bool isOutput) {
  const Function &declared = program.functions[component.first];
  return AccessAttr::get(builder.getContext(),
                         dofCount(elementOf(component.first)), component.second,
                         /*offset=*/0, /*stride=*/1, block.interleave,
                         /*mappable=*/declared.space != kPointsSpace,
                         /*addable=*/isOutput, /*order=*/nullptr);
}

Value KernelBuilder::solveMass(Value dofs, int function,
                               Operator::InverseMass side) {
  const auto *mass = std::ranges::find(
      masses, program.functions[function].space, &Mass::space);
  if (side != massSide || mass == masses.end())
    return dofs;
  return builder.inverseMass(dofs, elementOf(function),
                             buildValues(mass->volume, mass->rule)[0]);
}

Value KernelBuilder::gatherFunction(Component component) {
  Value &dofs = gathered[component];
  if (dofs)
    return dofs;
  bool isField =
      program.functions[component.first].role == Function::Role::Field;
  dofs = GatherOp::create(
      builder, functionType(component),
      argument(isField ? SlotKind::Field : SlotKind::Input, component.first),
      functionAccess(component, /*isOutput=*/false));
  if (!isField)
    dofs = solveMass(dofs, component.first, Operator::InverseMass::Inputs);
  return dofs;
}

Value KernelBuilder::gatherCoordinate(int component,
                                      std::optional<int> vertex) {
  BlockType type = builder.namedType("x", component);
  int firstNode = vertex ? nodeAtVertex(block.geometry, *vertex).value() : 0;
  auto access = AccessAttr::get(
      builder.getContext(), dofCount(block.geometry) * program.dim,
      /*component=*/0, firstNode * program.dim + component, program.dim,
      /*interleave=*/1, /*mappable=*/false, /*addable=*/false,
      /*order=*/nullptr);
  return GatherOp::create(builder,
                          vertex ? type : dofType(type, block.geometry),
                          argument(SlotKind::Coordinates), access);
}

Value KernelBuilder::gatherRelativeCoordinate(int component) {
  // Differences keep their digits far from the origin, in f32 too.
  PointwiseGraph graph;
  Value nodes = gatherCoordinate(component);
  Expr absolute = graph.operand(nodes);
  Expr relative =
      graph.sub(absolute, graph.operand(gatherCoordinate(component, 0)));
  return builder.pointwise(graph, nodes.getType(), relative)[0];
}

void KernelBuilder::scatterPlain(Value values, int component) {
  auto access = AccessAttr::get(
      builder.getContext(), static_cast<int>(entryCount(values.getType())),
      component, /*offset=*/0, /*stride=*/1, /*interleave=*/1,
      /*mappable=*/false, /*addable=*/false, /*order=*/nullptr);
  ScatterOp::create(builder, values, argument(SlotKind::Output), access);
}

Value KernelBuilder::buildMeasure(int index) {
  Value &sum = measured[index];
  if (sum)
    return sum;
  const Integral &integral = block.measures[index];
  const Element &constant = block.elements[kElementSpace].value();
  return sum = builder.integrate(
             dofType(builder.namedType("measure", index), constant),
             buildTermValues(integral), constant, kValue, integral.rule,
             /*collocated=*/false);
}

Value KernelBuilder::gatherSide(int faceSet, const Rule &rule) {
  auto access = builder.getAttr<AccessAttr>(
      static_cast<int>(faces(block.shape).size()), /*component=*/0,
      rule.face.value(), /*stride=*/1,
      /*interleave=*/1, /*mappable=*/false, /*addable=*/false,
      /*order=*/nullptr);
  return GatherOp::create(builder, builder.namedType("side", 0),
                          argument(SlotKind::Sides, faceSet), access);
}

AccessAttr KernelBuilder::traceAccess(int exchange, int component,
                                      const Rule &rule, bool isMapped) {
  int face = rule.face.value(),
      points = pointCount(program.exchanges[exchange].rule);
  std::vector<int> alike =
      facesWith(block.shape, faces(block.shape)[face].size());
  return builder.getAttr<AccessAttr>(
      points * static_cast<int>(alike.size()), component,
      points * static_cast<int>(llvm::find(alike, face) - alike.begin()),
      /*stride=*/1,
      /*interleave=*/isMapped ? 1 : 0, isMapped, /*addable=*/false,
      /*order=*/nullptr);
}

Value KernelBuilder::gatherTrace(const Leaf &leaf, const Rule &rule) {
  const Exchange &exchange = program.exchanges[leaf.index];
  SlotKind kind =
      exchange.isFixed ? SlotKind::FixedTraces : SlotKind::NeighbourTraces;
  if (leaf.kind == Leaf::Kind::OwnTrace)
    kind = SlotKind::OwnTraces;
  BlockType type = builder.namedType("trace", leaf.component);
  return GatherOp::create(
      builder, pointCount(exchange.rule) == 1 ? type : pointsType(type, rule),
      argument(kind, leaf.index),
      traceAccess(leaf.index, leaf.component, rule,
                  kind != SlotKind::OwnTraces));
}

void KernelBuilder::scatterTraces(ArrayRef<Integral> integrals) {
  for (const Integral &integral : integrals)
    for (auto [term, value] :
         llvm::zip_equal(integral.terms, buildTermValues(integral)))
      ScatterOp::create(builder, value,
                        argument(SlotKind::Traces, term.function),
                        traceAccess(term.function, term.component,
                                    integral.rule, /*isMapped=*/false));
}

SmallVector<Value> KernelBuilder::buildLeaves(const Leaf &leaf,
                                              ArrayRef<int> directions,
                                              const std::optional<Rule> &rule,
                                              bool collocated) {
  if (leaf.kind == Leaf::Kind::Param)
    return {ParamOp::create(builder, builder.getF64Type(),
                            argument(SlotKind::Param, leaf.index),
                            leaf.component)};
  if (leaf.kind == Leaf::Kind::Vertex)
    return {gatherCoordinate(leaf.component, leaf.index)};
  if (leaf.kind == Leaf::Kind::Measure)
    return {buildMeasure(leaf.index)};
  if (leaf.kind == Leaf::Kind::Side)
    return {gatherSide(leaf.index, rule.value())};
  if (leaf.kind == Leaf::Kind::OwnTrace ||
      leaf.kind == Leaf::Kind::NeighbourTrace)
    return {gatherTrace(leaf, rule.value())};

  if (leaf.kind == Leaf::Kind::Coordinate)
    return builder.evaluate(gatherRelativeCoordinate(leaf.component),
                            block.geometry, directions, rule.value());
  Value dofs = gatherFunction({leaf.index, leaf.component});
  if (program.functions[leaf.index].space == kElementSpace)
    return {dofs};
  return builder.evaluate(dofs, elementOf(leaf.index), directions, rule.value(),
                          collocated);
}

ValueRange KernelBuilder::buildValues(ArrayRef<Expr> roots,
                                      const std::optional<Rule> &rule,
                                      bool collocated) {
  BlockType type = builder.namedType("f", 0);
  if (rule)
    type = pointsType(type, *rule);

  // The directions wanted of each function, and their leaves' expressions.
  std::map<Leaf, std::map<int, Expr>> wanted;
  std::vector<Expr> nodes = program.graph.reachable(roots);
  for (Expr expr : nodes)
    if (program.graph[expr].op == algebra::Op::Leaf) {
      Leaf leaf = program.leaves[program.graph[expr].leaf];
      int direction = std::exchange(leaf.direction, kValue);
      wanted[leaf][direction] = expr;
    }

  PointwiseGraph graph;
  llvm::DenseMap<Expr, Expr> copies;
  for (const auto &[leaf, exprs] : wanted) {
    if (leaf.kind == Leaf::Kind::Weight) {
      copies[exprs.begin()->second] = builder.weight(graph, rule.value());
      continue;
    }
    SmallVector<Value> values = buildLeaves(
        leaf, llvm::to_vector(llvm::make_first_range(exprs)), rule, collocated);
    for (auto [expr, value] :
         llvm::zip_equal(llvm::make_second_range(exprs), values))
      copies[expr] = graph.operand(value);
    if (leaf.kind == Leaf::Kind::Coordinate && exprs.contains(kValue)) {
      Expr &x = copies[exprs.at(kValue)];
      x = graph.add(x, graph.operand(gatherCoordinate(leaf.component, 0)));
    }
  }

  auto copiesOf = [&](ArrayRef<Expr> exprs) {
    return llvm::map_to_vector(exprs, [&](Expr e) { return copies.at(e); });
  };
  for (Expr expr : nodes) {
    const algebra::Node &node = program.graph[expr];
    if (node.op == algebra::Op::Leaf)
      continue;
    Expr copy = node.op == algebra::Op::Constant
                    ? graph.constant(node.value)
                    : graph.apply(node.op, copiesOf(node.operands));
    copies[expr] = copy;
  }
  return builder.pointwise(graph, type, copiesOf(roots));
}

ValueRange KernelBuilder::buildTermValues(const Integral &integral) {
  if (integral.terms.empty())
    return {};
  return buildValues(
      llvm::map_to_vector(integral.terms,
                          [](const Term &term) { return term.value; }),
      integral.rule, integral.collocated);
}

TermAttr KernelBuilder::buildTerm(const Term &term, const Integral &integral,
                                  int row, int column) {
  return builder.getAttr<TermAttr>(
      builder.getAttr<ElementAttr>(elementOf(term.function)),
      builder.getAttr<ElementAttr>(elementOf(term.trialFunction)),
      term.direction, term.trialDirection, row, column, integral.collocated,
      nodesOf(builder.getContext(), integral.rule),
      faceOf(builder.getContext(), integral.rule));
}

KernelBuilder::Contributions
KernelBuilder::integrate(ArrayRef<Integral> integrals) {
  Contributions contributions;
  for (const Integral &integral : integrals) {
    std::map<Component, std::map<int, Value>> tested;
    for (auto [term, value] :
         llvm::zip_equal(integral.terms, buildTermValues(integral)))
      tested[{term.function, term.component}][term.direction] = value;
    for (const auto &[component, byDirection] : tested)
      contributions[component].push_back(builder.integrate(
          functionType(component),
          llvm::to_vector(llvm::make_second_range(byDirection)),
          elementOf(component.first),
          llvm::to_vector(llvm::make_first_range(byDirection)), integral.rule,
          integral.collocated));
  }
  return contributions;
}

KernelBuilder::Contributions
KernelBuilder::buildDiagonals(ArrayRef<Integral> integrals) {
  Contributions contributions;
  for (const Integral &integral : integrals) {
    std::map<Component,
             std::pair<SmallVector<Value>, SmallVector<mlir::Attribute>>>
        tested;
    for (auto [term, value] :
         llvm::zip_equal(integral.terms, buildTermValues(integral))) {
      auto &[values, terms] = tested[{term.function, term.component}];
      values.push_back(value);
      terms.push_back(buildTerm(term, integral));
    }
    for (const auto &[component, parts] : tested)
      contributions[component].push_back(
          DiagonalOp::create(builder, functionType(component), parts.first,
                             builder.getArrayAttr(parts.second)));
  }
  return contributions;
}

void KernelBuilder::scatterOutputs(const Operator &op,
                                   Contributions contributions) {
  for (int output : op.outputs)
    for (int index : llvm::seq(program.functions[output].components)) {
      Component component = {output, index};
      const SmallVector<Value> &terms = contributions[component];
      Value sum = builder.sum(functionType(component), terms);
      if (!terms.empty())
        sum = solveMass(sum, output, Operator::InverseMass::Outputs);
      ScatterOp::create(builder, sum, argument(SlotKind::Output, output),
                        functionAccess(component, /*isOutput=*/true));
    }
}

void KernelBuilder::buildMatrix(const Operator &op,
                                ArrayRef<Integral> integrals) {
  // Where each component starts among the rows or the columns; then their
  // number.
  auto layOut = [&](ArrayRef<int> functions) {
    std::map<Component, int> starts;
    int next = 0;
    for (int index : functions)
      for (int component : llvm::seq(program.functions[index].components))
        starts[{index, component}] =
            std::exchange(next, next + dofCount(elementOf(index)));
    return std::pair(starts, next);
  };
  auto [rowOf, rows] = layOut(op.outputs);
  auto [columnOf, columns] = layOut(op.columns);

  SmallVector<Value> coefficients;
  SmallVector<mlir::Attribute> terms;
  for (const Integral &integral : integrals) {
    llvm::append_range(coefficients, buildTermValues(integral));
    for (const Term &term : integral.terms)
      terms.push_back(
          buildTerm(term, integral, rowOf.at({term.function, term.component}),
                    columnOf.at({term.trialFunction, term.trialComponent})));
  }
  MatrixOp::create(builder, coefficients, builder.getArrayAttr(terms),
                   argument(SlotKind::Output, op.outputs[0]),
                   builder.namedType(op.name, 0), rows, columns);
}

void KernelBuilder::buildApply(const Operator &op, const Operator::Part &part) {
  using Stage = Operator::Part::Stage;
  massSide = op.inverseMass;
  masses = part.masses;
  if (part.stage != Stage::FixedTraces)
    for (int input : op.inputs)
      argument(SlotKind::Input, input);
  if (part.stage != Stage::Output)
    scatterTraces(part.integrals);
  else if (op.kind == Operator::Kind::Form)
    scatterOutputs(op, integrate(part.integrals));
  else if (op.kind == Operator::Kind::Diagonal)
    scatterOutputs(op, buildDiagonals(part.integrals));
  else
    buildMatrix(op, part.integrals);
  finish();
}

void KernelBuilder::buildJacobian() {
  std::optional<Rule> samples = jacobianSamples(program, block).rule;
  scatterPlain(buildValues(block.jacobianDeterminant, samples)[0], 0);
  info.storedValues = samples ? pointCount(*samples) : 1;
  finish();
}

void KernelBuilder::buildNodes(const Element &element) {
  for (int component : llvm::seq(program.dim)) {
    Value x = gatherCoordinate(component);
    scatterPlain(
        element.family == Family::Points
            ? builder.evaluate(x, block.geometry, kValue, block.rule.value())[0]
            : buildChain(builder,
                         toPoints({block.geometry}, nodesRule(element)), x,
                         dofType(blockType(x), element)),
        component);
  }
  finish();
}
