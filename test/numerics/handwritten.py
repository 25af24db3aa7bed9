"""Writes NektarIR as a user would, and calls it through MLIR's C interface."""

import ctypes
from dataclasses import dataclass

import numpy as np
from kernels import guarded_copy


def call(library, name, *arrays):
    """Passes each array as a memref descriptor."""

    def describe(array):
        strides = [stride // array.itemsize for stride in array.strides]
        words = [array.ctypes.data, array.ctypes.data, 0, *array.shape, *strides]
        return (ctypes.c_int64 * len(words))(*words)

    getattr(library, f"_mlir_ciface_{name}")(*map(describe, arrays))


def buffer(values):
    """A row-major copy that ends at a guard page."""
    return guarded_copy(values).reshape(np.shape(values))


def column_major(table):
    return buffer(table.T).T


def joined(items, separator=", "):
    return separator.join(map(str, items))


@dataclass
class Space:
    """What the entries of a block are: `key` is Basis or Quadrature."""

    key: str
    kinds: list
    extents: list


@dataclass
class Value:
    name: str
    type: str


class Function:
    """One function on blocks of `count` elements. Arrays are [field][element][entry].

    `tables` are "column-major", "row-major" or "strided" arguments, or "constant". `layout` lists
    the directions from the fastest in the function's buffers; arrays here have them in order.
    """

    def __init__(self, shape, count, tables="column-major", dynamic=False, layout=None):
        self.shape, self.count, self.tables, self.layout = shape, count, tables, layout
        self.elements = "?" if dynamic else count
        self.parameters, self.arguments, self.lines, self.outputs = [], [], [], []

    def argument(self, array, type):
        self.arguments.append(array)
        self.parameters.append(Value(f"%arg{len(self.parameters)}", type))
        return self.parameters[-1]

    def define(self, text, *types):
        values = [Value(f"%v{len(self.lines)}_{i}", type) for i, type in enumerate(types)]
        self.lines.append(f"{joined(value.name for value in values)} = {text}")
        return values

    def table(self, values):
        entries = f"{joined(values.shape, 'x')}xf64"
        type = f"tensor<{entries}>"
        if self.tables == "constant":
            text = f'arith.constant dense<"0x{values.tobytes().hex()}"> : {type}'
            return self.define(text, type)[0]
        array, layout = buffer(values), ""
        if self.tables == "column-major" and values.ndim == 2:
            array, layout = column_major(values), ", affine_map<(d0, d1) -> (d1, d0)>"
        if self.tables == "strided":
            array = buffer(np.stack([values * np.nan, values], axis=-1))[..., 1]
            layout = f", strided<[{joined('?' * values.ndim)}], offset: ?>"
        memory = self.argument(array, f"memref<{entries}{layout}>")
        text = f"bufferization.to_tensor {memory.name} restrict : {memory.type} to {type}"
        return self.define(text, type)[0]

    def block_type(self, space, fields):
        directions = [f"d{d}" for d in range(len(space.extents))]
        order = [directions[d] for d in self.layout] if self.layout else directions
        return (
            f"!nir.block<Fields: [{joined(f'f{i}' for i in range(fields))}], "
            f"SEShape: {self.shape}, Deformed: true, {space.key}: ({joined(space.kinds)}), "
            f"Size: {joined([fields, self.elements, *space.extents], 'x')}xf64, "
            f"Layout: ({joined(directions)}) -> ({joined(order)})>"
        )

    def entry_order(self, space):
        """The entry at each place in a buffer."""
        if not self.layout:
            return slice(None)
        entries = np.arange(np.prod(space.extents)).reshape(space.extents, order="F")
        return entries.transpose(self.layout).ravel(order="F")

    def data(self, values):
        fields, _, entries = values.shape
        return self.argument(buffer(values), f"memref<{fields}x{self.elements}x{entries}xf64>")

    def block(self, space, values):
        data = self.data(values[..., self.entry_order(space)])
        type = self.block_type(space, len(values))
        text = (
            f"nir.block_from_memref [Data: {data.name} : {data.type} "
            f"Fields: [{joined(f'f{i}' for i in range(len(values)))}] Shape: {self.shape} "
            f"{space.key}: ({joined(space.kinds)}) BlockSize: [{joined(space.extents)}] "
            f"Deformed: true] -> {type}"
        )
        return self.define(text, type)[0]

    def expect(self, op, space, expected, **clauses):
        """Adds `nir.<op>`, and a destination for each of its results."""

        def spell(operands):
            if isinstance(operands, float):
                return f"{operands:.17e}"
            values = operands if isinstance(operands, list) else [operands]
            return f"{joined(v.name for v in values)} : {joined(v.type for v in values)}"

        types = [self.block_type(space, len(values)) for values in expected]
        operands = joined((f"{key}: {spell(value)}" for key, value in clauses.items()), " ")
        results = self.define(f"nir.{op} [{operands}] -> {joined(types)}", *types)
        for result, values in zip(results, expected, strict=True):
            out = self.data(np.full_like(values, np.nan))
            self.outputs.append((op, self.arguments[-1], values[..., self.entry_order(space)]))
            self.lines.append(
                f"nir.materialize_in_destination {result.name} in restrict writable {out.name}"
                f" : ({result.type}, {out.type}) -> ()"
            )

    def text(self):
        parameters = joined(f"{value.name}: {value.type}" for value in self.parameters)
        header = f"func.func @run({parameters}) attributes {{llvm.emit_c_interface}} {{"
        return joined([header, *self.lines, "return", "}\n"], "\n")
