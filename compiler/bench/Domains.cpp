// The meshes on which `nekc bench` times an operator.

#include "bench/Domains.h"

#include "bench/Timing.h"
#include "harness/Jit.h"
#include "oracle/Sampling.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cmath>

using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;

namespace nekc::harness {
namespace {

/// What `--mesh` reads.
struct MeshFile {
  std::vector<double> points;
  /// By the name of a shape.
  std::map<std::string, std::vector<int64_t>> cells;
};

bool fromJSON(const llvm::json::Value &value, MeshFile &file,
              llvm::json::Path path) {
  llvm::json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("points", file.points) &&
         mapper.map("cells", file.cells);
}

class DomainBuilder {
public:
  DomainBuilder(const LoadedModule &module, size_t index,
                const BenchOptions &options);

  Expected<Domain> build();

private:
  bool isMatrix() const { return op.kind == Operator::Kind::Matrix; }
  /// The values that count, for one element of each of the operator's blocks.
  double valuesPerElement() const;
  /// On each block, if no DoF is shared.
  int64_t looseCount() const;

  Error chooseMaps();
  /// A block's boxes in each direction.
  int64_t gridSide(int block) const;
  void makeGrids();
  Error readMesh(const std::string &path);
  void shareOutBoundary();

  const LoadedModule &module;
  const Program &program;
  const Operator &op;
  const nek_operator &described;
  const BenchOptions &options;
  std::vector<int> counted;
  std::set<int> blocks;
  Random random;
  Domain domain;
};

} // namespace

DomainBuilder::DomainBuilder(const LoadedModule &module, size_t index,
                             const BenchOptions &options)
    : module(module), program(module.abi.program), op(program.operators[index]),
      described(module.descriptor.operators[index]), options(options) {
  for (int64_t function : countedFunctions(module.descriptor, described))
    counted.push_back(static_cast<int>(function));
  for (const Operator::Part &part : op.parts)
    blocks.insert(part.block);
  domain.meshes.resize(program.blocks.size());
}

double DomainBuilder::valuesPerElement() const {
  int64_t values = 0;
  for (int block : blocks)
    values += isMatrix() && !options.csr ? module.abi.matrixEntries(block, op)
                                         : module.abi.localSize(block, counted);
  return static_cast<double>(values);
}

int64_t DomainBuilder::looseCount() const {
  return options.elements.value_or(
      std::max(1L, std::lround(options.dofs / valuesPerElement())));
}

Error DomainBuilder::chooseMaps() {
  for (int64_t function : usedFunctions(described)) {
    const int space = program.functions[function].space;
    auto isContinuous = [&](int block) {
      return !module.descriptor.blocks[block].elements[space].sharing.obstacle;
    };
    if (!takesMap(program, op, space) || !llvm::all_of(blocks, isContinuous))
      continue;
    domain.continuous.insert(space);
    domain.isTurned |=
        program.blocks[*blocks.begin()].elements[space]->family ==
        Family::Modified;
  }
  if (!domain.continuous.empty())
    return Error::success();
  return createStringError(
      formatv("--mapped needs a space that can be continuous, and operator "
              "`{0}` has none",
              op.name));
}

int64_t DomainBuilder::gridSide(int block) const {
  const Shape shape = program.blocks[block].shape;
  auto side = [&](double count) { return std::pow(count, 1.0 / program.dim); };

  // A continuous function of degree p has (n p + 1)^dim DoFs on n^dim boxes.
  double components = 0, perBox = 0;
  for (int function : counted) {
    const Function &declared = program.functions[function];
    if (!domain.continuous.contains(declared.space))
      continue;
    components += declared.components;
    perBox += declared.components *
              dofsPerBox(*program.blocks[block].elements[declared.space]);
  }
  if (options.elements || (isMatrix() && !options.csr) || components == 0)
    return std::lround(
        side(static_cast<double>(looseCount()) / cellsPerBox(shape)));
  const double dofs = options.dofs / static_cast<double>(blocks.size());
  return std::lround((side(dofs / components) - 1) / side(perBox / components));
}

void DomainBuilder::makeGrids() {
  int64_t firstVertex = 0;
  for (int index : blocks) {
    const Block &block = program.blocks[index];
    Mesh &mesh = domain.meshes[index];
    mesh = makeGrid(block.geometry, block.affine,
                    std::max<int64_t>(1, gridSide(index)), random);
    for (int64_t &vertex : mesh.vertices)
      vertex += firstVertex;
    firstVertex = *llvm::max_element(mesh.vertices) + 1;
  }
}

Error DomainBuilder::readMesh(const std::string &path) {
  auto text = llvm::MemoryBuffer::getFile(path);
  if (!text)
    return llvm::createFileError(path, text.getError());
  Expected<MeshFile> file = llvm::json::parse<MeshFile>((*text)->getBuffer());
  if (!file)
    return llvm::createFileError(path, file.takeError());

  std::map<Shape, std::vector<int>> blocksByShape;
  for (int block : blocks)
    blocksByShape[program.blocks[block].shape].push_back(block);
  const int64_t pointCount = std::ssize(file->points) / program.dim;
  for (const auto &[shape, alike] : blocksByShape) {
    const llvm::ArrayRef<int64_t> cells = file->cells[std::string(name(shape))];
    const size_t corners = vertices(shape).size();
    auto isPoint = [&](int64_t i) { return i >= 0 && i < pointCount; };
    if (cells.empty() || cells.size() % corners != 0 ||
        file->points.size() % program.dim != 0 || !llvm::all_of(cells, isPoint))
      return createStringError(formatv(
          "{0} must have {1} coordinates for each point, and cells of shape "
          "`{2}` with {3} of those points each",
          path, program.dim, name(shape), corners));
    auto start = [&](size_t share) {
      return cells.size() / corners * share / alike.size() * corners;
    };
    for (auto [share, block] : llvm::enumerate(alike))
      domain.meshes[block] = inFastOrder(
          makeMesh(program.blocks[block].geometry, file->points,
                   cells.take_front(start(share + 1)).drop_front(start(share))),
          program.dim);
  }
  return Error::success();
}

void DomainBuilder::shareOutBoundary() {
  const std::set<std::string> names = tagsOf(program);
  if (names.empty())
    return;
  const Adjacency adjacency(program, domain.meshes);
  std::vector<FaceSide> boundary = adjacency.sides();
  llvm::erase_if(boundary, [&](FaceSide side) {
    return adjacency.neighbourOf(side).has_value();
  });
  auto start = [&](size_t share) {
    return boundary.size() * share / names.size();
  };
  for (auto [share, tag] : llvm::enumerate(names)) {
    std::set<FaceKey> &tagged = domain.tags[tag];
    for (size_t face : llvm::seq(start(share), start(share + 1)))
      tagged.insert(adjacency.keyOf(boundary[face]));
  }
}

Expected<Domain> DomainBuilder::build() {
  if (static_cast<double>(options.elements.value_or(0)) * valuesPerElement() >
      kMaxDofs)
    return createStringError(
        formatv("--elements gives operator `{0}` more than {1:f0} values",
                op.name, kMaxDofs));
  if (options.mapped)
    if (Error error = chooseMaps())
      return error;

  if (options.meshPath) {
    if (Error error = readMesh(*options.meshPath))
      return error;
  } else if (options.mapped || usesFaces(program, op)) {
    makeGrids();
  } else {
    for (int block : blocks)
      domain.meshes[block] =
          looseElements(program.blocks[block].geometry,
                        program.blocks[block].affine, looseCount(), random);
  }
  if (usesFaces(program, op))
    shareOutBoundary();
  for (int64_t function : usedFunctions(described)) {
    const int space = program.functions[function].space;
    domain.unities[space] = unities(program, space);
  }
  return std::move(domain);
}

Expected<Domain> makeDomain(const LoadedModule &module, size_t index,
                            const BenchOptions &options) {
  return DomainBuilder(module, index, options).build();
}

} // namespace nekc::harness
