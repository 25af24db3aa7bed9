"""What keeps a module from a GPU is an error that names it, and the context stays usable."""

import os
import subprocess
import sys

import numpy as np
import pytest
from meshes import VERTICES, box_mesh
from nek import (
    ARGUMENT,
    BUILD,
    DEVICE,
    MEMORY,
    UNSUPPORTED,
    Context,
    Error,
    Vector,
    assert_close,
    assert_fails,
    nekc,
)
from simulator import setting, target
from test_bakeoff import BAKEOFF

SMALL = {"SHAPE": "quad", "P": 2}


@pytest.fixture
def module(build):
    return build(
        BAKEOFF, "--target", "cpu,cuda", "--gpu-arch", "sm_90", "--cut", "coefficients", **SMALL
    )


def set_mesh(context, mesh):
    cells, indices, n_dofs = mesh
    context.set_block(cells).set_map(indices, n_dofs)
    return context


def create_in_a_new_process(folder, **environment):
    """What nek_create says there."""
    nekc(BAKEOFF, *target("cuda"), "-DSHAPE=seg", "--emit", "shared", "-o", folder / "form.so")
    script = """
import ctypes, sys
libnek, form = map(ctypes.CDLL, sys.argv[1:])
libnek.nek_last_error.restype = ctypes.c_char_p
status = libnek.nek_create(form.bakeoff_module, b"cuda", ctypes.byref(ctypes.c_void_p()))
print(status, libnek.nek_last_error().decode())
"""
    command = [sys.executable, "-c", script, BUILD / "lib" / "libnek.so", folder / "form.so"]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def test_no_driver(tmp_path):
    """An empty file hides any driver that the machine has."""
    (tmp_path / "libcuda.so.1").touch()
    output = create_in_a_new_process(tmp_path, LD_LIBRARY_PATH=str(tmp_path))
    assert output.startswith(f"{UNSUPPORTED} nek_create: there is no CUDA driver: ")
    assert "libcuda.so.1" in output


def test_a_driver_that_lacks_a_call(tmp_path):
    (tmp_path / "libcuda.so.1").symlink_to(BUILD / "lib" / "libnek.so")
    output = create_in_a_new_process(tmp_path, LD_LIBRARY_PATH=str(tmp_path))
    assert output == f"{UNSUPPORTED} nek_create: the CUDA driver is too old: it has no `cuInit`\n"


def test_no_device(tmp_path):
    simulator = str(BUILD / "test" / "simulator")
    output = create_in_a_new_process(tmp_path, LD_LIBRARY_PATH=simulator, NEK_SIM_DEVICES="none")
    assert output.startswith(f"{UNSUPPORTED} nek_create: there is no CUDA device: ")


@pytest.mark.parametrize(
    "name", ["cuda:", "cuda:-1", "cuda:0x", "cuda: 0", "cuda0", f"cuda:{2**32}"]
)
def test_a_wrong_name(module, name):
    assert_fails(UNSUPPORTED, f"there is no device `{name}`; the names are", Context, module, name)


def test_a_wrong_ordinal(module):
    assert_fails(
        UNSUPPORTED, "no CUDA device `cuda:3`: the driver sees 3", Context, module, "cuda:3"
    )


def test_a_missing_target(build):
    assert_fails(UNSUPPORTED, "no GPU code; .* `--target", Context, build(BAKEOFF, **SMALL), "cuda")
    only_gpu = build(BAKEOFF, *target("cuda"), **SMALL)
    assert_fails(UNSUPPORTED, "no CPU code .* `--target", Context, only_gpu, "cpu")


def test_a_wrong_architecture(module):
    message = "`cuda:1` is sm_80, and the module has code for sm_90; .* `--gpu-arch sm_80`"
    assert_fails(UNSUPPORTED, message, Context, module, "cuda:1")


def test_shared_memory_beyond_the_default(build, rng):
    """An sm_86 runs the code of an sm_80, but has less shared memory."""
    options = ["--gpu-arch", "sm_80", "--gpu-schedule", "line", "--gpu-elements", "3"]
    module = build(BAKEOFF, "--target", "cpu,cuda", "--only", "mass", *options, P=12)
    message = r"needs \d+ bytes of shared memory, and `cuda:2` has 101376"
    assert_fails(UNSUPPORTED, message, Context, module, "cuda:2")

    mesh = box_mesh(rng, [2, 1, 1], [12] * 3)
    x = rng.uniform(-1, 1, mesh[2])
    cpu, gpu = (set_mesh(Context(module, device), mesh) for device in ["cpu", "cuda:1"])
    assert_close(gpu.apply("mass", x), cpu.apply("mass", x))


