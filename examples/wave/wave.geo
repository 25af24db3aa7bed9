// The unit cube: tetrahedra below, and prisms above.
DefineConstant[cells = 4];
SetFactory("OpenCASCADE");
Rectangle(1) = {0, 0, 0.5, 1, 1};
Extrude{0, 0, 0.5}{ Surface{1}; Layers{Ceil(cells / 2)}; Recombine; }
Extrude{0, 0, -0.5}{ Surface{1}; }
MeshSize{:} = 1 / cells;
Physical Surface("wall") = CombinedBoundary{ Volume{:}; };
