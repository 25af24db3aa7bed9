// A nekc operator in the place of MFEM's BilinearForm. C++17, with libnek.

#ifndef NEK_MFEM_H
#define NEK_MFEM_H

#include "nek_mfem_cells.h"
#include "nek_mfem_mesh.h"

#include <map>
#include <memory>
#include <optional>
#include <type_traits>

namespace nek {
namespace mfem_detail {

static_assert(std::is_same_v<mfem::real_t, double>,
              "nekc's adapter needs MFEM in double precision");

inline void check(int status) {
  if (status != NEK_SUCCESS)
    fail(nek_last_error());
}

template <typename Entry>
const Entry &named(const Entry *entries, int64_t count, const std::string &name,
                   const std::string &kind) {
  for (int64_t i = 0; i < count; ++i)
    if (entries[i].name == name)
      return entries[i];
  fail("the module has no " + kind + " " + quote(name));
}

/// P^T A P, with A's own diagonal on the true DoFs.
class TrueOperator : public mfem::RAPOperator {
public:
  TrueOperator(const mfem::Operator &form, const mfem::Operator &prolongation)
      : RAPOperator(prolongation, form, prolongation), form(form) {}

  void AssembleDiagonal(mfem::Vector &diagonal) const override {
    form.AssembleDiagonal(diagonal);
  }

private:
  const mfem::Operator &form;
};

} // namespace mfem_detail

/// A square linear operator of a module, on a serial or parallel space. The
/// space must outlive it. It follows the mesh as that moves. Errors throw
/// std::runtime_error.
class MfemForm : public mfem::Operator {
public:
  MfemForm(const mfem::FiniteElementSpace &space,
           std::shared_ptr<const nek_module> compiled, std::string operatorName)
      : Operator(space.GetVSize()), space(space), sequence(space.GetSequence()),
        meshSequence(space.GetMesh()->GetSequence()),
        module(std::move(compiled)), name(std::move(operatorName)) {
    nek_context *created = nullptr;
    mfem_detail::check(nek_create(module.get(), "cpu", &created));
    owned.reset(created);
    readOperator();
    setBlocks();
    setMaps(trialSpace, space);
    if (space.GetOrdering() == mfem::Ordering::byVDIM)
      mfem_detail::check(nek_set_ordering(
          owned.get(), module->spaces[trialSpace], NEK_INTERLACED));
  }

  /// For a module that is linked into the program.
  MfemForm(const mfem::FiniteElementSpace &space, const nek_module &linked,
           std::string operatorName)
      : MfemForm(space, {std::shared_ptr<void>(), &linked},
                 std::move(operatorName)) {}

  /// For the rest of libnek, such as nek_set_threads.
  nek_context *context() const {
    followMesh();
    return owned.get();
  }

  void setParam(const std::string &param, const std::vector<double> &values) {
    mfem_detail::check(nek_set_param(owned.get(), param.c_str(), values.data(),
                                     values.size()));
  }

  /// Copies a function on the same mesh, in either ordering.
  void setField(const std::string &field, const mfem::GridFunction &function) {
    using namespace mfem_detail;
    const nek_function &declared =
        named(module->functions, module->n_functions, field, "field");
    const mfem::FiniteElementSpace *home = function.FESpace();
    checkMeshUnchanged();
    if (!home || home->GetMesh() != space.GetMesh() ||
        function.Size() != home->GetVSize())
      fail("field " + quote(field) + " needs a function on the form's mesh");
    checkComponents(declared, *home);
    setMaps(declared.space, *home);

    const int dofs = home->GetNDofs(), components = home->GetVDim();
    const bool interlaced = declared.space == trialSpace &&
                            space.GetOrdering() == mfem::Ordering::byVDIM;
    const double *given = function.HostRead();
    std::vector<double> values(function.Size());
    for (int c = 0; c < components; ++c)
      for (int dof = 0; dof < dofs; ++dof)
        values[interlaced ? dof * components + c : c * dofs + dof] =
            given[home->DofToVDof(dof, c)];
    check(nek_set_field(owned.get(), field.c_str(), values.data(),
                        values.size()));
  }

