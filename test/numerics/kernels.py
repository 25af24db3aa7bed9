"""Calls a module's bare kernels, through the structs of nek_module.h."""

import ctypes
import mmap
from ctypes import c_void_p

import numpy as np
from headers import c

MAP_NORESERVE = 0x4000
INPUT, OUTPUT, FIELD = c.NEK_SLOT_INPUT, c.NEK_SLOT_OUTPUT, c.NEK_SLOT_FIELD
COORDINATES, STORED = c.NEK_SLOT_COORDINATES, c.NEK_SLOT_STORED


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
    return guarded(size + -size % c.NEK_ALIGNMENT, np.uint8)


class Kernels:
    """The first operator of a module on its first block, with a scalar array for each kind."""

    def __init__(self, module):
        self.descriptor = c.nek_module.from_address(module).operators[0].parts[0].cpu

    def allocate_stored(self, count):
        padded = count + -count % self.descriptor.apply.width
        return aligned(8 * padded * self.descriptor.stored_values)

    def run(self, name, arrays, begin, end, indices=None, add=False):
        kernel = getattr(self.descriptor, name)
        if not kernel.function:
            return
        arguments = (c.nek_array * kernel.n_slots)()
        for i, slot in enumerate(kernel.slots[: kernel.n_slots]):
            arguments[i].data = arrays[slot.kind].ctypes.data
            arguments[i].add = add and slot.kind == OUTPUT
            if indices is not None and slot.kind in (INPUT, OUTPUT):
                arguments[i].map = indices.ctypes.data
        scratch = aligned(kernel.scratch_bytes)
        kernel.function(arguments, scratch.ctypes.data, begin, end)
