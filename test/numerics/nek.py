"""nekc and libnek, as the tests call them."""

import functools
import os
import subprocess
from ctypes import byref, c_int64, c_void_p
from pathlib import Path

import headers
import numpy as np
import pytest
from headers import ROOT, c

BUILD = Path(os.environ.get("NEKC_BUILD", ROOT / "build")).resolve()
SIMULATOR = BUILD / "test" / "simulator"
DATA = ROOT / "test" / "data"
LONG = os.environ.get("NEKC_LONG_TESTS") == "1"

ARGUMENT, NOT_SET, GEOMETRY = c.NEK_ERROR_ARGUMENT, c.NEK_ERROR_NOT_SET, c.NEK_ERROR_GEOMETRY
UNSUPPORTED, MEMORY = c.NEK_ERROR_UNSUPPORTED, c.NEK_ERROR_MEMORY
DEVICE, CAPTURE = c.NEK_ERROR_DEVICE, c.NEK_ERROR_CAPTURE


class Error(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


@functools.cache
def library():
    return headers.load(os.environ.get("NEK_LIBRARY", BUILD / "lib" / "libnek.so"), headers.LIBNEK)


def call(name, *arguments):
    """Calls nek_<name>. Strings are encoded, and empty arrays are passed as null."""

    def convert(argument):
        if isinstance(argument, np.ndarray):
            return argument.ctypes.data if argument.size else None
        return argument.encode() if isinstance(argument, str) else argument

    if status := getattr(library(), f"nek_{name}")(*map(convert, arguments)):
        raise Error(status, library().nek_last_error().decode())


def nekc(*arguments, cwd=None):
    """Gives its output. GPU code is compiled for the simulator, and runs on it."""
    program = BUILD / ("test/bin/nekc-sim" if "--target" in arguments else "bin/nekc")
    environment = {**os.environ, "LD_LIBRARY_PATH": str(SIMULATOR)}
    # A sanitizer's runtime is only for libnek.
    environment.pop("LD_PRELOAD", None)
    result = subprocess.run(
        [program, *arguments], cwd=cwd, env=environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, f"nekc {arguments}\n{result.stdout}{result.stderr}"
    return result.stdout


def doubles(values):
    return np.ascontiguousarray(values, dtype=np.float64)


class Context:
    """A nek_context for the module at an address."""

    def __init__(self, module, device="cpu"):
        self.handle = c_void_p()
        call("create", module, device, byref(self.handle))
        self.device = device
        self.real = np.dtype(f"f{c.nek_module.from_address(module).value_bytes}")

    def __del__(self):
        library().nek_destroy(self.handle)

    def call(self, name, *arguments):
        call(name, self.handle, *arguments)

    def set_block(self, coordinates, block="cells"):
        """`coordinates` is [element][node][dim]."""
        coordinates = doubles(coordinates)
        self.call("set_block", block, len(coordinates), coordinates, coordinates.size)
        self.dim = coordinates.shape[-1]
        return self

    def set_map(self, indices, n_dofs, space="V", block="cells"):
        indices = np.ascontiguousarray(indices, dtype=np.int32)
        self.call("set_map", block, space, indices, indices.size, n_dofs)

    def set_vertices(self, vertices, block="cells"):
        vertices = np.ascontiguousarray(vertices, dtype=np.int64)
        self.call("set_vertices", block, vertices, vertices.size)

    def set_tag(self, tag, faces):
        faces = np.ascontiguousarray(faces, dtype=np.int64)
        self.call("set_tag", tag, len(faces), faces, faces.size)

    def node_order(self, shape, block="cells"):
        order = np.empty(shape, np.int32)
        self.call("get_node_order", block, order, order.size)
        return order

    def get_map(self, count, space="V", block="cells"):
        """The indices and the signs."""
        indices, signs = np.empty(count, np.int32), np.empty(count, np.int8)
        self.call("get_map", block, space, indices, signs, count)
        return indices, signs

    def boundary_dofs(self, tag=None, space="V"):
        count = c_int64()
        self.call("boundary_dofs", space, tag, None, 0, byref(count))
        dofs = np.empty(count.value, np.int32)
        self.call("boundary_dofs", space, tag, dofs, dofs.size, byref(count))
        return dofs

    def set_param(self, name, values):
        self.call("set_param", name, doubles(values), np.size(values))

    def set_field(self, name, values):
        self.call("set_field", name, doubles(values), np.size(values))

    def space_size(self, space="V"):
        size = c_int64()
        self.call("space_size", space, byref(size))
        return size.value

    def nodes(self, space="V"):
        out = np.full((self.space_size(space), self.dim), np.nan)
        self.call("node_coordinates", space, out, out.size)
        return out

    def sizes(self, name):
        n_in, n_out = c_int64(), c_int64()
        self.call("operator_size", name, byref(n_in), byref(n_out))
        return n_in.value, n_out.value

    def apply(self, name, x=(), add_to=None):
        """A(x), written over NaNs; or `add_to` + A(x)."""
        x = np.ascontiguousarray(x, self.real)
        y = np.full(self.sizes(name)[1], np.nan) if add_to is None else add_to
        y = np.array(y, self.real).ravel()
        assert (x.size, y.size) == self.sizes(name)
        function = "apply" if add_to is None else "apply_add"
        if self.device == "cpu":
            self.call(function, name, x, y)
            return y
        x, y = Vector(self, x), Vector(self, y)
        self.call(function, name, x.address, y.address)
        return y.read()

    def constrain(self, name, entries):
        self.call("constrain", name, np.array(entries, np.int32), len(entries))

    def pattern(self, name):
        """The shape, row starts and columns of a sparse matrix."""
        sizes = c_int64(), c_int64(), c_int64()
        self.call("csr_size", name, *map(byref, sizes))
        n_rows, n_columns, count = (size.value for size in sizes)
        starts, columns = np.full(n_rows + 1, -1, np.int32), np.full(count, -1, np.int32)
        self.call("csr_pattern", name, starts, starts.size, columns, count)
        return (n_rows, n_columns), starts, columns

    def assemble(self, name):
        """Its values, written over NaNs."""
        values = Vector(self, np.full(self.pattern(name)[2].size, np.nan))
        self.call("csr_values", name, values.address, values.size)
        return values.read()

    def matrix(self, name):
        """Of a linear operator, column by column."""
        return np.transpose([self.apply(name, unit) for unit in np.eye(self.sizes(name)[0])])


class Vector:
    """Values in a context's precision, in memory from nek_malloc that lasts as long as it does."""

    def __init__(self, context, values):
        self.context, self.size, self.address = context, np.size(values), c_void_p()
        context.call("malloc", self.size * context.real.itemsize, byref(self.address))
        self.write(values)

    def write(self, values):
        values = np.ascontiguousarray(values, self.context.real)
        self.context.call("copy", self.address, values, values.nbytes)

    def read(self):
        values = np.empty(self.size, self.context.real)
        self.context.call("copy", values, self.address, values.nbytes)
        return values

    def bind(self, field):
        self.context.call("bind_field", field, self.address, self.size)


def assert_fails(status, message, function, *arguments):
    with pytest.raises(Error, match=message) as error:
        function(*arguments)
    assert error.value.status == status


def assert_close(actual, expected, tolerance=1e-12, what=""):
    """In the maximum norm, relative to the largest expected entry."""
    expected = np.ravel(expected)
    limit = tolerance * np.abs(expected).max(initial=0)
    assert np.size(actual) == expected.size, what
    np.testing.assert_allclose(
        np.ravel(actual), expected, rtol=0, atol=limit, equal_nan=False, err_msg=what
    )