  /// Gives `ds(tag)` the boundary elements whose attributes are marked. All
  /// ranks call it, and all throw if one does.
  void setBoundary(const std::string &tag, const mfem::Array<int> &marker) {
    using namespace mfem_detail;
    checkMeshUnchanged();
    const mfem::Mesh &mesh = *space.GetMesh();
    const std::vector<bool> isBoundary = findBoundary(mesh);
    const size_t faceSize = size_t(1) << (mesh.Dimension() - 1);
    std::vector<int64_t> faces;
    std::string fault;
    for (int i = 0; i < mesh.GetNBE() && fault.empty(); ++i) {
      const int attribute = mesh.GetBdrAttribute(i);
      if (attribute < 1 || attribute > marker.Size()) {
        fault = "the marker has no entry for boundary attribute " +
                std::to_string(attribute);
      } else if (marker[attribute - 1]) {
        if (!isBoundary[mesh.GetBdrElementFaceIndex(i)])
          fault = "boundary attribute " + std::to_string(attribute) +
                  " lies inside the mesh";
        std::vector<int64_t> corners = cornersOf(mesh, i);
        corners.resize(faceSize, -1);
        faces.insert(faces.end(), corners.begin(), corners.end());
      }
    }
    if (mesh.ReduceInt(!fault.empty()) > 0)
      fail(fault.empty() ? "another rank has refused the marker" : fault);
    check(nek_set_tag(owned.get(), tag.c_str(), faces.size() / faceSize,
                      faces.data(), faces.size()));
  }

  /// On the space's local DoFs, as BilinearForm's.
  void Mult(const mfem::Vector &x, mfem::Vector &y) const override {
    checkSize(x, width);
    checkSize(y, height);
    apply(name, x.HostRead(), y);
  }

  /// On the true DoFs. With hanging nodes it is |P|^T times the local diagonal,
  /// as with MFEM's partial assembly.
  void AssembleDiagonal(mfem::Vector &diagonal) const override {
    if (diagonalName.empty())
      mfem_detail::fail("the module needs an operator that is `diagonal(" +
                        name + ")`");
    checkSize(diagonal, space.GetTrueVSize());
    const Operator *prolongation = GetProlongation();
    if (!prolongation)
      return apply(diagonalName, nullptr, diagonal);
    mfem::Vector local(height);
    apply(diagonalName, nullptr, local);
    if (auto *matrix = dynamic_cast<const mfem::SparseMatrix *>(prolongation))
      return matrix->AbsMultTranspose(local, diagonal);
#ifdef MFEM_USE_MPI
    if (auto *matrix = dynamic_cast<const mfem::HypreParMatrix *>(prolongation))
      return matrix->AbsMultTranspose(1, local, 0, diagonal);
#endif
    prolongation->MultTranspose(local, diagonal);
  }

  const Operator *GetProlongation() const override {
    return space.GetProlongationMatrix();
  }
  const Operator *GetRestriction() const override {
    return space.GetRestrictionMatrix();
  }

  // NOLINTBEGIN(readability-identifier-naming): these are BilinearForm's names.

  /// The operator on the true DoFs, and the identity on the essential ones. It
  /// refers to this form and to the list.
  void FormSystemMatrix(const mfem::Array<int> &essential,
                        mfem::OperatorHandle &system) {
    const Operator *prolongation = GetProlongation();
    const bool isLocal = mfem::IsIdentityProlongation(prolongation);
    Operator *free = this;
    if (!isLocal)
      free = new mfem_detail::TrueOperator(*this, *prolongation);
    system.Reset(new mfem::ConstrainedOperator(free, essential, !isLocal));
  }

  /// Also moves the essential values in x to the right-hand side.
  void FormLinearSystem(const mfem::Array<int> &essential, mfem::Vector &x,
                        mfem::Vector &b, mfem::OperatorHandle &system,
                        mfem::Vector &trueX, mfem::Vector &trueB,
                        bool copyInterior = false) {
    checkSize(x, width);
    checkSize(b, height);
    FormSystemMatrix(essential, system);
    InitTVectors(GetProlongation(), GetRestriction(), GetProlongation(), x, b,
                 trueX, trueB);
    if (!copyInterior)
      trueX.SetSubVectorComplement(essential, 0);
    system.As<mfem::ConstrainedOperator>()->EliminateRHS(trueX, trueB);
  }

