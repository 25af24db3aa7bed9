// A square around the origin, periodic in both directions: triangles on the left, and
// quadrilaterals on the right. The including file sets `side`.
a = side / 2;
size = side / cells;
Point(1) = {-a, -a, 0, size}; Point(2) = {0, -a, 0, size}; Point(3) = {a, -a, 0, size};
Point(4) = {-a, a, 0, size}; Point(5) = {0, a, 0, size}; Point(6) = {a, a, 0, size};
Line(1) = {1, 2}; Line(2) = {2, 3}; Line(3) = {4, 5}; Line(4) = {5, 6};
Line(5) = {1, 4}; Line(6) = {2, 5}; Line(7) = {3, 6};
Curve Loop(1) = {1, 6, -3, -5}; Plane Surface(1) = {1};
Curve Loop(2) = {2, 7, -4, -6}; Plane Surface(2) = {2};

Transfinite Curve{1:4} = Ceil(cells / 2) + 1;
Transfinite Curve{5:7} = cells + 1;
Transfinite Surface{2};
Recombine Surface{2};
Periodic Curve{3, 4} = {1, 2} Translate{0, side, 0};
Periodic Curve{7} = {5} Translate{side, 0, 0};
