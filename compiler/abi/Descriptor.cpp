// The constant `nek_module` through which libnek drives an object.

#include "abi/Descriptor.h"

#include "abi/Divisions.h"
#include "abi/Symmetry.h"
#include "algebra/Calculus.h"
#include "element/Face.h"
#include "element/Sharing.h"
#include "irgen/Samples.h"
#include "nek_module.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using llvm::ArrayRef;
using llvm::Constant;

namespace nekc {

using nir::KernelInfo;
using nir::KernelRole;
using nir::SlotKind;

static_assert(static_cast<int>(SlotKind::Input) == NEK_SLOT_INPUT &&
              static_cast<int>(SlotKind::Output) == NEK_SLOT_OUTPUT &&
              static_cast<int>(SlotKind::Field) == NEK_SLOT_FIELD &&
              static_cast<int>(SlotKind::Param) == NEK_SLOT_PARAM &&
              static_cast<int>(SlotKind::Coordinates) == NEK_SLOT_COORDINATES &&
              static_cast<int>(SlotKind::Stored) == NEK_SLOT_STORED &&
              static_cast<int>(SlotKind::Sides) == NEK_SLOT_SIDES &&
              static_cast<int>(SlotKind::Traces) == NEK_SLOT_TRACES &&
              static_cast<int>(SlotKind::OwnTraces) == NEK_SLOT_OWN_TRACES &&
              static_cast<int>(SlotKind::NeighbourTraces) ==
                  NEK_SLOT_NEIGHBOUR_TRACES &&
              static_cast<int>(SlotKind::FixedTraces) == NEK_SLOT_FIXED_TRACES);
static_assert(static_cast<int>(FaceSet::Kind::Tagged) == NEK_FACES_TAGGED &&
              static_cast<int>(FaceSet::Kind::Interior) == NEK_FACES_INTERIOR);
static_assert(static_cast<int>(Operator::Part::Stage::Traces) ==
                  NEK_STAGE_TRACES &&
              static_cast<int>(Operator::Part::Stage::Output) ==
                  NEK_STAGE_OUTPUT);
static_assert(static_cast<int>(Function::Role::Trial) == NEK_TRIAL &&
              static_cast<int>(Function::Role::Test) == NEK_TEST &&
              static_cast<int>(Function::Role::Field) == NEK_FIELD);
static_assert(kElementSpace == NEK_SPACE_ELEMENT &&
              kPointsSpace == NEK_SPACE_POINTS);

namespace {

constexpr size_t kWordBytes = 8;
static_assert(sizeof(void *) == kWordBytes);

/// A constant of one of nek_module.h's structs, as 64-bit words. Members are
/// set by name, so that their order is written only in that header. Those that
/// are not set are zero.
template <typename Struct>
struct Record {
  static_assert(std::has_unique_object_representations_v<Struct> &&
                    sizeof(Struct) % kWordBytes == 0,
                "the struct must consist of words, with no padding");

  explicit Record(llvm::LLVMContext &context)
      : word(llvm::Type::getInt64Ty(context)),
        words(sizeof(Struct) / kWordBytes, Constant::getNullValue(word)) {}

  template <typename Number>
  Record &set(int64_t Struct::*member, Number number) {
    *find(member) =
        llvm::ConstantInt::getSigned(word, static_cast<int64_t>(number));
    return *this;
  }

  template <typename Pointee>
  Record &point(Pointee *Struct::*member, Constant *pointer) {
    *find(member) = pointer;
    return *this;
  }

  template <typename Inner>
  Record &nest(Inner Struct::*member, const Record<Inner> &inner) {
    llvm::copy(inner.words, find(member));
    return *this;
  }

  template <typename Member>
  Constant **find(Member Struct::*member) {
    Struct sample{};
    size_t offset = reinterpret_cast<char *>(&(sample.*member)) -
                    reinterpret_cast<char *>(&sample);
    return &words[offset / kWordBytes];
  }

  llvm::IntegerType *word;
  llvm::SmallVector<Constant *> words;
};

class DescriptorBuilder {
public:
  DescriptorBuilder(const Abi &abi, llvm::Module &module)
      : abi(abi), program(abi.program), module(module),
        context(module.getContext()), symmetries(findSymmetries(program)) {}

