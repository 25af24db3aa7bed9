// A plate of triangles, with a ring of quadrilaterals around a hole.
DefineConstant[cells = 8];
Point(100) = {0, 0, 0};
For i In {0:3}
  c = Cos((i + 0.5) * Pi / 2);
  s = Sin((i + 0.5) * Pi / 2);
  Point(1 + i) = {0.3 * c, 0.3 * s, 0};
  Point(5 + i) = {0.7 * c, 0.7 * s, 0};
  Point(9 + i) = {Sqrt(2) * c, Sqrt(2) * s, 0};
  Line(13 + i) = {1 + i, 5 + i};
EndFor
For i In {0:3}
  next = (i + 1) % 4;
  Circle(1 + i) = {1 + i, 100, 1 + next};
  Circle(5 + i) = {5 + i, 100, 5 + next};
  Line(9 + i) = {9 + i, 9 + next};
  Curve Loop(1 + i) = {13 + i, 5 + i, -(13 + next), -(1 + i)};
  Plane Surface(1 + i) = {1 + i};
EndFor
Curve Loop(5) = {9:12};
Curve Loop(6) = {5:8};
Plane Surface(5) = {5, 6};

Transfinite Curve{1:8} = Ceil(cells / 2) + 1;
Transfinite Curve{9:12} = cells + 1;
Transfinite Curve{13:16} = Ceil(cells / 4) + 1;
Transfinite Surface{1:4};
Recombine Surface{1:4};
Physical Curve("hole") = {1:4};
Physical Curve("rim") = {9:12};
