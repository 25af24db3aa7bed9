// Which elements meet at which faces, found without libnek.

#ifndef NEKC_ORACLE_ADJACENCY_H
#define NEKC_ORACLE_ADJACENCY_H

#include "oracle/Mesh.h"
#include "program/Program.h"

namespace nekc::harness {

/// One side of a face. Of two sides, the lesser is the plus side.
struct FaceSide {
  int block = 0;
  int element = 0;
  int face = 0;

  auto operator<=>(const FaceSide &) const = default;
};

/// Whether the operator needs a mesh with vertex numbers.
bool usesFaces(const Program &program, const Operator &op);

/// The names of the program's tags.
std::set<std::string> tagsOf(const Program &program);

class Adjacency {
public:
  /// Elements without vertex numbers have no faces here.
  Adjacency(const Program &program, llvm::ArrayRef<Mesh> meshes);

  /// In ascending order.
  std::vector<FaceSide> sides() const;

  /// In the face's lattice order.
  llvm::SmallVector<int64_t, 4> verticesOf(FaceSide side) const;
  FaceKey keyOf(FaceSide side) const;

  std::optional<FaceSide> neighbourOf(FaceSide side) const;

  /// As a `Side` leaf has it: 0 outside the set, -1 on a minus side, else 1.
  int signIn(const FaceSet &set, const Tags &tags, FaceSide side) const;

  /// Those of the part's block that it is for.
  std::vector<int> elementsOf(const Operator::Part &part,
                              const Tags &tags) const;

private:
  int faceCount(int block) const;

  const Program &program;
  llvm::ArrayRef<Mesh> meshes;
  /// By block, then lattice vertex: its place among an element's numbers.
  std::vector<std::vector<int>> places;
  /// [block][element][face]. A boundary face has itself.
  std::vector<std::vector<FaceSide>> neighbours;
};

} // namespace nekc::harness

#endif // NEKC_ORACLE_ADJACENCY_H