  /// `next` is the next variant's descriptor, or null.
  llvm::GlobalVariable *build(Constant *next);

private:
  Record<nek_kernel> describeKernel(const KernelInfo *kernel,
                                    Target target = Target::Cpu);
  Record<nek_kernels> describeKernels(Target target, size_t op, size_t part);
  Record<nek_face> describeFace(ArrayRef<int> vertices);
  Record<nek_face_set> describeFaceSet(const FaceSet &set);
  Record<nek_exchange> describeExchange(size_t index);
  Record<nek_sharing> describeSharing(const std::optional<Element> &element);
  Record<nek_cell> describeCell(const Element &geometry);
  Record<nek_samples> describeSamples(const Block &block);
  Record<nek_block> describeBlock(size_t index);
  Record<nek_function> describeFunction(const Function &function);
  Record<nek_param> describeParam(const Param &param);
  Record<nek_part> describePart(size_t op, size_t index);
  Record<nek_operator> describeOperator(size_t index);
  void describeImage(Record<nek_module> &record);

  llvm::GlobalVariable *define(Constant *value);
  Constant *declare(llvm::StringRef kernel);
  Constant *null() {
    return Constant::getNullValue(llvm::PointerType::getUnqual(context));
  }
  Constant *string(llvm::StringRef text) {
    return define(llvm::ConstantDataArray::getString(context, text));
  }

  // These give pointers to arrays, or null for empty ones.
  Constant *words(ArrayRef<Constant *> values) {
    return values.empty() ? null()
                          : define(llvm::ConstantStruct::getAnon(values));
  }
  template <typename Number>
  Constant *numbers(const std::vector<Number> &values) {
    return values.empty()
               ? null()
               : define(llvm::ConstantDataArray::get(context, values));
  }
  Constant *integers(const std::vector<int> &values) {
    return numbers(std::vector<int64_t>(values.begin(), values.end()));
  }
  template <typename Describe>
  Constant *records(size_t count, Describe describe) {
    llvm::SmallVector<Constant *> all;
    for (size_t index = 0; index < count; ++index)
      llvm::append_range(all, describe(index).words);
    return words(all);
  }

