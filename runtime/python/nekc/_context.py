"""A module on a mesh. The methods are libnek's functions, under the same names."""

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import integers, reals
from ._errors import ArgumentError, NotSetError
from ._handle import Handle
from ._module import Module
from ._operator import Operator


class Context:
    """The mesh, data and device of a module's operators. Setters copy their arrays."""

    def __init__(self, module: Module, device: str = "cpu") -> None:
        """`device` is "cpu", "cuda" or "cuda:N"."""
        self._handle, self._module = Handle(module, device), module
        self._elements: dict[str, int] = {}

    def close(self) -> None:
        """Frees the memory now, and not when the last operator is collected."""
        self._handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getitem__(self, name: str) -> Operator:
        names = self._module.operators
        if name not in names:
            raise ArgumentError(f"there is no operator `{name}`; the operators are {names}")
        return Operator(self._handle, name)

    def _shape(self, kind: str, block: str, space: str = "") -> tuple[int, int]:
        count = self._module._count(kind, block, space)
        if block not in self._elements:
            raise NotSetError(f"block `{block}` has no coordinates; call set_block first")
        return self._elements[block], count

    def set_block(self, block: str, coordinates: ArrayLike) -> None:
        """`coordinates` is [element][node][dim]."""
        shape = None, self._module._count("nodes", block), self._module.dim
        array = reals("the coordinates", coordinates, shape)
        with self._handle.lock:
            self._handle.call("nek_set_block", block, len(array), array, array.size)
            self._elements[block] = len(array)

    def set_vertices(self, block: str, vertices: ArrayLike) -> None:
        """`vertices` is [element][vertex], in the order of the geometry's nodes."""
        array = integers("the vertices", vertices, self._shape("vertices", block), np.int64)
        self._handle.call("nek_set_vertices", block, array, array.size)

    def set_ghosts(self, block: str, count: int) -> None:
        """Makes the block's last elements mere neighbours."""
        self._handle.call("nek_set_ghosts", block, count)

    def set_tag(self, tag: str, faces: ArrayLike) -> None:
        """`faces` is [face][vertex], where -1 pads triangles among quadrilaterals."""
        array = integers("the faces", faces, [None, None], np.int64)
        self._handle.call("nek_set_tag", tag, len(array), array, array.size)

    def orient(self) -> None:
        """Turns the elements so that `modified` conforms on triangular faces."""
        self._handle.call("nek_orient")

    def get_node_order(self, block: str) -> NDArray[np.int32]:
        """[element][node]: which of the caller's nodes is at each, after `orient`."""
        order = np.empty(self._shape("nodes", block), np.int32)
        self._handle.call("nek_get_node_order", block, order, order.size)
        return order

    def build_map(self, space: str) -> None:
        """Makes the space continuous, from the vertices."""
        self._handle.call("nek_build_map", space)

    def set_map(self, block: str, space: str, dofs: ArrayLike, n_dofs: int) -> None:
        """`dofs` is [element][local dof], in [0, n_dofs)."""
        array = integers("the map", dofs, self._shape("dofs", block, space), np.int32)
        self._handle.call("nek_set_map", block, space, array, array.size, n_dofs)

    def set_signs(self, block: str, space: str, signs: ArrayLike) -> None:
        """A factor of -1, 0 or 1 for each entry of the map."""
        array = integers("the signs", signs, self._shape("dofs", block, space), np.int8)
        self._handle.call("nek_set_signs", block, space, array, array.size)

    def get_map(self, block: str, space: str) -> tuple[NDArray[np.int32], NDArray[np.int8]]:
        """The map and its signs, each [element][local dof]."""
        shape = self._shape("dofs", block, space)
        dofs, signs = np.empty(shape, np.int32), np.empty(shape, np.int8)
        self._handle.call("nek_get_map", block, space, dofs, signs, dofs.size)
        return dofs, signs

    def set_ordering(self, space: str, ordering: Literal["by_component", "interlaced"]) -> None:
        """Whether the space's functions are [component][dof], the default, or [dof][component]."""
        orderings = "by_component", "interlaced"
        if ordering not in orderings:
            raise ArgumentError(f"the orderings are {orderings}, not {ordering!r}")
        self._handle.call("nek_set_ordering", space, orderings.index(ordering))

    def space_size(self, space: str) -> int:
        """The DoFs of one component."""
        return self._handle.ask("nek_space_size", 1, space)[0]

    def node_coordinates(self, space: str) -> NDArray[np.float64]:
        """[dof][dim]."""
        nodes = np.empty((self.space_size(space), self._module.dim))
        self._handle.call("nek_node_coordinates", space, nodes, nodes.size)
        return nodes

    def boundary_dofs(self, space: str, tag: str | None = None) -> NDArray[np.int32]:
        """The DoFs of one component on a tag's faces, or on the whole boundary, ascending."""
        with self._handle.lock:
            (count,) = self._handle.ask("nek_boundary_dofs", 1, space, tag, None, 0)
            dofs = np.empty(count, np.int32)
            self._handle.ask("nek_boundary_dofs", 1, space, tag, dofs, count)
        return dofs

    def set_param(self, name: str, values: ArrayLike) -> None:
        """A number, or a tensor's entries."""
        array = reals(f"param `{name}`", values, None)
        if array.ndim > 1:
            extents = np.array(array.shape, np.int64)
            self._handle.call("nek_set_tensor", name, array, array.size, extents, array.ndim)
        else:
            self._handle.call("nek_set_param", name, array, array.size)

    def set_field(self, name: str, values: ArrayLike) -> None:
        """`values` has one axis, and is in the host's memory."""
        array = reals(f"field `{name}`", values, [None])
        with self._handle.lock:
            self._handle.call("nek_set_field", name, array, array.size)
            self._handle.borrowed.pop(f"field {name}", None)
            self._handle.gpu_fields.pop(name, None)

    def bind_field(self, name: str, values: object) -> None:
        """Borrows a vector on the device. Each call of an operator sees its present values."""
        with self._handle.lock:
            view = self._handle.view(f"field `{name}`", values, None, False)
            self._handle.call("nek_bind_field", name, view.address, view.shape[0])
            self._handle.borrowed[f"field {name}"] = view
            if self._handle.gpu is not None:
                self._handle.gpu_fields[name] = values

    def set_threads(self, count: int) -> None:
        """OpenMP threads; any count gives the same bits."""
        self._handle.call("nek_set_threads", count)

    def set_deterministic(self, deterministic: bool) -> None:
        """False lets a GPU add to shared DoFs in any order, which is faster."""
        self._handle.call("nek_set_deterministic", deterministic)

    def set_stream(self, stream: object) -> None:
        """Operators then only enqueue their work, on a stream of CuPy or PyTorch or an address.

        With None, the default, each call returns when its work is complete.
        """
        address = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream or 0))
        if not isinstance(address, int):
            raise TypeError(f"a {type(stream).__name__} is not a stream")
        with self._handle.lock:
            self._handle.call("nek_set_stream", address)
            self._handle.stream, self._handle.borrowed["stream"] = address, stream


def order_elements(coordinates: ArrayLike) -> NDArray[np.int64]:
    """An order that keeps neighbours close in memory: pass `coordinates[order]` to a context."""
    array = reals("the coordinates", coordinates, [None, None, None])
    order = np.empty(len(array), np.int64)
    _native.call("nek_order_elements", array.shape[2], len(array), array, array.size, order)
    return order
