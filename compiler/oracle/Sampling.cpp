// Random meshes, numberings and data for a program.

#include "oracle/Sampling.h"

#include "oracle/Patch.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <numeric>
#include <utility>

namespace nekc::harness {

/// The DoFs of the function 1.
static std::vector<double> unity(const Element &element) {
  if (element.family == Family::Lagrange || element.family == Family::Points)
    return std::vector<double>(dofCount(element), 1);

  const Table atVertices = tabulate(element, vertices(element.shape));
  std::vector<double> dofs(atVertices.columns);
  if (element.family == Family::Orthogonal) {
    dofs[0] = 1 / atVertices(0, 0);
    return dofs;
  }
  // The modified basis has a mode for each vertex, and the rest vanish there.
  for (int vertex = 0; vertex < atVertices.rows; ++vertex)
    for (int dof = 0; dof < atVertices.columns; ++dof)
      dofs[dof] += std::round(atVertices(vertex, dof));
  return dofs;
}

bool takesMap(const Program &program, const Operator &op, size_t space) {
  const std::vector<int> &side =
      op.inverseMass == Operator::InverseMass::Inputs ? op.inputs : op.outputs;
  return space > kPointsSpace &&
         (op.inverseMass == Operator::InverseMass::None ||
          llvm::none_of(side, [&](int function) {
            return std::cmp_equal(program.functions[function].space, space);
          }));
}

std::vector<std::vector<double>> unities(const Program &program, size_t space) {
  std::vector<std::vector<double>> byBlock;
  for (const Block &block : program.blocks) {
    const std::optional<Element> &element = block.elements[space];
    byBlock.push_back(element ? unity(*element) : std::vector<double>());
  }
  return byBlock;
}

/// NaN where no element has a DoF.
static std::vector<double>
functionOne(const Program &program, const Numbering &numbering, size_t space) {
  std::vector<double> values(numbering.size, NAN);
  for (auto [one, places] :
       llvm::zip_equal(unities(program, space), numbering.byBlock))
    for (auto [index, place] : llvm::enumerate(places))
      values[place] = one[index % one.size()];
  return values;
}

static std::vector<double> shares(const Numbering &numbering,
                                  const Operator &op) {
  std::vector<double> values(numbering.size);
  for (const Operator::Part &part : op.parts)
    for (int32_t place : numbering.byBlock[part.block])
      ++values[place];
  for (double &value : values)
    value = 1 / value;
  return values;
}

namespace {

class Sampler {
public:
  Sampler(const Program &program, const Operator &op)
      : program(program), op(op) {}

  Sample draw(int width, bool useMaps, Distribution distribution);

private:
  void drawMeshes(int width);
  Numbering drawMap(size_t space);
  std::vector<double> drawFunction(const Function &function,
                                   Distribution distribution);
  std::vector<double> drawParam(const Param &param);

  const Program &program;
  const Operator &op;
  Random random;
  Sample sample;
};

} // namespace

Numbering Sampler::drawMap(size_t space) {
  // Only DoFs with one value in the function 1 are joined, so that it survives.
  std::map<double, std::vector<int32_t>> byValue;
  Numbering numbering;
  for (auto [one, mesh] :
       llvm::zip_equal(unities(program, space), sample.meshes)) {
    std::vector<int32_t> &map = numbering.byBlock.emplace_back();
    for (int64_t element = 0; element < mesh.elements; ++element) {
      for (double value : one) {
        std::vector<int32_t> &earlier = byValue[value];
        if (!earlier.empty() && random.below(3) == 0)
          map.push_back(earlier[random.below(earlier.size())]);
        else
          map.push_back(earlier.emplace_back(numbering.size++));
      }
    }
  }

  std::vector<int32_t> renumbered(++numbering.size);
  std::iota(renumbered.begin(), renumbered.end(), 0);
  random.shuffle(renumbered);
  for (std::vector<int32_t> &map : numbering.byBlock)
    for (int32_t &dof : map)
      dof = renumbered[dof];
  return numbering;
}

std::vector<double> Sampler::drawFunction(const Function &function,
                                          Distribution distribution) {
  const Numbering &numbering = sample.numberings[function.space];
  if (function.isShare)
    return shares(numbering, op);
  const std::vector<double> one =
      functionOne(program, numbering, function.space);
  std::vector<double> values;
  for (int component = 0; component < function.components; ++component)
    for (double dof : one)
      values.push_back(distribution.mean * dof +
                       distribution.spread * random.uniform());
  return values;
}

/// Near the default, which is likely to be a value for which the form is meant.
std::vector<double> Sampler::drawParam(const Param &param) {
  std::vector<double> values = param.defaults;
  if (values.empty())
    values.assign(param.size, 1);
  double largest = 0;
  for (double value : values)
    largest = std::max(largest, std::abs(value));
  for (double &value : values)
    value += 0.2 * (largest > 0 ? largest : 1) * std::abs(random.uniform());
  return values;
}

void Sampler::drawMeshes(int width) {
  // Odd, and more than one batch or group.
  std::vector<int> counts;
  counts.reserve(program.blocks.size());
  for (const Block &block : program.blocks)
    counts.push_back((std::max(width, block.interleave) + 2) | 1);
  if (!usesFaces(program, op)) {
    for (auto [block, count] : llvm::zip_equal(program.blocks, counts))
      sample.meshes.push_back(
          looseElements(block.geometry, block.affine, count, random));
    return;
  }
  sample.meshes = growPatch(program, counts, random);
  const Adjacency adjacency(program, sample.meshes);
  for (const std::string &tag : tagsOf(program)) {
    std::set<FaceKey> &tagged = sample.tags[tag];
    std::vector<FaceSide> sides = adjacency.sides();
    random.shuffle(sides);
    // Every other boundary face, and every other interior one.
    std::array<int, 2> seen = {};
    for (FaceSide side : sides)
      if (seen[adjacency.neighbourOf(side) ? 1 : 0]++ % 2 == 0)
        tagged.insert(adjacency.keyOf(side));
  }
}

Sample Sampler::draw(int width, bool useMaps, Distribution distribution) {
  drawMeshes(width);
  for (size_t space = 0; space < program.spaces.size(); ++space)
    sample.numberings.push_back(useMaps && takesMap(program, op, space)
                                    ? drawMap(space)
                                    : layOut(program, sample.meshes, space));
  for (const Function &function : program.functions)
    sample.functions.push_back(drawFunction(function, distribution));
  for (const Param &param : program.params)
    sample.params.push_back(drawParam(param));
  return std::move(sample);
}

Sample drawSample(const Program &program, const Operator &op, int width,
                  bool useMaps, Distribution distribution) {
  return Sampler(program, op).draw(width, useMaps, distribution);
}

} // namespace nekc::harness
