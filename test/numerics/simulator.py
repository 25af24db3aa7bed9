"""The simulated GPUs of test/simulator, which libnek takes for the CUDA driver."""

import contextlib
import ctypes
import functools
import os
from ctypes import byref, c_ulonglong, c_void_p
from unittest import mock

from nek import SIMULATOR

DEVICES = ["sm_90", "sm_80", "sm_86"]
SCHEDULES = ["element", "line", "dense"]
NOT_READY = 600


def target(device):
    """nekc's options for a module that runs on this device alone."""
    return () if device == "cpu" else ("--target", "cuda", "--gpu-arch", "sm_90")


@functools.cache
def driver():
    os.environ["NEK_SIM_DEVICES"] = ",".join(DEVICES)
    return ctypes.CDLL(str(SIMULATOR / "libcuda.so.1"))


def cu(name, *arguments):
    assert getattr(driver(), f"cu{name}")(*arguments) == 0, name


def setting(**values):
    """Sets NEK_SIM_<NAME> within a `with`."""
    return mock.patch.dict(os.environ, {f"NEK_SIM_{k.upper()}": str(v) for k, v in values.items()})


def in_both_orders(function, *arguments, **keywords):
    """Its results with threads and blocks in forward and in reverse order."""
    results = []
    for order in ["forward", "reverse"]:
        with setting(order=order):
            results.append(function(*arguments, **keywords))
    return results


def current_context():
    context = c_void_p()
    cu("CtxGetCurrent", byref(context))
    return context.value


@contextlib.contextmanager
def primary_context(ordinal=0):
    context = c_void_p()
    cu("Init", 0)
    cu("DevicePrimaryCtxRetain", byref(context), ordinal)
    cu("CtxPushCurrent_v2", context)
    try:
        yield context.value
    finally:
        cu("CtxPopCurrent_v2", byref(context))
        cu("DevicePrimaryCtxRelease_v2", ordinal)


class Stream:
    """Of the current context. Only a blocking one is ordered with its null stream."""

    def __init__(self, blocking=False):
        self.handle = c_void_p()
        cu("StreamCreate", byref(self.handle), int(not blocking))

    def is_busy(self):
        return driver().cuStreamQuery(self.handle) == NOT_READY

    @contextlib.contextmanager
    def capture(self):
        """Gives a graph, which is complete after the `with`."""
        graph, executable = c_void_p(), c_void_p()
        cu("StreamBeginCapture_v2", self.handle, 0)
        try:
            yield executable
        finally:
            cu("StreamEndCapture", self.handle, byref(graph))
        cu("GraphInstantiateWithFlags", byref(executable), graph, c_ulonglong(0))
        cu("GraphDestroy", graph)

    def launch(self, graph):
        cu("GraphLaunch", graph, self.handle)

    def wait(self):
        cu("StreamSynchronize", self.handle)
