"""libnek_jit, as the tests call it. It imports little, since many processes run it.

usage: jit.py PATH [OPTION...]   prints whether the module was cached
"""

import functools
import os
import sys
from ctypes import byref, c_char_p, c_void_p
from pathlib import Path

import headers

BUILD = Path(os.environ.get("NEKC_BUILD", Path(__file__).parents[2] / "build")).resolve()


@functools.cache
def library():
    return headers.load(BUILD / "lib" / "libnek_jit.so", headers.LIBNEK_JIT)


def diagnostics():
    return library().nek_jit_diagnostics().decode()


class CompileError(Exception):
    pass


class Jit:
    def __init__(self, path, *options, text=None):
        self.handle = c_void_p()
        words = (c_char_p * (len(options) + 1))(*map(os.fsencode, options))
        text = None if text is None else text.encode()
        if library().nek_jit_compile(os.fsencode(path), text, words, byref(self.handle)):
            assert not self.handle
            raise CompileError(diagnostics())
        self.warnings = diagnostics()
        self.module = library().nek_jit_module(self.handle)
        self.was_cached = bool(library().nek_jit_was_cached(self.handle))

    def __del__(self):
        library().nek_jit_destroy(self.handle)

    def find(self, name):
        return library().nek_jit_find(self.handle, name.encode())


if __name__ == "__main__":
    jit = Jit(*sys.argv[1:])
    assert jit.module
    print("cached" if jit.was_cached else "compiled", jit.warnings, end="")
