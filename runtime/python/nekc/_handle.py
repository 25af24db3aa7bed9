"""A nek_context, and the ways to pass arrays to it."""

import contextlib
import weakref
from collections.abc import Iterator
from ctypes import byref, c_int64, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _fork, _native, _vectors
from ._module import Module


def _destroy(pointer: c_void_p, *borrowed: object) -> None:
    _native.runtime().nek_destroy(pointer)
    # libnek refuses a null context.
    pointer.value = None


class Handle:
    """ctypes lets other threads run during a call, so every use takes the lock."""

    def __init__(self, module: Module, device: str) -> None:
        self.pointer = c_void_p()
        _native.call("nek_create", module._address, device, byref(self.pointer))
        self.module, self.lock = module, _fork.new_lock()
        self.gpu = None if device == "cpu" else int(device.partition(":")[2] or 0)
        self.stream = 0
        # The stream, and bound fields.
        self.borrowed: dict[str, object] = {}
        # By name, the arrays that are bound on a GPU, where their libraries may enqueue work.
        self.gpu_fields: dict[str, object] = {}
        # By operator, the entries that it was constrained at.
        self.constraints: dict[str, NDArray[np.int32]] = {}
        # Of the operators' x and y, until a call that may change them.
        self.sizes: dict[str, tuple[int, int]] = {}
        self._finalizer = weakref.finalize(self, _destroy, self.pointer, module, self.borrowed)
        self._finalizer.atexit = False

    def close(self) -> None:
        with self.lock:
            self._finalizer()
            self.sizes.clear()
            self.borrowed.clear()
            self.gpu_fields.clear()

    def call(self, name: str, *arguments: object) -> None:
        with self.lock:
            self.sizes.clear()
            _native.call(name, self.pointer, *arguments)

    def ask(self, name: str, count: int, *arguments: object) -> list[int]:
        """For a function whose last parameters receive `count` integers."""
        results = [c_int64() for _ in range(count)]
        with self.lock:
            _native.call(name, self.pointer, *arguments, *map(byref, results))
        return [result.value for result in results]

    def operator_sizes(self, name: str) -> tuple[int, int]:
        if (sizes := self.sizes.get(name)) is None:
            with self.lock:
                n_in, n_out = self.ask("nek_operator_size", 2, name)
                sizes = self.sizes[name] = n_in, n_out
        return sizes

    def view(self, what: str, array: object, size: int | None, written: bool) -> _vectors.View:
        """Of a vector in the device's memory, ready for use on the context's stream."""
        stream = self.stream or _vectors.DEFAULT_STREAM
        view = _vectors.view_of(what, array, self.gpu, stream, written)
        _vectors.check(what, view, self.module.dtype, size, written)
        if view.pending is not None and view.shape[0]:
            # A copy returns once the earlier work on its stream is complete.
            self.call("nek_set_stream", view.pending)
            try:
                self.call("nek_copy", np.empty(1, np.uint8), view.address, 1)
            finally:
                self.call("nek_set_stream", self.stream)
        return view

    def await_fields(self) -> None:
        """Orders the work that is enqueued on bound fields before the context's."""
        for name, array in self.gpu_fields.items():
            self.view(f"field `{name}`", array, None, False)

    @contextlib.contextmanager
    def on_device(self, array: NDArray[Any], written: bool) -> Iterator[int | None]:
        """The address of a NumPy array, or on a GPU that of a copy which is read or written."""
        if self.gpu is None:
            yield array.ctypes.data
            return
        memory = c_void_p()
        self.call("nek_malloc", array.nbytes, byref(memory))
        try:
            if not written:
                self.call("nek_copy", memory, array, array.nbytes)
            yield memory.value
            if written:
                self.call("nek_copy", array, memory, array.nbytes)
        finally:
            self.call("nek_free", memory)
