"""Compiled modules: from a text, a file or a shared library."""

import ctypes
import os
import re
import tempfile
import warnings
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, Self, TypedDict, Unpack

import numpy as np

from . import _native
from ._errors import ArgumentError, CompileError, CompileWarning, Error, UnsupportedError

PathLike = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """`options` has any others of nekc and its JIT, word by word."""

    defines: Mapping[str, str | float]
    include: Sequence[PathLike]
    target: Literal["cpu", "cuda", "cpu,cuda"]
    precision: Literal["f64", "f32"]
    cache: PathLike | bool
    options: Sequence[str]


class _Code:
    """Keeps a nek_jit's code in memory."""

    def __init__(self, handle: ctypes.c_void_p) -> None:
        self._handle, self.address = handle, _native.jit().nek_jit_module(handle)
        # At exit, other threads may still be running the code.
        weakref.finalize(self, _native.jit().nek_jit_destroy, handle).atexit = False

    @classmethod
    def from_image(cls, image: bytes) -> Self:
        jit, handle = _native.jit(), ctypes.c_void_p()
        if jit.nek_jit_load(image, len(image), ctypes.byref(handle)):
            raise UnsupportedError(_native.decode(jit.nek_jit_diagnostics()))
        return cls(handle)

    def __reduce__(self) -> tuple[object, ...]:
        size = ctypes.c_int64()
        image = _native.jit().nek_jit_image(self._handle, ctypes.byref(size))
        return self.from_image, (ctypes.string_at(image, size.value),)


class _Library:
    """A shared library, with its bytes for pickling, since the file may be rebuilt."""

    def __init__(self, path: PathLike, symbol: str) -> None:
        # By a new name, since for one that it knows the loader ignores a rebuilt file.
        with tempfile.TemporaryDirectory() as folder:
            link = Path(folder, "module.so")
            link.symlink_to(Path(path).absolute())
            try:
                library = ctypes.CDLL(str(link))
            except OSError as error:
                reason = str(error).removeprefix(f"{link}: ")
                raise ArgumentError(f"cannot load {path}: {reason}") from None
        try:
            self.address = ctypes.addressof(ctypes.c_int64.in_dll(library, symbol))
        except ValueError:
            raise ArgumentError(f"{path} has no `{symbol}`; give the prefix that it has") from None
        self._image, self._symbol = Path(path).read_bytes(), symbol

    @classmethod
    def from_image(cls, image: bytes, symbol: str) -> Self:
        with tempfile.NamedTemporaryFile(suffix=".so") as file:
            Path(file.name).write_bytes(image)
            return cls(file.name, symbol)

    def __reduce__(self) -> tuple[object, ...]:
        return self.from_image, (self._image, self._symbol)


class Module:
    """The compiled operators of one source, from `compile`, `compile_file` or `load`."""

    dim: int
    dtype: np.dtype[np.float32] | np.dtype[np.float64]
    """Of the vectors that the operators take and give."""
    blocks: tuple[str, ...]
    operators: tuple[str, ...]
    was_cached: bool

    def __init__(self, owner: _Code | _Library, was_cached: bool = False) -> None:
        self._address, self._owner = ctypes.c_void_p(owner.address), owner
        self._facts: dict[tuple[str, str, str], int] = {}

        def note(kind: bytes, block: bytes, name: bytes, value: int) -> None:
            self._facts[kind.decode(), block.decode(), name.decode()] = value

        _native.describer().describe(owner.address, _native.Listener(note))
        if not self._facts:
            raise UnsupportedError("the module is from another version of nekc; compile it again")
        self.dim = self._facts["dim", "", ""]
        self.dtype = np.dtype(f"f{self._facts['value_bytes', '', '']}")
        self.blocks = tuple(block for kind, block, _ in self._facts if kind == "nodes")
        self.operators = tuple(name for kind, _, name in self._facts if kind == "is_linear")
        self.was_cached = was_cached

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle holds the compiled code, so it needs none of the sources."""
        return Module, (self._owner, self.was_cached)

    def _count(self, kind: str, block: str, space: str = "") -> int:
        """The "nodes", "vertices" or "dofs" of one element."""
        if block not in self.blocks:
            raise ArgumentError(f"there is no block `{block}`; the blocks are {self.blocks}")
        if (kind, block, space) not in self._facts:
            raise ArgumentError(f"there is no space `{space}`")
        return self._facts[kind, block, space]


def _words(given: Options) -> list[PathLike]:
    if unknown := given.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected keyword argument `{min(unknown)}`")
    for key in "include", "options":
        if isinstance(given.get(key), str):
            raise TypeError(f"`{key}` is a list, not a str")
    words: list[PathLike] = []
    for name, value in given.get("defines", {}).items():
        words += ["-D", f"{name}={value}"]
    for folder in given.get("include", ()):
        words += ["-I", folder]
    words += [f"--{key}={given.get(key)}" for key in ("target", "precision") if key in given]
    if (cache := given.get("cache", True)) is not True:
        words += ["--no-cache"] if cache is False else ["--cache", cache]
    return [*words, *given.get("options", ())]


def _compile(path: PathLike, text: str | None, options: Options) -> Module:
    jit, handle = _native.jit(), ctypes.c_void_p()
    words = [*map(_native.encode, _words(options)), None]
    status = jit.nek_jit_compile(
        _native.encode(path),
        None if text is None else _native.encode(text),
        (ctypes.c_char_p * len(words))(*words),
        ctypes.byref(handle),
    )
    diagnostics = _native.decode(jit.nek_jit_diagnostics())
    if status:
        raise CompileError(diagnostics)
    code = _Code(handle)
    if diagnostics:
        warnings.warn(diagnostics, CompileWarning, stacklevel=3)
    if not code.address:
        raise CompileError("NektarIR describes no operators; give a .nek source")
    return Module(code, bool(jit.nek_jit_was_cached(handle)))


def compile(source: str, *, name: PathLike = "form.nek", **options: Unpack[Options]) -> Module:
    """Compiles a text, as if the file `name` held it."""
    return _compile(name, source, options)


def compile_file(path: PathLike, **options: Unpack[Options]) -> Module:
    """Compiles a .nek file."""
    return _compile(path, None, options)


def load(path: PathLike, prefix: str | None = None) -> Module:
    """Loads a library from `nekc --emit shared`, without LLVM. The prefix defaults to its stem."""
    symbol = (prefix or re.sub(r"^(?=\d)|\W", "_", Path(path).stem, flags=re.ASCII)) + "_module"
    return Module(_Library(path, symbol))


def clear_cache(folder: PathLike | None = None) -> None:
    """Removes the compiled modules from a cache, or from the default one."""
    if _native.jit().nek_jit_clear_cache(None if folder is None else _native.encode(folder)):
        raise Error(_native.decode(_native.jit().nek_jit_diagnostics()))