  // NOLINTEND(readability-identifier-naming)

private:
  /// The mesh's elements of one shape. Without any it has no cell.
  struct Block {
    std::vector<int> elements;
    std::optional<mfem_detail::Cell> cell;
  };

  void readOperator() {
    using namespace mfem_detail;
    const nek_operator &op =
        named(module->operators, module->n_operators, name, "operator");
    if (module->value_bytes != sizeof(double))
      fail("the module must have double precision");
    if (!op.is_linear || op.n_inputs != 1 || op.n_outputs != 1 ||
        module->functions[*op.inputs].space !=
            module->functions[*op.outputs].space)
      fail("operator " + quote(name) +
           " must be linear, with one trial and one test function in one "
           "space");
    checkComponents(module->functions[*op.inputs], space);
    checkComponents(module->functions[*op.outputs], space);
    trialSpace = module->functions[*op.inputs].space;

    // libnek is told of no neighbours, so it takes every face for the boundary.
    for (int64_t i = 0; i < module->n_face_sets; ++i)
      if (module->face_sets[i].kind != NEK_FACES_TAGGED)
        fail("of the integrals over faces, only `ds(tag)` is supported");

    for (int64_t i = 0; i < module->n_operators; ++i) {
      const nek_operator &other = module->operators[i];
      if (other.result == NEK_RESULT_DIAGONAL &&
          other.action == &op - module->operators)
        diagonalName = other.name;
    }
  }

  int64_t blockFor(mfem_detail::Shape shape) const {
    const std::string shapeName = mfem_detail::nameOf(shape);
    const auto suits = [&](const nek_block &b) { return b.shape == shapeName; };
    const nek_block *begin = module->blocks, *end = begin + module->n_blocks;
    if (std::count_if(begin, end, suits) != 1)
      mfem_detail::fail(
          "the mesh needs exactly one block with `shape = " + shapeName + "`");
    return std::find_if(begin, end, suits) - begin;
  }

  void setBlocks() {
    const mfem::Mesh &mesh = *space.GetMesh();
    if (mesh.NURBSext || mesh.SpaceDimension() != mesh.Dimension())
      mfem_detail::fail("NURBS and surface meshes are not supported");
    std::map<mfem_detail::Shape, std::vector<int>> byShape;
    for (int element = 0; element < mesh.GetNE(); ++element)
      byShape[mesh.GetElementGeometry(element)].push_back(element);
    blocks.resize(module->n_blocks);
    for (auto &[shape, elements] : byShape) {
      const int64_t index = blockFor(shape);
      blocks[index].elements = std::move(elements);
      blocks[index].cell.emplace(module->blocks[index], shape);
    }
    followMesh();
    if (module->n_face_sets > 0)
      for (int64_t index = 0; index < module->n_blocks; ++index)
        setVertices(blocks[index], module->blocks[index].name);
  }

  void followMesh() const {
    checkMeshUnchanged();
    if (geometry.matches(*space.GetMesh()))
      return;
    // A block that fails must not leave the others moved, unnoticed.
    geometry = {};
    for (int64_t index = 0; index < module->n_blocks; ++index)
      setCoordinates(blocks[index], module->blocks[index].name);
    geometry = mfem_detail::NodeCopy(*space.GetMesh());
  }

  void setCoordinates(const Block &block, const char *blockName) const {
    std::vector<double> coordinates;
    mfem::IsoparametricTransformation map;
    const mfem::FiniteElement *basis = nullptr;
    mfem::DenseMatrix interpolation, nodes;
    for (int element : block.elements) {
      space.GetMesh()->GetElementTransformation(element, &map);
      if (map.GetFE() != basis) {
        basis = map.GetFE();
        interpolation = block.cell->interpolation(*basis);
        nodes.SetSize(module->dim, interpolation.Width());
      }
      mfem::Mult(map.GetPointMat(), interpolation, nodes);
      coordinates.insert(coordinates.end(), nodes.Data(),
                         nodes.Data() + module->dim * nodes.Width());
    }
    mfem_detail::check(nek_set_block(owned.get(), blockName,
                                     block.elements.size(), coordinates.data(),
                                     coordinates.size()));
  }

