"""Runs the manual's example, and says which package did it and how well."""

import runpy
import sys

import numpy as np

names = runpy.run_path(sys.argv[1])
x, y = names["context"].node_coordinates("V").T
print(names["nekc"].__file__)
print("accurate:", np.abs(names["u"] - np.sin(np.pi * x) * np.sin(2 * np.pi * y)).max() < 1e-4)
