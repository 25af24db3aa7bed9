// A small conforming mesh of any shapes, grown by gluing cells together.

#include "oracle/Patch.h"

#include "element/Face.h"

#include "nek_module.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <Eigen/LU>

#include <numeric>

namespace nekc::harness {
namespace {

using Vector = Eigen::Vector3d;

/// In units of the reference cell, whose side is 2.
constexpr double kSkew = 0.15, kWobble = 0.05, kBend = 0.05;

/// A face with no neighbour yet.
struct OpenFace {
  int block = 0;
  /// In the face's lattice order.
  std::vector<int64_t> vertices;
  /// From its cell's centre to its own.
  Vector outward;
  /// The cells between it and the first.
  int depth = 0;
};

class Patch {
public:
  Patch(const Program &program, Random &random)
      : program(program), dim(program.dim), random(random),
        cells(program.blocks.size()) {}

  void addCell(int block);
  std::vector<Mesh> finish();

private:
  Vector randomVector();
  std::optional<OpenFace> takeFace(int block);

  /// Columns: a face's edges from its first vertex, the way from there to
  /// `inside`, and the unused directions.
  Eigen::Matrix3d frame(llvm::ArrayRef<Vector> face,
                        const Vector &inside) const;

  /// Adds the vertices that are still -1, at `origin + map * xi`.
  void place(int block, std::vector<int64_t> numbers, const Vector &origin,
             const Eigen::Matrix3d &map, std::optional<int> gluedFace,
             int depth);

