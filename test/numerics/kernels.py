"""Calls a module's bare kernels, through the structs of nek_module.h."""

import ctypes
import mmap
from ctypes import POINTER, c_char_p, c_int64, c_void_p

import numpy as np

ALIGNMENT = 64
MAP_NORESERVE = 0x4000
INPUT, OUTPUT, FIELD, PARAM, COORDINATES, STORED = range(6)


def struct(**fields):
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


Array = struct(data=c_void_p, stride=c_int64, map=c_void_p, add=c_int64, skipped=c_int64 * 4)
Kernel = struct(
    name=c_char_p,
    function=ctypes.CFUNCTYPE(None, POINTER(Array), c_void_p, c_int64, c_int64),
    n_slots=c_int64,
    slots=POINTER(struct(kind=c_int64, index=c_int64)),
    width=c_int64,
    scratch_bytes=c_int64,
    threads=c_int64,
    shared_bytes=c_int64,
)
Target = struct(setup=Kernel, apply=Kernel, stored_values=c_int64)
Part = struct(block=c_int64, stage=c_int64, selection=c_int64, cpu=Target, gpu=Target)
Operator = struct(name=c_char_p, skipped=c_int64 * 6, parts=POINTER(Part))
Module = struct(
    abi_version=c_int64, value_bytes=c_int64, skipped=c_int64 * 14, operators=POINTER(Operator)
)


def guarded(count, dtype=np.float64):
    """Zeros that end at a page that cannot be touched. They take memory only once used."""
    size = count * np.dtype(dtype).itemsize
    start = -size % mmap.PAGESIZE
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_NORESERVE
    pages = np.frombuffer(mmap.mmap(-1, start + size + mmap.PAGESIZE, flags), np.uint8)
    guard = c_void_p(pages.ctypes.data + start + size)
    assert ctypes.CDLL(None).mprotect(guard, mmap.PAGESIZE, 0) == 0
    return pages[start : start + size].view(dtype)


def guarded_copy(values, dtype=np.float64):
    array = guarded(np.size(values), dtype)
    array[:] = np.ravel(values)
    return array


def aligned(size):
    return guarded(size + -size % ALIGNMENT, np.uint8)


class Kernels:
    """The first operator of a module on its first block, with a scalar array for each kind."""

    def __init__(self, module):
        self.descriptor = Module.from_address(module).operators[0].parts[0].cpu

    def allocate_stored(self, count):
        padded = count + -count % self.descriptor.apply.width
        return aligned(8 * padded * self.descriptor.stored_values)

    def run(self, name, arrays, begin, end, indices=None, add=False):
        kernel = getattr(self.descriptor, name)
        if not kernel.function:
            return
        arguments = (Array * kernel.n_slots)()
        for i, slot in enumerate(kernel.slots[: kernel.n_slots]):
            arguments[i].data = arrays[slot.kind].ctypes.data
            arguments[i].add = add and slot.kind == OUTPUT
            if indices is not None and slot.kind in (INPUT, OUTPUT):
                arguments[i].map = indices.ctypes.data
        scratch = aligned(kernel.scratch_bytes)
        kernel.function(arguments, scratch.ctypes.data, begin, end)