  void setVertices(const Block &block, const char *blockName) {
    if (!block.cell)
      return;
    const std::vector<int> order = block.cell->vertexOrder();
    std::vector<int64_t> vertices;
    for (int element : block.elements)
      for (int i : order)
        vertices.push_back(mfem_detail::cornerNumber(element, i));
    mfem_detail::check(nek_set_vertices(owned.get(), blockName, vertices.data(),
                                        vertices.size()));
  }

  std::vector<int32_t> mapOf(const Block &block, int64_t index,
                             const mfem::FiniteElementSpace &home) const {
    using namespace mfem_detail;
    if (!block.cell)
      return {};
    const Shape shape = home.GetMesh()->GetElementGeometry(block.elements[0]);
    const std::vector<int> order =
        block.cell->dofOrder(index, elementOf(home, shape));
    if (order.empty())
      fail("on a " + nameOf(shape) + ", space " + quote(module->spaces[index]) +
           " does not have the nodes of " + quote(home.FEColl()->Name()) +
           "; nek::mfemDeclarations gives a space that does");
    std::vector<int32_t> map;
    map.reserve(block.elements.size() * order.size());
    mfem::Array<int> dofs;
    for (int element : block.elements) {
      home.GetElementDofs(element, dofs);
      for (int i : order)
        map.push_back(dofs[i]);
    }
    return map;
  }

  /// Numbers one of the module's spaces as `home` does.
  void setMaps(int64_t index, const mfem::FiniteElementSpace &home) {
    using namespace mfem_detail;
    std::vector<std::vector<int32_t>> wanted(blocks.size());
    for (size_t b = 0; b < blocks.size(); ++b)
      wanted[b] = mapOf(blocks[b], index, home);
    if (const auto known = maps.find(index); known != maps.end()) {
      if (known->second != wanted)
        fail("two functions in space " + quote(module->spaces[index]) +
             " are numbered differently; declare a space for each");
      return;
    }
    for (size_t b = 0; b < blocks.size(); ++b)
      check(nek_set_map(owned.get(), module->blocks[b].name,
                        module->spaces[index], wanted[b].data(),
                        wanted[b].size(), home.GetNDofs()));
    maps[index] = std::move(wanted);
  }

  void apply(const std::string &op, const double *x, mfem::Vector &y) const {
    mfem_detail::check(nek_apply(context(), op.c_str(), x, y.HostWrite()));
  }

  void checkMeshUnchanged() const {
    if (space.GetSequence() != sequence ||
        space.GetMesh()->GetSequence() != meshSequence)
      mfem_detail::fail("the space or its mesh has changed; make a new form");
  }

  void checkSize(const mfem::Vector &vector, int size) const {
    checkMeshUnchanged();
    if (vector.Size() != size)
      mfem_detail::fail("a vector has " + std::to_string(vector.Size()) +
                        " entries, not " + std::to_string(size));
  }

  static void checkComponents(const nek_function &function,
                              const mfem::FiniteElementSpace &home) {
    if (function.n_components != home.GetVDim())
      mfem_detail::fail(mfem_detail::quote(function.name) + " needs vdim " +
                        std::to_string(function.n_components) + ", not " +
                        std::to_string(home.GetVDim()));
  }

  const mfem::FiniteElementSpace &space;
  long sequence, meshSequence;
  /// The geometry that the context has.
  mutable mfem_detail::NodeCopy geometry;
  std::shared_ptr<const nek_module> module;
  std::unique_ptr<nek_context, decltype(&nek_destroy)> owned = {nullptr,
                                                                nek_destroy};
  std::string name, diagonalName;
  int64_t trialSpace = 0;
  std::vector<Block> blocks;
  /// By space, then by block.
  std::map<int64_t, std::vector<std::vector<int32_t>>> maps;
};

} // namespace nek

#endif // NEK_MFEM_H
