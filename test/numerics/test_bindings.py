"""The bindings declare the C calls as the headers do."""

import ctypes
import subprocess
import sys

import headers
from headers import LIBNEK, LIBNEK_JIT, c
from nek import BUILD, ROOT

sys.path.insert(0, str(BUILD / "python"))
import nekc
from nekc import _errors, _native


def declared(library, names):
    functions = {name: getattr(library, name) for name in names}
    return {
        name: [function.restype, *function.argtypes]
        for name, function in functions.items()
        if function.argtypes is not None
    }


def without(functions, *names):
    return {name: types for name, types in functions.items() if name not in names}


def test_python_declares_each_call_as_c_does():
    # These serve hosts that have threads, ranks or kernels of their own.
    expected = without(LIBNEK, "nek_apply_begin", "nek_apply_end", "nek_colour")
    assert declared(_native.runtime(), LIBNEK) == expected
    assert declared(_native.jit(), LIBNEK_JIT) == without(LIBNEK_JIT, "nek_jit_find")


def test_python_raises_the_error_of_each_status():
    kinds = {
        name.removeprefix("NEK_ERROR_"): type(_errors.error_of(status, ""))
        for name, status in vars(c).items()
        if name.startswith("NEK_ERROR_")
    }
    assert kinds == {
        "ARGUMENT": nekc.ArgumentError,
        "NOT_SET": nekc.NotSetError,
        "GEOMETRY": nekc.GeometryError,
        "UNSUPPORTED": nekc.UnsupportedError,
        "MEMORY": nekc.OutOfMemoryError,
        "DEVICE": nekc.DeviceError,
        "CAPTURE": nekc.DeviceError,
        "INTERNAL": nekc.Error,
    }


def as_passed(functions):
    """Fortran may hold a string as an address."""
    return {
        name: [ctypes.c_void_p if kind is ctypes.c_char_p else kind for kind in types]
        for name, types in functions.items()
    }


def test_fortran_declares_each_call_as_c_does(tmp_path):
    command = ["gfortran", "-fc-prototypes", "-fsyntax-only", BUILD / "include" / "nek.f90"]
    fortran = headers.functions_of(subprocess.check_output(command, cwd=tmp_path, text=True))
    sources = (ROOT / "runtime" / "fortran").glob("*.cpp")
    wrappers = headers.functions_of("".join(map(headers.code_of, sources)))
    assert "nek_create" in fortran and wrappers.keys() <= fortran.keys()
    assert as_passed(fortran) == as_passed({name: (LIBNEK | wrappers)[name] for name in fortran})


def test_the_structs_are_read_as_a_compiler_lays_them_out():
    structs = {name: kind for name, kind in vars(c).items() if hasattr(kind, "_fields_")}
    assert "nek_module" in structs
    claims = [f"sizeof({name}) == {ctypes.sizeof(kind)}" for name, kind in structs.items()]
    claims += [
        f"offsetof({name}, {field}) == {getattr(kind, field).offset}"
        for name, kind in structs.items()
        for field, _ in kind._fields_
    ]
    claims += [f"{name} == {value}" for name, value in vars(c).items() if isinstance(value, int)]
    source = "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
    includes = ["-include", "stddef.h", "-include", ROOT / "runtime" / "include" / "nek.h"]
    command = ["cc", "-std=c11", "-fsyntax-only", *includes, "-x", "c", "-"]
    subprocess.run(command, input=source, text=True, check=True)
