// A bend in a pipe. Its first half has hexahedra around a core of prisms, and its second half
// tetrahedra. Gmsh joins them with pyramids.
DefineConstant[cells = 2];
bend = 2.5;
Mesh.MeshSizeMax = 1.5 / cells;

Point(100) = {bend, 0, 0};
For i In {0:3}
  angle = (i + 0.5) * Pi / 2;
  Point(1 + i) = {bend + 0.6 * Cos(angle), 0, 0.6 * Sin(angle)};
  Point(5 + i) = {bend + Cos(angle), 0, Sin(angle)};
  Line(9 + i) = {1 + i, 5 + i};
EndFor
For i In {0:3}
  next = (i + 1) % 4;
  Line(1 + i) = {1 + i, 1 + next};
  Circle(5 + i) = {5 + i, 100, 5 + next};
  Curve Loop(1 + i) = {9 + i, 5 + i, -(9 + next), -(1 + i)};
  Plane Surface(1 + i) = {1 + i};
EndFor
Curve Loop(5) = {1:4};
Plane Surface(5) = {5};
Transfinite Curve{1:8} = cells + 1;
Transfinite Curve{9:12} = Ceil(cells / 2) + 1;
Transfinite Surface{1:4};
Recombine Surface{1:4};

// Each surface gives six entities: its image, the volume, and four sides.
first[] = Extrude{{0, 0, 1}, {0, 0, 0}, Pi / 4}{ Surface{1:5}; Layers{cells + 1}; Recombine; };
Extrude{{0, 0, 1}, {0, 0, 0}, Pi / 4}{ Surface{first[{0:24:6}]}; }
