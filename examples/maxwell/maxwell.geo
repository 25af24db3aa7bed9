// The unit cube, in unstructured tetrahedra.
DefineConstant[cells = 6];
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 1, 1};
MeshSize{:} = 1 / cells;
