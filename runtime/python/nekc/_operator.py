"""One operator of a context: as a function, a SciPy LinearOperator, or a sparse matrix."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._errors import ArgumentError
from ._handle import Handle

if TYPE_CHECKING:
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import LinearOperator

Vector = TypeVar("Vector")


class Operator:
    """From `context[name]`. It follows every later change to the context."""

    def __init__(self, handle: Handle, name: str) -> None:
        self._handle, self._name, self._encoded = handle, name, _native.encode(name)
        self._apply = _native.runtime().nek_apply
        self._apply_add = _native.runtime().nek_apply_add

    @property
    def shape(self) -> tuple[int, int]:
        """The lengths of y and of x."""
        n_in, n_out = self._handle.operator_sizes(self._name)
        return n_out, n_in

    @property
    def dtype(self) -> np.dtype[np.float32] | np.dtype[np.float64]:
        return self._handle.module.dtype

    @overload
    def __call__(self, x: object = None) -> NDArray[np.floating[Any]]: ...

    @overload
    def __call__(self, x: object = None, *, out: Vector, add: bool = False) -> Vector: ...

    def __call__(self, x: object = None, *, out: object = None, add: bool = False) -> object:
        """out = A(x), or with `add` out += A(x). Neither is copied or converted.

        On the CPU, `out` defaults to a new NumPy array.
        """
        handle = self._handle
        with handle.lock:
            n_in, n_out = handle.operator_sizes(self._name)
            if out is None:
                if add or handle.gpu is not None:
                    raise TypeError(f"{'`add`' if add else 'a context on a GPU'} needs `out`")
                out = np.empty(n_out, self.dtype)
            source = None if x is None and n_in == 0 else handle.view("x", x, n_in, False)
            result = handle.view("out", out, n_out, True)
            if handle.gpu_fields:
                handle.await_fields()
            apply = self._apply_add if add else self._apply
            address = source.address if source else None
            if status := apply(handle.pointer, self._encoded, address, result.address):
                _native.check(status)
        return out

    def prepare(self) -> None:
        """Does now the set-up that the next call would do, so that a graph can capture that."""
        self._handle.call("nek_prepare", self._name)

    def constrain(self, entries: ArrayLike) -> None:
        """Makes a square linear operator the identity at these entries, and at no others."""
        array = _arrays.integers("the entries", entries, [None], np.int32)
        with self._handle.lock:
            self._handle.call("nek_constrain", self._name, array, array.size)
            self._handle.constraints[self._name] = array.copy()

    def _on_host(self, x: NDArray[Any]) -> NDArray[Any]:
        """For SciPy, whose vectors may be columns, strided, or of another type."""
        if np.iscomplexobj(x):
            return np.asarray(self._on_host(x.real) + 1j * self._on_host(x.imag))
        handle, x = self._handle, np.require(x.ravel(), self.dtype, ["C", "A"])
        if handle.gpu is None:
            return self(x)
        with handle.lock:
            n_out, n_in = self.shape
            if x.size != n_in:
                raise ArgumentError(f"x must have the shape ({n_in},), not the shape {x.shape}")
            y = np.empty(n_out, self.dtype)
            handle.await_fields()
            with handle.on_device(x, False) as source, handle.on_device(y, True) as result:
                handle.call("nek_apply", self._name, source, result)
        return y

    def _transposed(self, adjoint: Operator, x: NDArray[Any]) -> NDArray[Any]:
        """With this operator's constraints, which the adjoint of a mere form does not follow."""
        entries = self._handle.constraints.get(self._name, np.empty(0, np.int32))
        free = np.array(x).ravel()
        free[entries] = 0
        y = adjoint._on_host(free)
        y[entries] = x.ravel()[entries]
        return y

    def as_linear_operator(self, adjoint: Operator | None = None) -> LinearOperator:
        """For SciPy's solvers. Those that need the transpose get it from `adjoint`."""
        from scipy.sparse.linalg import LinearOperator

        if not self._handle.module._facts["is_linear", "", self._name]:
            raise ArgumentError(f"operator `{self._name}` is not linear in an input")
        transposed = partial(self._transposed, adjoint) if adjoint else None
        return LinearOperator(self.shape, self._on_host, transposed, dtype=self.dtype)

    def to_csr(self) -> csr_array:
        """Assembles a `matrix` operator, with its constraints, in the host's memory."""
        from scipy.sparse import csr_array

        handle, name = self._handle, self._name
        with handle.lock:
            n_rows, n_columns, count = handle.ask("nek_csr_size", 3, name)
            starts, columns = np.empty(n_rows + 1, np.int32), np.empty(count, np.int32)
            handle.call("nek_csr_pattern", name, starts, starts.size, columns, count)
            values = np.empty(count, self.dtype)
            handle.await_fields()
            with handle.on_device(values, True) as address:
                handle.call("nek_csr_values", name, address, count)
        return csr_array((values, columns, starts), shape=(n_rows, n_columns))