  const Abi &abi;
  const Program &program;
  llvm::Module &module;
  llvm::LLVMContext &context;
  Layouts layouts;
  Symmetries symmetries;
};

} // namespace

llvm::GlobalVariable *DescriptorBuilder::define(Constant *value) {
  auto *global = new llvm::GlobalVariable(
      module, value->getType(), /*isConstant=*/true,
      llvm::GlobalValue::PrivateLinkage, value, "descriptor");
  global->setAlignment(llvm::Align(kWordBytes));
  return global;
}

Constant *DescriptorBuilder::declare(llvm::StringRef kernel) {
  llvm::FunctionCallee function =
      module.getOrInsertFunction(kernel, llvm::Type::getVoidTy(context));
  return llvm::cast<Constant>(function.getCallee());
}

Record<nek_kernel> DescriptorBuilder::describeKernel(const KernelInfo *kernel,
                                                     Target target) {
  Record<nek_kernel> record(context);
  if (!kernel)
    return record;
  auto describeSlot = [&](size_t index) {
    return Record<nek_slot>(context)
        .set(&nek_slot::kind, kernel->slots[index].kind)
        .set(&nek_slot::index, kernel->slots[index].index);
  };
  if (target == Target::Cpu)
    record.point(&nek_kernel::function, declare(kernel->symbol));
  return record.point(&nek_kernel::name, string(kernel->symbol))
      .set(&nek_kernel::n_slots, kernel->slots.size())
      .point(&nek_kernel::slots, records(kernel->slots.size(), describeSlot))
      .set(&nek_kernel::width, kernel->width)
      .set(&nek_kernel::scratch_bytes, kernel->scratchBytes)
      .set(&nek_kernel::threads, kernel->threads)
      .set(&nek_kernel::shared_bytes, kernel->sharedBytes);
}

Record<nek_face> DescriptorBuilder::describeFace(ArrayRef<int> vertices) {
  Record<nek_face> record(context);
  llvm::transform(vertices, record.find(&nek_face::vertices), [&](int vertex) {
    return llvm::ConstantInt::get(record.word, vertex);
  });
  return record.set(&nek_face::n_vertices, vertices.size());
}

Record<nek_face_set> DescriptorBuilder::describeFaceSet(const FaceSet &set) {
  return Record<nek_face_set>(context)
      .set(&nek_face_set::kind, set.kind)
      .point(&nek_face_set::tag, string(set.tag))
      .set(&nek_face_set::n_vertices, set.vertices)
      .set(&nek_face_set::face, set.face.value_or(-1))
      .set(&nek_face_set::n_neighbours, set.neighbours.size())
      .point(&nek_face_set::neighbours, integers(set.neighbours));
}

Record<nek_exchange> DescriptorBuilder::describeExchange(size_t index) {
  const Exchange &exchange = program.exchanges[index];
  Table points = vertexWeights(exchange.rule);
  return Record<nek_exchange>(context)
      .set(&nek_exchange::n_components, exchange.components)
      .set(&nek_exchange::n_vertices, points.columns)
      .set(&nek_exchange::n_points, points.rows)
      .point(&nek_exchange::points, numbers(points.values))
      .set(&nek_exchange::is_position, symmetries.positions.contains(index));
}

Record<nek_sharing>
DescriptorBuilder::describeSharing(const std::optional<Element> &element) {
  Record<nek_sharing> record(context);
  if (!element)
    return record;
  if (std::optional<std::string> obstacle = whyDiscontinuous(*element))
    return record.point(&nek_sharing::obstacle, string(*obstacle));

  std::vector<int> starts = {0};
  std::vector<int32_t> allLayouts, dofs;
  std::vector<int8_t> signs;
  std::vector<Entity> all = entities(element->shape);
  for (int orientation : llvm::seq(NEK_ORIENTATIONS))
    for (const Entity &entity : all) {
      int size = static_cast<int>(entity.size());
      Entity oriented = entity;
      if (nek_has_orientation(size, orientation))
        for (int i : llvm::seq(size))
          oriented[i] = entity[nek_oriented_vertex(size, orientation, i)];
      SharedDofs shared = layouts.find(*element, oriented);
      allLayouts.push_back(shared.layout);
      llvm::append_range(dofs, shared.dofs);
      llvm::append_range(signs, shared.signs);
      if (orientation == 0)
        starts.push_back(static_cast<int>(dofs.size()));
    }
  if (!llvm::is_contained(signs, -1))
    signs.clear();
  return record.point(&nek_sharing::starts, integers(starts))
      .point(&nek_sharing::layouts, numbers(allLayouts))
      .point(&nek_sharing::dofs, numbers(dofs))
      .point(&nek_sharing::signs, numbers(signs));
}

Record<nek_cell> DescriptorBuilder::describeCell(const Element &geometry) {
  std::vector<int> vertexNodes(vertices(geometry.shape).size());
  for (auto [vertex, node] : llvm::enumerate(vertexNodes))
    node = nodeAtVertex(geometry, static_cast<int>(vertex)).value();
  std::vector<Entity> allEdges = edges(geometry.shape);
  std::vector<int32_t> allTurns;
  for (const std::vector<int> &turn : turns(geometry))
    llvm::append_range(allTurns, turn);
  std::vector<double> allNodes;
  for (const Point &node : nodes(geometry))
    llvm::append_range(allNodes, ArrayRef(node).take_front(program.dim));
  return Record<nek_cell>(context)
      .point(&nek_cell::nodes, numbers(allNodes))
      .set(&nek_cell::n_vertices, vertexNodes.size())
      .point(&nek_cell::vertex_nodes, integers(vertexNodes))
      .set(&nek_cell::n_edges, allEdges.size())
      .point(&nek_cell::edges,
             records(allEdges.size(),
                     [&](size_t i) { return describeFace(allEdges[i]); }))
      .set(&nek_cell::n_turns, allTurns.size() / dofCount(geometry))
      .point(&nek_cell::turns, numbers(allTurns));
}

Record<nek_samples> DescriptorBuilder::describeSamples(const Block &block) {
  auto [rule, isExact] = jacobianSamples(program, block);
  std::vector<int> counts;
  std::vector<double> all;
  for (int direction = 0; rule && direction < program.dim; ++direction) {
    counts.push_back(rule->counts[direction]);
    llvm::append_range(all, points(*rule, direction));
  }
  return Record<nek_samples>(context)
      .point(&nek_samples::counts, integers(counts))
      .point(&nek_samples::points, numbers(all))
      .set(&nek_samples::is_exact, isExact);
}

Record<nek_block> DescriptorBuilder::describeBlock(size_t index) {
  const Block &block = program.blocks[index];
  std::vector<double> affineVertices;
  if (block.affine)
    for (const Point &vertex : vertices(block.shape))
      llvm::append_range(affineVertices,
                         ArrayRef(vertex).take_front(program.dim));

  auto describeElement = [&](size_t space) {
    return Record<nek_element>(context)
        .set(&nek_element::n_dofs, abi.localDofs(index, space))
        .nest(&nek_element::nodes,
              describeKernel(
                  abi.findKernel(Target::Cpu, KernelRole::Nodes, index, space)))
        .nest(&nek_element::sharing, describeSharing(block.elements[space]));
  };
  const KernelInfo *jacobian =
      abi.findKernel(Target::Cpu, KernelRole::Jacobian, index);
  return Record<nek_block>(context)
      .point(&nek_block::name, string(block.name))
      .point(&nek_block::shape, string(name(block.shape)))
      .set(&nek_block::n_nodes, dofCount(block.geometry))
      .point(&nek_block::affine_vertices, numbers(affineVertices))
      .set(&nek_block::interleave, block.interleave)
      .point(&nek_block::elements,
             records(program.spaces.size(), describeElement))
      .nest(&nek_block::jacobian, describeKernel(jacobian))
      .set(&nek_block::n_samples, jacobian ? jacobian->storedValues : 0)
      .nest(&nek_block::samples, describeSamples(block))
      .nest(&nek_block::cell, describeCell(block.geometry))
      .set(&nek_block::n_faces, faces(block.shape).size())
      .point(&nek_block::faces,
             records(faces(block.shape).size(), [&](size_t i) {
               return describeFace(faces(block.shape)[i]);
             }));
}

Record<nek_function>
DescriptorBuilder::describeFunction(const Function &function) {
  return Record<nek_function>(context)
      .point(&nek_function::name, string(function.name))
      .set(&nek_function::role,
           function.isShare ? NEK_SHARE : static_cast<nek_role>(function.role))
      .set(&nek_function::space, function.space)
      .set(&nek_function::n_components, function.components);
}

Record<nek_param> DescriptorBuilder::describeParam(const Param &param) {
  return Record<nek_param>(context)
      .point(&nek_param::name, string(param.name))
      .set(&nek_param::size, param.size)
      .set(&nek_param::rank, param.extents.size())
      .point(&nek_param::extents, integers(param.extents))
      .point(&nek_param::defaults, numbers(param.defaults));
}

Record<nek_kernels> DescriptorBuilder::describeKernels(Target target, size_t op,
                                                       size_t part) {
  const KernelInfo *setup =
      abi.findKernelOfPart(target, KernelRole::Setup, op, part);
  const KernelInfo *apply =
      abi.findKernelOfPart(target, KernelRole::Apply, op, part);
  return Record<nek_kernels>(context)
      .nest(&nek_kernels::setup, describeKernel(setup, target))
      .nest(&nek_kernels::apply, describeKernel(apply, target))
      .set(&nek_kernels::stored_values, apply ? apply->storedValues : 0);
}

Record<nek_part> DescriptorBuilder::describePart(size_t op, size_t index) {
  const Operator::Part &part = program.operators[op].parts[index];
  return Record<nek_part>(context)
      .set(&nek_part::block, part.block)
      .set(&nek_part::stage, part.stage)
      .set(&nek_part::selection, part.selection.value_or(-1))
      .set(&nek_part::division, divisionOf(program, part))
      .nest(&nek_part::cpu, describeKernels(Target::Cpu, op, index))
      .nest(&nek_part::gpu, describeKernels(Target::Cuda, op, index));
}

static nek_result resultOf(const Operator &op) {
  switch (op.kind) {
  case Operator::Kind::Form:
    return op.isNumber ? NEK_RESULT_NUMBER : NEK_RESULT_FUNCTIONS;
  case Operator::Kind::Diagonal:
    return NEK_RESULT_DIAGONAL;
  case Operator::Kind::Matrix:
    return NEK_RESULT_MATRIX;
  }
  llvm_unreachable("unknown kind of operator");
}

/// Whether y is linear in x. Traces that are not fixed carry x between parts.
static bool isLinear(const Program &program, const Operator &op) {
  using Stage = Operator::Part::Stage;
  std::vector<algebra::Expr> values;
  std::vector<int> exchanges;
  for (const Operator::Part &part : op.parts)
    for (const Integral &integral : part.integrals)
      for (const Term &term : integral.terms) {
        if (part.stage != Stage::FixedTraces)
          values.push_back(term.value);
        if (part.stage == Stage::Traces)
          exchanges.push_back(term.function);
      }
  auto isInput = [&](unsigned id) {
    const Leaf &leaf = program.leaves[id];
    if (leaf.kind == Leaf::Kind::OwnTrace ||
        leaf.kind == Leaf::Kind::NeighbourTrace)
      return llvm::is_contained(exchanges, leaf.index);
    return leaf.kind == Leaf::Kind::Function &&
           llvm::is_contained(op.inputs, leaf.index);
  };
  return !op.inputs.empty() &&
         algebra::isLinear(program.graph, values, isInput);
}

Record<nek_operator> DescriptorBuilder::describeOperator(size_t index) {
  const Operator &op = program.operators[index];
  return Record<nek_operator>(context)
      .point(&nek_operator::name, string(op.name))
      .set(&nek_operator::n_inputs, op.inputs.size())
      .point(&nek_operator::inputs, integers(op.inputs))
      .set(&nek_operator::n_outputs, op.outputs.size())
      .point(&nek_operator::outputs, integers(op.outputs))
      .set(&nek_operator::result, resultOf(op))
      .set(&nek_operator::n_columns, op.columns.size())
      .point(&nek_operator::columns, integers(op.columns))
      .set(&nek_operator::action, op.action)
      .set(&nek_operator::is_hidden, op.hidden)
      .set(&nek_operator::inverse_mass, op.inverseMass)
      .set(&nek_operator::is_linear, isLinear(program, op))
      .set(&nek_operator::rotations, symmetries.rotations[index])
      .set(&nek_operator::n_parts, op.parts.size())
      .point(&nek_operator::parts, records(op.parts.size(), [&](size_t i) {
        return describePart(index, i);
      }));
}

void DescriptorBuilder::describeImage(Record<nek_module> &record) {
  const std::string &bytes = abi.gpuImage.bytes;
  // Only an alias is exported, which another library could interpose. Variants
  // share it.
  llvm::GlobalAlias *image = module.getNamedAlias(abi.imageSymbol());
  if (!image)
    image = llvm::GlobalAlias::create(
        llvm::GlobalValue::ExternalLinkage, abi.imageSymbol(),
        define(llvm::ConstantDataArray::getString(context, bytes,
                                                  /*AddNull=*/false)));
  record.point(&nek_module::gpu_image, image->getAliasee())
      .set(&nek_module::gpu_image_bytes, bytes.size())
      .set(&nek_module::cuda_version, abi.gpuImage.cudaVersion)
      .point(&nek_module::gpu_architectures, string(joinNames(abi.gpus, ",")));
}

llvm::GlobalVariable *DescriptorBuilder::build(Constant *next) {
  llvm::SmallVector<Constant *> spaces;
  for (const std::string &space : program.spaces)
    spaces.push_back(string(space));

  Record<nek_module> record(context);
  record.set(&nek_module::abi_version, NEK_ABI_VERSION)
      .set(&nek_module::value_bytes, abi.valueBytes())
      .point(&nek_module::cpu_features,
             string(llvm::join(abi.cpu.features, ",")))
      .point(&nek_module::cpu, string(abi.cpu.name))
      .set(&nek_module::dim, program.dim)
      .set(&nek_module::n_spaces, spaces.size())
      .point(&nek_module::spaces, words(spaces))
      .set(&nek_module::n_blocks, program.blocks.size())
      .point(&nek_module::blocks,
             records(program.blocks.size(),
                     [&](size_t i) { return describeBlock(i); }))
      .set(&nek_module::n_functions, program.functions.size())
      .point(&nek_module::functions,
             records(program.functions.size(),
                     [&](size_t i) {
                       return describeFunction(program.functions[i]);
                     }))
      .set(&nek_module::n_params, program.params.size())
      .point(
          &nek_module::params,
          records(program.params.size(),
                  [&](size_t i) { return describeParam(program.params[i]); }))
      .set(&nek_module::n_operators, program.operators.size())
      .point(&nek_module::operators,
             records(program.operators.size(),
                     [&](size_t i) { return describeOperator(i); }))
      .set(&nek_module::n_face_sets, program.faceSets.size())
      .point(&nek_module::face_sets,
             records(program.faceSets.size(),
                     [&](size_t i) {
                       return describeFaceSet(program.faceSets[i]);
                     }))
      .set(&nek_module::n_exchanges, program.exchanges.size())
      .point(&nek_module::exchanges,
             records(program.exchanges.size(),
                     [&](size_t i) { return describeExchange(i); }));
  if (!abi.gpus.empty())
    describeImage(record);
  if (next)
    record.point(&nek_module::next_variant, next);
  return define(llvm::ConstantStruct::getAnon(record.words));
}

void addDescriptor(ArrayRef<Abi> variants, llvm::Module &module) {
  llvm::GlobalVariable *descriptor = nullptr;
  for (const Abi &abi : llvm::reverse(variants))
    descriptor = DescriptorBuilder(abi, module).build(descriptor);
  descriptor->setName(variants.front().descriptorSymbol());
  descriptor->setLinkage(llvm::GlobalValue::ExternalLinkage);
  descriptor->setDSOLocal(false);
}

} // namespace nekc