  const Program &program;
  int dim;
  Random &random;
  std::vector<Vector> points;
  /// By block, then element.
  std::vector<std::vector<std::vector<int64_t>>> cells;
  std::vector<OpenFace> open;
  /// By two blocks and the vertices of a face.
  std::map<std::tuple<int, int, size_t>, int> meetings;
};

} // namespace

static std::vector<Vector> cornersOf(Shape shape) {
  std::vector<Vector> corners;
  for (const Point &xi : vertices(shape))
    corners.emplace_back(xi.data());
  return corners;
}

template <typename Indices>
static std::vector<Vector> pick(llvm::ArrayRef<Vector> points,
                                const Indices &indices) {
  std::vector<Vector> picked;
  picked.reserve(indices.size());
  for (auto index : indices)
    picked.push_back(points[index]);
  return picked;
}

static Vector centreOf(llvm::ArrayRef<Vector> points) {
  return std::accumulate(points.begin(), points.end(), Vector(0, 0, 0)) /
         static_cast<double>(points.size());
}

Vector Patch::randomVector() {
  Vector vector(0, 0, 0);
  for (int d : llvm::seq(dim))
    vector[d] = random.uniform();
  return vector;
}

std::optional<OpenFace> Patch::takeFace(int block) {
  auto meetingsAt = [&](const OpenFace &face) -> int & {
    return meetings[{std::min(block, face.block), std::max(block, face.block),
                     face.vertices.size()}];
  };
  auto fits = [&](const OpenFace &face) {
    return !facesWith(program.blocks[block].shape, face.vertices.size())
                .empty();
  };
  // Closing the oldest cells leaves some with no boundary face.
  random.shuffle(open);
  auto best = std::ranges::min_element(open, {}, [&](const OpenFace &face) {
    return std::tuple(!fits(face), meetingsAt(face) > 0, face.depth);
  });
  if (best == open.end() || !fits(*best))
    return std::nullopt;
  OpenFace face = *best;
  ++meetingsAt(face);
  open.erase(best);
  return face;
}

Eigen::Matrix3d Patch::frame(llvm::ArrayRef<Vector> face,
                             const Vector &inside) const {
  Eigen::Matrix3d columns = Eigen::Matrix3d::Identity();
  for (int d : llvm::seq(dim - 1))
    columns.col(d) = face[d + 1] - face[0];
  columns.col(dim - 1) = inside - face[0];
  return columns;
}

void Patch::place(int block, std::vector<int64_t> numbers, const Vector &origin,
                  const Eigen::Matrix3d &map, std::optional<int> gluedFace,
                  int depth) {
  const Shape shape = program.blocks[block].shape;
  for (auto [number, xi] : llvm::zip_equal(numbers, cornersOf(shape))) {
    if (number < 0) {
      number = std::ssize(points);
      points.emplace_back(origin + map * xi);
    }
  }
  const Vector centre = centreOf(pick(points, numbers));
  for (auto [index, own] : llvm::enumerate(faces(shape))) {
    if (gluedFace == static_cast<int>(index))
      continue;
    std::vector<int64_t> face;
    face.reserve(own.size());
    for (int vertex : own)
      face.push_back(numbers[vertex]);
    open.push_back({block, face, centreOf(pick(points, face)) - centre, depth});
  }
  cells[block].push_back(std::move(numbers));
}

void Patch::addCell(int block) {
  const Shape shape = program.blocks[block].shape;
  const std::vector<Vector> corners = cornersOf(shape);
  std::vector<int64_t> numbers(corners.size(), -1);
  const std::optional<OpenFace> base = takeFace(block);
  if (!base) {
    Eigen::Matrix3d map = Eigen::Matrix3d::Identity();
    for (int d : llvm::seq(dim))
      map.col(d) += kSkew * randomVector();
    return place(block, numbers, randomVector(), map, std::nullopt, 0);
  }

  const int count = static_cast<int>(base->vertices.size());
  const std::vector<int> alike = facesWith(shape, count);
  const int face = alike[random.below(alike.size())];
  int orientation = 0;
  do
    orientation = static_cast<int>(random.below(NEK_ORIENTATIONS));
  while (nek_has_orientation(count, orientation) == 0);
  std::vector<int64_t> onto;
  for (int i : llvm::seq(count))
    numbers[faces(shape)[face][i]] = onto.emplace_back(
        base->vertices[nek_oriented_vertex(count, orientation, i)]);

  // A frame's inverse has the face's normal as a row, and 1 / height as its
  // length. The new centre is about as high above the face as in the reference
  // cell, and over its middle, so that cells stay well shaped.
  const std::vector<Vector> from = pick(corners, faces(shape)[face]),
                            to = pick(points, onto);
  const Eigen::Matrix3d inverse = frame(from, centreOf(corners)).inverse();
  const Vector normal =
      frame(to, to[0] + base->outward).inverse().row(dim - 1).normalized();
  const Vector centre = centreOf(to) + (normal + kSkew * randomVector()) /
                                           inverse.row(dim - 1).norm();
  const Eigen::Matrix3d map = frame(to, centre) * inverse;
  place(block, numbers, to[0] - map * from[0], map, face, base->depth + 1);
}

/// A smooth displacement of each point in a list.
static std::vector<double> bending(llvm::ArrayRef<double> points, int dim) {
  std::vector<double> moves(points.size());
  for (size_t start = 0; start < points.size(); start += dim)
    for (int d : llvm::seq(dim))
      moves[start + d] =
          kBend * std::sin(0.6 * points[start + d] +
                           0.5 * points[start + (d + 1) % dim] + d);
  return moves;
}

std::vector<Mesh> Patch::finish() {
  std::vector<int64_t> renumbered(points.size());
  std::iota(renumbered.begin(), renumbered.end(), 0);
  random.shuffle(renumbered);

  std::vector<bool> isPinned(points.size());
  std::vector<std::vector<int64_t>> numbers(cells.size());
  for (auto [block, ofBlock, flat] :
       llvm::zip_equal(program.blocks, cells, numbers)) {
    random.shuffle(ofBlock);
    for (const std::vector<int64_t> &cell : ofBlock) {
      for (int64_t vertex : cell) {
        flat.push_back(renumbered[vertex]);
        isPinned[vertex] = isPinned[vertex] || block.affine;
      }
    }
  }
  std::vector<double> positions(points.size() * dim);
  double reach = 0;
  for (auto [vertex, point] : llvm::enumerate(points)) {
    const Vector moved =
        point + (isPinned[vertex] ? 0 : kWobble) * randomVector();
    std::copy_n(moved.data(), dim, &positions[renumbered[vertex] * dim]);
    reach = std::max(reach, moved.cwiseAbs().maxCoeff());
  }

  // Nodes bend by what the vertices do not interpolate, and so those stay.
  std::vector<Mesh> meshes;
  for (auto [block, flat] : llvm::zip_equal(program.blocks, numbers)) {
    Mesh &mesh = meshes.emplace_back(makeMesh(block.geometry, positions, flat));
    const std::vector<double> moves = bending(mesh.coordinates, dim);
    const Mesh straight =
        makeMesh(block.geometry, bending(positions, dim), flat);
    for (auto [x, move, linear] :
         llvm::zip_equal(mesh.coordinates, moves, straight.coordinates))
      x = 0.5 + 0.45 * (x + (move - linear)) / reach;
  }
  return meshes;
}

std::vector<Mesh> growPatch(const Program &program, llvm::ArrayRef<int> counts,
                            Random &random) {
  std::vector<int> blocks;
  for (auto [block, count] : llvm::enumerate(counts))
    blocks.insert(blocks.end(), count, static_cast<int>(block));
  random.shuffle(blocks);
  Patch patch(program, random);
  for (int block : blocks)
    patch.addCell(block);
  return patch.finish();
}

} // namespace nekc::harness
