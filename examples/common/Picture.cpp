// Writes VTK's unstructured grids. VTK has no pyramid of high order, so all
// elements are cut into straight simplices.

#include "Picture.h"

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>
#include <map>
#include <stdexcept>

using namespace example;

using Index = std::array<int, 3>;

/// The number of each node of a `lagrange` element, by its lattice index.
static std::map<Index, int> getLattice(const std::string &shape, int dim,
                                       int degree) {
  std::map<Index, int> lattice;
  for (int k = 0; k <= (dim > 2 ? degree : 0); ++k)
    for (int j = 0; j <= (dim > 1 ? degree : 0); ++j)
      for (int i = 0; i <= degree; ++i) {
        const int level = shape == "tri" || shape == "tet" ? i + j + k
                          : shape == "prism"               ? i + k
                          : shape == "pyr"                 ? std::max(i, j) + k
                                                           : 0;
        if (level <= degree)
          lattice.emplace(Index{i, j, k}, lattice.size());
      }
  return lattice;
}

/// [simplex][corner]. Freudenthal's simplices are the walks that take each of
/// `dim` steps once. With the right steps, some of them fill each shape.
static std::vector<int> cutIntoSimplices(const std::string &shape, int dim,
                                         size_t nNodes) {
  std::map<Index, int> lattice;
  for (int degree = 1; lattice.size() < nNodes; ++degree)
    lattice = getLattice(shape, dim, degree);
  std::vector<Index> steps = {{1, 0, 0}, {0, 1, 0}, {0, 0, -1}};
  if (shape == "tri" || shape == "tet")
    steps = {{1, 0, 0}, {-1, 1, 0}, {0, -1, 1}};
  steps.resize(dim);
  std::ranges::sort(steps);

  std::vector<int> corners;
  do {
    for (auto [index, node] : lattice) {
      std::vector<int> walk = {node};
      Index at = index;
      for (const Index &step : steps) {
        std::ranges::transform(at, step, at.begin(), std::plus());
        if (lattice.contains(at))
          walk.push_back(lattice.at(at));
      }
      if (walk.size() > steps.size())
        corners.insert(corners.end(), walk.begin(), walk.end());
    }
  } while (std::ranges::next_permutation(steps).found);
  return corners;
}

namespace {
struct Grid {
  explicit Grid(const Context &context);
  /// VTK wants each simplex to have a positive volume.
  void orientLastSimplex(int dim);

  std::vector<float> points;
  std::vector<int64_t> corners, ends;
  /// By simplex.
  std::vector<int32_t> blocks, elements;
};

/// Tags describe the arrays, whose bytes follow at the end of the file.
struct VtuFile {
  template <class T>
  void addArray(const char *type, const std::string &name, int nComponents,
                const std::vector<T> &values) {
    file << "<DataArray type=\"" << type << "\" Name=\"" << name
         << "\" NumberOfComponents=\"" << nComponents
         << R"(" format="appended" offset=")" << data.size() << "\"/>\n";
    const uint64_t bytes = values.size() * sizeof(T);
    data.append(reinterpret_cast<const char *>(&bytes), sizeof bytes);
    data.append(reinterpret_cast<const char *>(values.data()), bytes);
  }

  std::ofstream file;
  std::string data;
};
} // namespace

Grid::Grid(const Context &context) {
  const nek_module &module = context.getModule();
  const int dim = module.dim;
  int64_t nPoints = 0;
  check(nek_space_size(context.get(), "Picture", &nPoints));
  std::vector<double> nodes(nPoints * dim);
  check(nek_node_coordinates(context.get(), "Picture", nodes.data(),
                             nodes.size()));
  points.resize(3 * nPoints);
  for (size_t i = 0; i < nodes.size(); ++i)
    points[i / dim * 3 + i % dim] = nodes[i];

  const int64_t space =
      std::find(module.spaces, module.spaces + module.n_spaces,
                std::string("Picture")) -
      module.spaces;
  int64_t firstPoint = 0;
  for (int block = 0; block < module.n_blocks; ++block) {
    const int64_t nNodes = module.blocks[block].elements[space].n_dofs;
    const std::vector<int> simplices =
        cutIntoSimplices(module.blocks[block].shape, dim, nNodes);
    for (int element = 0; element < context.getNumElements(block); ++element) {
      for (int corner : simplices) {
        corners.push_back(firstPoint + corner);
        if (corners.size() % (dim + 1))
          continue;
        orientLastSimplex(dim);
        ends.push_back(corners.size());
        blocks.push_back(block);
        elements.push_back(element);
      }
      firstPoint += nNodes;
    }
  }
}

void Grid::orientLastSimplex(int dim) {
  int64_t *simplex = &corners.back() - dim;
  double edges[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  for (int i = 0; i < dim; ++i)
    for (int d = 0; d < dim; ++d)
      edges[i][d] = points[3 * simplex[i + 1] + d] - points[3 * simplex[0] + d];
  double volume = 0;
  for (int d = 0; d < 3; ++d)
    volume += edges[0][d] * (edges[1][(d + 1) % 3] * edges[2][(d + 2) % 3] -
                             edges[1][(d + 2) % 3] * edges[2][(d + 1) % 3]);
  if (volume < 0)
    std::swap(simplex[0], simplex[1]);
}

void example::writeVtu(const std::string &path, const Context &context,
                       const Quantities &quantities,
                       const std::vector<float> &values) {
  static_assert(std::endian::native == std::endian::little);
  // VTK's numbers for a vertex, a line, a triangle and a tetrahedron.
  constexpr uint8_t kSimplexTypes[] = {1, 3, 5, 10};
  const Grid grid(context);
  const size_t nPoints = grid.points.size() / 3, nCells = grid.ends.size();

  VtuFile vtu{std::ofstream(path, std::ios::binary), {}};
  vtu.file << R"(<VTKFile type="UnstructuredGrid" version="1.0" )"
           << R"(byte_order="LittleEndian" header_type="UInt64">)"
           << "\n<UnstructuredGrid>\n<Piece NumberOfPoints=\"" << nPoints
           << "\" NumberOfCells=\"" << nCells << "\">\n<Points>\n";
  vtu.addArray("Float32", "points", 3, grid.points);
  vtu.file << "</Points>\n<Cells>\n";
  vtu.addArray("Int64", "connectivity", 1, grid.corners);
  vtu.addArray("Int64", "offsets", 1, grid.ends);
  vtu.addArray("UInt8", "types", 1,
               std::vector(nCells, kSimplexTypes[context.getModule().dim]));
  vtu.file << "</Cells>\n<CellData>\n";
  vtu.addArray("Int32", "block", 1, grid.blocks);
  vtu.addArray("Int32", "element", 1, grid.elements);
  vtu.file << "</CellData>\n<PointData>\n";
  size_t next = 0;
  for (const auto &[name, nComponents] : quantities) {
    // ParaView's vectors have three components.
    const int width = nComponents == 2 ? 3 : nComponents;
    std::vector<float> interlaced(nPoints * width);
    for (int c = 0; c < nComponents; ++c)
      for (size_t point = 0; point < nPoints; ++point)
        interlaced[point * width + c] = values.at(next++);
    vtu.addArray("Float32", name, width, interlaced);
  }
  vtu.file << "</PointData>\n</Piece>\n</UnstructuredGrid>\n"
           << "<AppendedData encoding=\"raw\">\n_" << vtu.data
           << "\n</AppendedData>\n</VTKFile>\n";
  if (!vtu.file.flush())
    throw std::runtime_error("cannot write " + path);
}
