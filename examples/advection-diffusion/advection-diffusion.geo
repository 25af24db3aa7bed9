// A square of unstructured triangles.
DefineConstant[cells = 100];
SetFactory("OpenCASCADE");
Rectangle(1) = {-1.5, -1.5, 0, 3, 3};
MeshSize{:} = 3 / cells;
