// What an operator needs of a mesh, beyond what any mesh must have.

#include "dofs/MeshRequirements.h"

#include "base/Error.h"
#include "mesh/Motion.h"

namespace nek {

void checkDivisions(const State &state, const nek_operator &op,
                    const nek_part &part, const ElementSet &elementSet) {
  if (part.division == NEK_DIVIDES_INSIDE)
    return;
  const bool isAnywhere = part.division == NEK_DIVIDES_ANYWHERE;
  const std::span forms = state.mesh.formsOf(part.block);
  for (int64_t i = 0; i < elementSet.count(); ++i)
    if (const Pinch pinch = forms[elementSet.element(i)].pinch;
        pinch == Pinch::Face || (pinch == Pinch::Edge && isAnywhere))
      fail(NEK_ERROR_GEOMETRY, "operator `", op.name,
           "` divides by the Jacobian determinant on the rim of element ",
           elementSet.element(i), " of block `",
           state.module.blocks[part.block].name, "`, where it vanishes; ",
           isAnywhere
               ? "use a rule or nodes without points there, such as `gauss`"
               : "normals and derivatives do not exist on that face");
}

static bool isAboutAnAxisOf(const nek_operator &op, const Links &faces,
                            Entity face, const Positions &positions) {
  const auto [target, orientation] = faces[face];
  for (int axis = 0; axis < 3; ++axis)
    if ((op.rotations >> axis & 1) != 0 &&
        turnsAbout(axis,
                   positions.of(faces.entities, face).oriented(orientation),
                   positions.of(faces.entities, target)))
      return true;
  return false;
}

/// Null if there is none.
static const char *obstacleAt(const Connectivity &mesh, const nek_operator &op,
                              Entity face, const Positions &positions) {
  const bool isShifted = mesh.isTranslate(face, positions);
  if (!isShifted && !mesh.isRotation(face, mesh.faces[face], positions))
    return "`dS` joins periodic faces only by a translation or a rotation";
  if (op.rotations == NEK_ALL_ROTATIONS)
    return nullptr;
  if (!isShifted && !isAboutAnAxisOf(op, mesh.faces, face, positions))
    return "across a rotation, the two sides can compare only scalars, such as "
           "`dot(w, n)`, and a vector that is written with `x` must be "
           "symmetric "
           "about a coordinate axis";
  // The maps of traces were made for the kind of period that there was.
  if (op.rotations != 0 && isShifted == mesh.isTurned(face))
    return "the period has changed between a translation and a rotation, so "
           "call nek_set_vertices again";
  return nullptr;
}

void checkSeams(const State &state, const nek_operator &op,
                std::span<const Entity> seams, const Positions &positions) {
  const Connectivity &mesh = state.mesh.connectivity();
  for (Entity face : seams)
    if (const char *obstacle = obstacleAt(mesh, op, face, positions))
      fail(NEK_ERROR_GEOMETRY, "operator `", op.name, "` integrates over ",
           mesh.faces.entities.describe(face), ", which is ",
           mesh.isTranslate(face, positions) ? "a" : "no",
           " translate of the same face of ",
           mesh.cells.describe(mesh.faces[face].target.cell()), "; ", obstacle);
}

void checkComponents(const State &state, const Connectivity &mesh,
                     const nek_function &function) {
  if (function.n_components == 1 || mesh.seams.empty())
    return;
  auto hasSpace = [&](Entity face) {
    return localDofs(state.module, mesh.cells.blockOf(face.cell()),
                     function.space) > 0;
  };
  const Positions positions = state.mesh.positionsOf(mesh.cells);
  // Coordinates that were printed or stored as floats miss by less.
  constexpr double kLeastTurn = 1e-3;
  auto turns = [&](Entity face) {
    const auto [target, orientation] = mesh.faces[face];
    const Outline own =
        positions.of(mesh.faces.entities, face).oriented(orientation);
    return !own.isTranslate(positions.of(mesh.faces.entities, target),
                            own.tolerance() + kLeastTurn * own.extent());
  };
  for (Entity face : mesh.seams)
    if (hasSpace(face) && hasSpace(mesh.faces[face].target) && turns(face))
      fail(NEK_ERROR_GEOMETRY, "`", function.name, "` has ",
           function.n_components, " components, which the map of space `",
           state.module.spaces[function.space],
           "` would join without rotating them: ",
           mesh.faces.entities.describe(face),
           " is no translate of the same face of ",
           mesh.cells.describe(mesh.faces[face].target.cell()),
           "; if they are scalars, declare a function for each");
}

} // namespace nek
