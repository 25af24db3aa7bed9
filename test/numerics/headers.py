"""Reads the public C headers as ctypes, so that no test copies a prototype or an offset."""

import ctypes
import re
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_void_p
from pathlib import Path
from types import SimpleNamespace

ROOT = Path(__file__).resolve().parents[2]

SCALARS = {
    "void": None,
    "int": ctypes.c_int,
    "long": ctypes.c_long,
    "int64_t": ctypes.c_int64,
    "uint64_t": ctypes.c_uint64,
    "double": ctypes.c_double,
}


def code_of(path):
    """Without comments and preprocessor lines."""
    return re.sub(r"/\*.*?\*/|//[^\n]*|^#[^\n]*", "", path.read_text(), flags=re.M | re.S)


def type_of(spelling, named):
    """A pointer is a c_void_p, unless it is to a string or to one of the `named` structs."""
    name = " ".join(re.findall(r"\w+", re.sub(r"\bconst\b", "", spelling)))
    if "*" not in spelling:
        return (SCALARS | named)[name]
    if spelling.count("*") == 1 and name == "char":
        return c_char_p
    return POINTER(named[name]) if spelling.count("*") == 1 and name in named else c_void_p


def split(declaration):
    """`const int64_t *sizes` gives its type's spelling and its name."""
    return re.fullmatch(r"(.*?)(\w+)", declaration.strip(), re.S).groups()


def parameters_of(text, named):
    each = [] if text.strip() in ("", "void") else text.split(",")
    return [type_of(split(parameter)[0], named) for parameter in each]


def functions_of(code):
    """By name, the type of the result and then those of the parameters."""
    callbacks = dict.fromkeys(re.findall(r"typedef \w+ \(\*(\w+)\)", code), c_void_p)
    pattern = r'^(?:extern "C" )?(?!static|typedef)(\w[\w ]* \*?)(nek_\w+) ?\(([^)]*)\)'
    return {
        name: [type_of(result, callbacks), *parameters_of(parameters, callbacks)]
        for result, name, parameters in re.findall(pattern, code, re.M)
    }


def structs_of(code):
    bodies = re.findall(r"typedef struct (\w+) \{(.*?)\}", code, re.S)
    named = {name: type(name, (ctypes.Structure,), {}) for name, _ in bodies}
    for result, name, parameters in re.findall(r"typedef (\w+) \(\*(\w+)\)\(([^)]*)\)", code):
        named[name] = CFUNCTYPE(SCALARS[result], *parameters_of(parameters, named))
    for name, body in bodies:
        fields = []
        for declaration, length in re.findall(r"([^;\[]+)(?:\[(\d+)\])?;", body):
            spelling, field = split(declaration)
            kind = type_of(spelling.replace("struct ", ""), named)
            fields.append((field, kind * int(length) if length else kind))
        named[name]._fields_ = fields
    return named


def constants_of(code):
    """Enumerators, which all count from 0."""
    constants = {}
    for body in re.findall(r"enum \w* ?\{(.*?)\}", code, re.S):
        assert "=" not in body
        constants |= {name: value for value, name in enumerate(re.findall(r"\w+", body))}
    return constants


def load(path, functions):
    library = ctypes.CDLL(str(path))
    for name, (result, *parameters) in functions.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    return library


MODULE_H = ROOT / "runtime" / "include" / "nek_module.h"
NEK_H = code_of(ROOT / "runtime" / "include" / "nek.h")
LIBNEK = functions_of(NEK_H)
LIBNEK_JIT = functions_of(code_of(ROOT / "compiler" / "jit" / "nek_jit.h"))

# The structs and constants, under their names in C.
c = SimpleNamespace(
    **structs_of(code_of(MODULE_H)),
    **constants_of(code_of(MODULE_H) + NEK_H),
    **{
        name: int(value)
        for name, value in re.findall(r"^#define (\w+) (\d+)$", MODULE_H.read_text(), re.M)
    },
)
