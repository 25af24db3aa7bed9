"""Run as: NEKC_BUILD=<build folder> python3 -m pytest -n auto test/numerics."""

import ctypes
import functools
import zlib
from pathlib import Path

import numpy as np
import pytest
import simulator
from nek import nekc


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """build(path or text, option..., NAME=value...) gives a module's address."""

    @functools.cache
    def compile_once(source, *options, **defines):
        folder = tmp_path_factory.mktemp("module")
        if not isinstance(source, Path):
            (folder / "form.nek").write_text(source)
            source = folder / "form.nek"
        output = folder / "form.so"
        flags = [f"-D{name}={value}" for name, value in defines.items()]
        nekc(source, "--emit", "shared", "--prefix", "form", "-o", output, *flags, *options)
        return ctypes.addressof(ctypes.c_int64.in_dll(ctypes.CDLL(str(output)), "form_module"))

    return compile_once


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return request.param


@pytest.fixture(scope="session", autouse=True)
def _simulator():
    """Before libnek looks for a driver, so that it finds this one."""
    simulator.driver()


@pytest.fixture
def rng(request):
    """Seeded by the test's name."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))
