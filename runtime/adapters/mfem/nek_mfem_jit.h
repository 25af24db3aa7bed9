// Compiles a form for the elements of an MFEM space. C++17, with libnek_jit.

#ifndef NEK_MFEM_JIT_H
#define NEK_MFEM_JIT_H

#include "nek_jit.h"
#include "nek_mfem.h"

#include <filesystem>
#include <limits>
#include <sstream>

namespace nek {
namespace mfem_detail {

/// What `nodes =` calls the element's nodes: empty for the default ones, and
/// nothing if they have to be listed, which gives slower kernels.
inline std::optional<std::string> familyOf(const mfem::FiniteElement &element) {
  if (element.GetOrder() == 0)
    return "";
  const auto *tensor = dynamic_cast<const mfem::TensorBasisElement *>(&element);
  switch (tensor ? tensor->GetBasisType() : mfem::BasisType::Invalid) {
  case mfem::BasisType::GaussLobatto:
    return "";
  case mfem::BasisType::GaussLegendre:
    return "gauss";
  case mfem::BasisType::ClosedUniform:
    return "equispaced";
  default:
    return std::nullopt;
  }
}

inline void writeElement(std::ostream &out,
                         const mfem::FiniteElement &element) {
  out << "lagrange(" << element.GetOrder();
  if (const std::optional<std::string> family = familyOf(element)) {
    out << (family->empty() ? "" : ", nodes = ") << *family << ")";
    return;
  }
  out << ", nodes = [";
  for (int i = 0; i < element.GetDof(); ++i) {
    const Point xi = toNekc(element.GetGeomType(), element.GetNodes()[i]);
    out << (i == 0 ? "" : ",") << "\n    [" << xi[0];
    for (int d = 1; d < element.GetDim(); ++d)
      out << ", " << xi[d];
    out << "]";
  }
  out << "])";
}

} // namespace mfem_detail

/// Declares the order P, a space V with MFEM's nodes, and a block for each
/// shape in the mesh. On a parallel mesh all ranks must call it, and get one
/// text.
inline std::string mfemDeclarations(const mfem::FiniteElementSpace &space) {
  using namespace mfem_detail;
  const mfem::Mesh &mesh = *space.GetMesh();
  std::array<int, mfem::Geometry::NumGeom> counts = {};
  for (int element = 0; element < mesh.GetNE(); ++element)
    ++counts[mesh.GetElementGeometry(element)];
  const mfem::FiniteElementSpace *nodal = mesh.GetNodalFESpace();
  const int degree = nodal ? nodal->FEColl()->GetOrder() : 1;

  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(std::numeric_limits<double>::max_digits10);
  out << "const P = " << space.FEColl()->GetOrder()
      << "\nconst MFEM_ELEMENT = lagrange(P)\nspace V = MFEM_ELEMENT\n";
  for (size_t i = 0; i < counts.size(); ++i) {
    if (mesh.ReduceInt(counts[i]) == 0)
      continue;
    const auto shape = static_cast<Shape>(i);
    const bool isSimplex =
        mfem::Geometry::NumVerts[shape] == mesh.Dimension() + 1;
    out << "block " << nameOf(shape) << "_cells {\n  shape = " << nameOf(shape)
        << "\n  geometry = ";
    if (isSimplex && degree == 1)
      out << "affine";
    else
      out << "lagrange(" << degree << ", nodes = equispaced)";
    out << "\n  const MFEM_ELEMENT = ";
    writeElement(out, elementOf(space, shape));
    out << "\n}\n";
  }
  return out.str();
}

/// Compiles the file as if mfemDeclarations(space) stood before it. The options
/// are those of nek_jit_compile.
inline std::shared_ptr<const nek_module>
compileForMfem(const mfem::FiniteElementSpace &space,
               const std::filesystem::path &file,
               std::vector<const char *> options = {}) {
  const std::string name = file.filename();
  if (name.find_first_of("\"\r\n") != std::string::npos)
    mfem_detail::fail("a form's file name cannot have quotes or line breaks");
  const std::string text =
      mfemDeclarations(space) + "import \"" + name + "\"\n";
  const std::string path = file.string() + ".mfem";
  options.push_back(nullptr);
  nek_jit *jit = nullptr;
  if (nek_jit_compile(path.c_str(), text.c_str(), options.data(), &jit) !=
      NEK_SUCCESS)
    mfem_detail::fail(nek_jit_diagnostics());
  return {std::shared_ptr<nek_jit>(jit, nek_jit_destroy), nek_jit_module(jit)};
}

} // namespace nek

#endif // NEK_MFEM_JIT_H
