// Which elements meet at which faces, found without libnek.

#include "oracle/Adjacency.h"

#include "element/Face.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace nekc::harness {

bool usesFaces(const Program &program, const Operator &op) {
  for (const Operator::Part &part : op.parts)
    for (const Integral &integral : part.integrals)
      if (integral.rule.face)
        return true;
  return op.action >= 0 && usesFaces(program, program.operators[op.action]);
}

std::set<std::string> tagsOf(const Program &program) {
  std::set<std::string> names;
  for (const FaceSet &set : program.faceSets)
    if (set.kind == FaceSet::Kind::Tagged)
      names.insert(set.tag);
  return names;
}

Adjacency::Adjacency(const Program &program, llvm::ArrayRef<Mesh> meshes)
    : program(program), meshes(meshes), neighbours(meshes.size()) {
  for (const Block &block : program.blocks)
    places.push_back(vertexPlaces(block.geometry));

  std::vector<std::pair<FaceKey, FaceSide>> keyed;
  for (FaceSide side : sides()) {
    neighbours[side.block].push_back(side);
    keyed.emplace_back(keyOf(side), side);
  }
  llvm::sort(keyed);
  auto join = [&](FaceSide a, FaceSide b) {
    neighbours[a.block][int64_t{a.element} * faceCount(a.block) + a.face] = b;
  };
  for (size_t i = 1; i < keyed.size(); ++i) {
    if (keyed[i - 1].first == keyed[i].first) {
      join(keyed[i - 1].second, keyed[i].second);
      join(keyed[i].second, keyed[i - 1].second);
    }
  }
}

int Adjacency::faceCount(int block) const {
  return static_cast<int>(faces(program.blocks[block].shape).size());
}

std::vector<FaceSide> Adjacency::sides() const {
  std::vector<FaceSide> all;
  for (int block : llvm::seq(static_cast<int>(meshes.size())))
    if (!meshes[block].vertices.empty())
      for (int element : llvm::seq(static_cast<int>(meshes[block].elements)))
        for (int face : llvm::seq(faceCount(block)))
          all.push_back({block, element, face});
  return all;
}

llvm::SmallVector<int64_t, 4> Adjacency::verticesOf(FaceSide side) const {
  const std::vector<int> &place = places[side.block];
  llvm::SmallVector<int64_t, 4> numbers;
  for (int vertex : faces(program.blocks[side.block].shape)[side.face])
    numbers.push_back(meshes[side.block].vertices[side.element * place.size() +
                                                  place[vertex]]);
  return numbers;
}

FaceKey Adjacency::keyOf(FaceSide side) const {
  return faceKey(verticesOf(side));
}

std::optional<FaceSide> Adjacency::neighbourOf(FaceSide side) const {
  const FaceSide other =
      neighbours[side.block]
                [int64_t{side.element} * faceCount(side.block) + side.face];
  return other == side ? std::nullopt : std::optional(other);
}

int Adjacency::signIn(const FaceSet &set, const Tags &tags,
                      FaceSide side) const {
  const std::optional<FaceSide> other = neighbourOf(side);
  if (other.has_value() != (set.kind == FaceSet::Kind::Interior) ||
      (other && !llvm::is_contained(set.neighbours, other->block)) ||
      set.face.value_or(side.face) != side.face ||
      (set.vertices != 0 && set.vertices != std::ssize(verticesOf(side))) ||
      (set.kind == FaceSet::Kind::Tagged &&
       !tags.at(set.tag).contains(keyOf(side))))
    return 0;
  return other && *other < side ? -1 : 1;
}

std::vector<int> Adjacency::elementsOf(const Operator::Part &part,
                                       const Tags &tags) const {
  std::vector<int> elements;
  for (int element : llvm::seq(static_cast<int>(meshes[part.block].elements)))
    if (!part.selection ||
        llvm::any_of(llvm::seq(faceCount(part.block)), [&](int face) {
          return signIn(program.faceSets[*part.selection], tags,
                        {part.block, element, face}) != 0;
        }))
      elements.push_back(element);
  return elements;
}

} // namespace nekc::harness
