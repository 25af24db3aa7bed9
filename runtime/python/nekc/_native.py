"""The C libraries. Each is loaded when it is first needed."""

import functools
import operator
import os
from collections.abc import Mapping, Sequence
from ctypes import CDLL, CFUNCTYPE, c_char_p, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from ._errors import ArgumentError, UnsupportedError, error_of

Listener = CFUNCTYPE(None, c_char_p, c_char_p, c_char_p, c_int64)

_ARRAY = [c_void_p, c_int64]
_NAMED = [c_void_p, c_char_p]

# The parameters of the functions that return a nek_status.
_RUNTIME: Mapping[str, Sequence[Any]] = {
    "nek_apply": [*_NAMED, c_void_p, c_void_p],
    "nek_apply_add": [*_NAMED, c_void_p, c_void_p],
    "nek_bind_field": [*_NAMED, *_ARRAY],
    "nek_boundary_dofs": [*_NAMED, c_char_p, *_ARRAY, c_void_p],
    "nek_build_map": _NAMED,
    "nek_constrain": [*_NAMED, *_ARRAY],
    "nek_copy": [c_void_p, c_void_p, *_ARRAY],
    "nek_create": [*_NAMED, c_void_p],
    "nek_csr_pattern": [*_NAMED, *_ARRAY, *_ARRAY],
    "nek_csr_size": [*_NAMED, c_void_p, c_void_p, c_void_p],
    "nek_csr_values": [*_NAMED, *_ARRAY],
    "nek_free": [c_void_p, c_void_p],
    "nek_get_map": [*_NAMED, c_char_p, c_void_p, *_ARRAY],
    "nek_get_node_order": [*_NAMED, *_ARRAY],
    "nek_malloc": [c_void_p, c_int64, c_void_p],
    "nek_node_coordinates": [*_NAMED, *_ARRAY],
    "nek_operator_size": [*_NAMED, c_void_p, c_void_p],
    "nek_order_elements": [c_int64, c_int64, *_ARRAY, c_void_p],
    "nek_orient": [c_void_p],
    "nek_prepare": _NAMED,
    "nek_set_block": [*_NAMED, c_int64, *_ARRAY],
    "nek_set_deterministic": [c_void_p, c_int],
    "nek_set_field": [*_NAMED, *_ARRAY],
    "nek_set_ghosts": [*_NAMED, c_int64],
    "nek_set_map": [*_NAMED, c_char_p, *_ARRAY, c_int64],
    "nek_set_ordering": [*_NAMED, c_int],
    "nek_set_param": [*_NAMED, *_ARRAY],
    "nek_set_signs": [*_NAMED, c_char_p, *_ARRAY],
    "nek_set_stream": [c_void_p, c_void_p],
    "nek_set_tag": [*_NAMED, c_int64, *_ARRAY],
    "nek_set_tensor": [*_NAMED, *_ARRAY, *_ARRAY],
    "nek_set_threads": [c_void_p, c_int],
    "nek_set_vertices": [*_NAMED, *_ARRAY],
    "nek_space_size": [*_NAMED, c_void_p],
}


def _load(name: str, needs: str, functions: Mapping[str, Sequence[Any]]) -> CDLL:
    """Each function has the type of its result, and then those of its parameters."""
    try:
        library = CDLL(str(Path(__file__).parent / "lib" / f"lib{name}.so"))
    except OSError as error:
        raise UnsupportedError(f"cannot load lib{name}, which needs {needs}: {error}") from None
    for symbol, (result, *parameters) in functions.items():
        function = getattr(library, symbol)
        function.restype, function.argtypes = result, parameters
    return library


@functools.cache
def runtime() -> CDLL:
    functions = {name: [c_int, *parameters] for name, parameters in _RUNTIME.items()}
    functions |= {"nek_destroy": [None, c_void_p], "nek_last_error": [c_char_p]}
    return _load("nek", "GCC's OpenMP library (libgomp1 on Debian)", functions)


@functools.cache
def jit() -> CDLL:
    functions: Mapping[str, Sequence[Any]] = {
        "nek_jit_clear_cache": [c_int, c_char_p],
        "nek_jit_compile": [c_int, c_char_p, c_char_p, c_void_p, c_void_p],
        "nek_jit_destroy": [None, c_void_p],
        "nek_jit_diagnostics": [c_char_p],
        "nek_jit_image": [c_void_p, c_void_p, c_void_p],
        "nek_jit_load": [c_int, c_void_p, c_int64, c_void_p],
        "nek_jit_module": [c_void_p, c_void_p],
        "nek_jit_was_cached": [c_int, c_void_p],
    }
    return _load("nek_jit", "LLVM and MLIR 22 (libmlir-22 on Debian)", functions)


@functools.cache
def describer() -> CDLL:
    return _load("nek_describe", "the C library", {"describe": [None, c_void_p, Listener]})


def encode(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ArgumentError("a string has a null character, where C would end it")
    return encoded


def decode(message: bytes) -> str:
    return message.decode(errors="replace").rstrip()


def check(status: int) -> None:
    if status:
        raise error_of(status, decode(runtime().nek_last_error()))


def _convert(argument: object, parameter: type[Any]) -> object:
    if parameter is c_char_p and isinstance(argument, str):
        return encode(argument)
    if parameter is c_char_p and argument is not None:
        raise TypeError(f"a name is a str, not {type(argument).__name__}")
    if parameter in (c_int, c_int64):
        number = operator.index(argument)  # type: ignore[arg-type]
        # ctypes would drop the high bits.
        if parameter(number).value != number:
            raise ArgumentError(f"{number} is out of range")
        return number
    return argument.ctypes.data if isinstance(argument, np.ndarray) else argument


def call(name: str, *arguments: object) -> None:
    """Calls a function of libnek, with strings and NumPy arrays as they are."""
    check(getattr(runtime(), name)(*map(_convert, arguments, _RUNTIME[name])))
