import matplotlib.pyplot as plt
import nekc
import numpy as np
from scipy.sparse.linalg import cg
from scipy.spatial import Delaunay

module = nekc.compile("""
    space V = lagrange(4)
    block cells { shape = tri  geometry = affine }
    trial u : V  test v : V
    operator laplace = dot(grad(u), grad(v)) * dx
    operator load = 5 * pi^2 * sin(pi * x[0]) * sin(2 * pi * x[1]) * v * dx""")
mesh = Delaunay([(x, y) for x in np.linspace(0, 1, 9) for y in np.linspace(0, 1, 9)])
context = nekc.Context(module)
context.set_block("cells", mesh.points[mesh.simplices])
context.set_vertices("cells", mesh.simplices)
context.build_map("V")

laplace, b, boundary = context["laplace"], context["load"](), context.boundary_dofs("V")
laplace.constrain(boundary)
b[boundary] = 0
u, status = cg(laplace.as_linear_operator(), b, atol=0)
plt.colorbar(plt.tricontourf(*context.node_coordinates("V").T, u, levels=20))
plt.savefig("poisson.png")
