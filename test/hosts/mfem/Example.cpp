// The manual's program: solves Laplace's equation, and fails if it is wrong.

#include "nek_mfem_jit.h"

using namespace mfem;

int main() {
  Mpi::Init();
  Hypre::Init();
  Mesh whole = Mesh::MakeCartesian3D(2, 2, 2, Element::TETRAHEDRON);
  ParMesh mesh(MPI_COMM_WORLD, whole);
  const H1_FECollection elements(4, 3);
  ParFiniteElementSpace space(&mesh, &elements);
  Array<int> essential;
  space.GetBoundaryTrueDofs(essential);

  FunctionCoefficient exact([](const Vector &p) {
    return p[0] * p[1] * (p[0] * p[0] - p[1] * p[1]);
  });
  ParGridFunction x(&space);
  x.ProjectCoefficient(exact);
  ParLinearForm b(&space);
  b.Assemble();

  nek::MfemForm a(space, nek::compileForMfem(space, "poisson.nek"), "poisson");
  OperatorHandle system;
  Vector trueX, trueB;
  a.FormLinearSystem(essential, x, b, system, trueX, trueB);

  OperatorJacobiSmoother jacobi;
  CGSolver cg(MPI_COMM_WORLD);
  cg.SetPreconditioner(jacobi);
  cg.SetOperator(*system);
  cg.SetRelTol(1e-12);
  cg.SetMaxIter(500);
  cg.Mult(trueB, trueX);
  a.RecoverFEMSolution(trueX, b, x);

  return x.ComputeL2Error(exact) < 1e-10 ? 0 : 1;
}
