"""Compiles weak forms, and applies their operators to arrays through libnek."""

from ._context import Context, order_elements
from ._errors import (
    ArgumentError,
    CompileError,
    CompileWarning,
    DeviceError,
    Error,
    GeometryError,
    NotSetError,
    OutOfMemoryError,
    UnsupportedError,
)
from ._module import Module, clear_cache, compile, compile_file, load
from ._operator import Operator

__all__ = [
    "ArgumentError",
    "CompileError",
    "CompileWarning",
    "Context",
    "DeviceError",
    "Error",
    "GeometryError",
    "Module",
    "NotSetError",
    "Operator",
    "OutOfMemoryError",
    "UnsupportedError",
    "clear_cache",
    "compile",
    "compile_file",
    "load",
    "order_elements",
]