def test_the_default_architectures_serve_the_cards_between_them(build):
    options = ["--gpu-schedule", "line", "--gpu-elements", "3"]
    module = build(BAKEOFF, "--target", "cuda", "--only", "mass", *options, P=12)
    context = Context(module, "cuda:2").set_block([VERTICES["hex"] * 2])
    assert_close(context.apply("mass", np.ones(13**3)).sum(), 8)


def test_the_cpu_has_no_streams(module):
    context = Context(module)
    context.call("set_stream", None)
    assert_fails(UNSUPPORTED, "`cpu` has no streams", context.call, "set_stream", 1)


def test_memory_that_kernels_would_fault_on(module, rng):
    context = set_mesh(Context(module, "cuda"), box_mesh(rng, [2, 2], [2, 2]))
    host = np.ones(25)
    x, y = (Vector(context, np.ones(26)).address.value for _ in range(2))
    for message, vectors in {
        "`x` is not in the memory of `cuda:0`; use nek_malloc": (host, y),
        "`y` is not in the memory of `cuda:0`": (x, host),
        "`y` is not aligned to 8 bytes": (x, y + 4),
        "`x` is shorter than 25 values": (x + 16, y),
    }.items():
        assert_fails(ARGUMENT, message, context.call, "apply", "mass", *vectors)
    assert context.apply("mass", host).all()


@pytest.mark.parametrize("pageable", [0, 1])
def test_memory_of_another_gpu(build, rng, pageable):
    """Whether or not the device reaches the host's."""
    module = build(BAKEOFF, "--target", "cuda", "--gpu-arch", "sm_80", "--only", "mass", **SMALL)
    with setting(pageable=pageable):
        context = set_mesh(Context(module, "cuda:0"), box_mesh(rng, [2, 2], [2, 2]))
    x, y = Vector(context, np.ones(25)), Vector(Context(module, "cuda:1"), np.ones(25))
    message = "`y` is not in the memory of `cuda:0`"
    assert_fails(ARGUMENT, message, context.call, "apply", "mass", x.address, y.address)
    assert context.apply("mass", np.ones(25)).all()


def test_a_driver_older_than_the_toolkit(module):
    with setting(driver=12080):
        message = "compiled with CUDA 13.0, and the driver supports 12.8 at most.* update"
        assert_fails(UNSUPPORTED, message, Context, module, "cuda")


def test_a_failure_of_the_driver_is_passed_on(module):
    context = Context(module, "cuda")
    short = Vector(context, [1])
    message = r"nek_copy: cannot copy memory: .* \(CUDA error 1\)"
    assert_fails(DEVICE, message, context.call, "copy", short.address, np.zeros(2), 16)
    assert short.read().tolist() == [1]


def test_memory_runs_out_at_every_allocation(build, rng):
    """On a device that no other test leaves memory on."""
    module = build(
        BAKEOFF, "--target", "cuda", "--gpu-arch", "sm_80", "--cut", "coefficients", **SMALL
    )
    mesh = box_mesh(rng, [4, 3], [2, 2])
    x, start = rng.uniform(-1, 1, (2, mesh[2]))
    expected = set_mesh(Context(module, "cuda"), mesh).apply("poisson", x, start)

    context, messages = Context(module, "cuda:2"), set()
    limits = iter(range(8, 10**6, 8))
    for step in [lambda: set_mesh(context, mesh), lambda: context.call("prepare", "poisson")]:
        for limit in limits:
            with setting(memory=limit):
                try:
                    step()
                    break
                except Error as error:
                    assert error.status == MEMORY
                    messages.add(str(error))
    assert {message.partition(":")[0] for message in messages} == {
        "nek_set_block",
        "nek_set_map",
        "nek_prepare",
    }
    assert all("out of memory on `cuda:2`: cannot allocate" in message for message in messages)
    assert context.apply("poisson", x, start).tolist() == expected.tolist()
