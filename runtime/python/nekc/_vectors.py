"""Vectors that libnek uses in place: NumPy's, and others by DLPack or the CUDA array interface."""

import ctypes
from ctypes import (
    POINTER,
    c_char_p,
    c_int32,
    c_int64,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
    py_object,
)
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import refuse_masked
from ._errors import ArgumentError

# Both protocols call CUDA's default stream this.
DEFAULT_STREAM = 1

# From dlpack.h.
_CPU, _CUDA, _CUDA_HOST, _CUDA_MANAGED = 1, 2, 3, 13
_TYPE_CODES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
_REALS = {(2, 32, 1): np.dtype(np.float32), (2, 64, 1): np.dtype(np.float64)}
_READ_ONLY, _IS_COPIED = 1, 2


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class _VersionedTensor(ctypes.Structure):
    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("manager", c_void_p),
        ("deleter", c_void_p),
        ("flags", c_uint64),
        ("tensor", _Tensor),
    )


_capsule_name = ctypes.PYFUNCTYPE(c_char_p, py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@dataclass(slots=True)
class View:
    """What any kind of array says of itself."""

    address: int
    # Or a name, for DLPack's types other than the two precisions.
    dtype: object
    shape: tuple[int, ...]
    is_contiguous: bool
    is_writable: bool
    # The address is valid while this exists.
    owner: object
    # A stream whose work on the array must be waited for.
    pending: int | None = None


def _export(array: Any, stream: int | None) -> object:  # noqa: ANN401
    """The producer makes `stream` wait for its own. Its capsule frees the tensor."""
    try:
        return array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        # Producers from before DLPack 1.0.
        return array.__dlpack__(stream=stream)


def _claims_writable(array: object, address: int, gpu: int | None) -> bool:
    """An unversioned capsule cannot say so, so ask by another protocol. JAX says no."""
    if gpu is not None:
        interface = getattr(array, "__cuda_array_interface__", None)
        return interface is not None and not interface["data"][1]
    alias = np.asarray(array)
    return alias.flags.writeable and (alias.ctypes.data == address or alias.size == 0)


def _dlpack_view(
    what: str,
    array: Any,  # noqa: ANN401
    gpu: int | None,
    stream: int,
    written: bool,
) -> View:
    kind, ordinal = array.__dlpack_device__()
    if gpu is None and kind not in (_CPU, _CUDA_HOST):
        raise ArgumentError(f"{what} is on a GPU, and the context on the CPU")
    if gpu is not None and kind != _CUDA_MANAGED and (kind, ordinal) != (_CUDA, gpu):
        raise ArgumentError(f"{what} is not on the context's device, cuda:{gpu}")

    capsule = _export(array, None if gpu is None else stream)
    name = _capsule_name(capsule)
    if name == b"dltensor_versioned":
        versioned = _VersionedTensor.from_address(_capsule_pointer(capsule, name))
        if versioned.major != 1:
            raise TypeError(f"{what} has version {versioned.major} of DLPack, not 1")
        tensor, flags = versioned.tensor, versioned.flags
    else:
        tensor, flags = _Tensor.from_address(_capsule_pointer(capsule, b"dltensor")), None
    address = (tensor.data or 0) + tensor.byte_offset
    code, bits, lanes = tensor.code, tensor.bits, tensor.lanes
    dtype: object = _REALS.get((code, bits, lanes))
    if flags is None:
        is_writable = written and dtype is not None and _claims_writable(array, address, gpu)
    else:
        is_writable = not flags & (_READ_ONLY | _IS_COPIED)
    if dtype is None:
        dtype = f"{_TYPE_CODES.get(code, code)}{bits}" + ("" if lanes == 1 else f"x{lanes}")
    return View(
        address,
        dtype,
        tuple(tensor.shape[: tensor.ndim]),
        tensor.ndim != 1 or not tensor.strides or tensor.strides[0] == 1,
        is_writable,
        capsule,
    )


def _cuda_view(what: str, array: object, interface: dict[str, Any], stream: int) -> View:
    if interface.get("mask") is not None:
        raise ArgumentError(f"{what} has a mask")
    dtype, (address, is_read_only) = np.dtype(interface["typestr"]), interface["data"]
    strides, pending = interface.get("strides"), interface.get("stream")
    return View(
        address,
        dtype,
        tuple(interface["shape"]),
        strides is None or tuple(strides) == (dtype.itemsize,),
        not is_read_only,
        array,
        None if pending == stream else pending,
    )


def view_of(what: str, array: object, gpu: int | None, stream: int, written: bool) -> View:
    """`gpu` is the context's device, if it has one, and `stream` where it will use the array."""
    if gpu is None and isinstance(array, np.ndarray):
        refuse_masked(what, array)
        flags = array.flags
        address = array.ctypes.data
        return View(address, array.dtype, array.shape, flags.c_contiguous, flags.writeable, array)
    # First, since PyTorch's array interface does not name its stream.
    if hasattr(array, "__dlpack__"):
        return _dlpack_view(what, array, gpu, stream, written)
    if (interface := getattr(array, "__cuda_array_interface__", None)) is None:
        raise TypeError(f"{what} must be an array, not {type(array).__name__}")
    if gpu is None:
        raise ArgumentError(f"{what} is on a GPU, and the context on the CPU")
    return _cuda_view(what, array, interface, stream)


def check(what: str, view: View, dtype: np.dtype[Any], size: int | None, written: bool) -> None:
    """Without a size, any will do."""
    if isinstance(view.dtype, str) or view.dtype != dtype:
        raise TypeError(f"{what} must hold {dtype}, not {view.dtype}")
    if len(view.shape) != 1 or size not in (None, view.shape[0]):
        wanted = "one axis" if size is None else f"the shape ({size},)"
        raise ArgumentError(f"{what} must have {wanted}, not the shape {view.shape}")
    if not view.is_contiguous and view.shape[0] > 1:
        raise ArgumentError(f"{what} must be contiguous, and it has a stride; copy it")
    if view.address % dtype.itemsize:
        raise ArgumentError(f"{what} is not aligned to {dtype.itemsize} bytes")
    if written and not view.is_writable:
        raise ArgumentError(f"{what} is read-only, or its library does not say that it is writable")
