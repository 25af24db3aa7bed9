"""No result is stale, a wrong call says what is wrong, and a failed call changes nothing."""

import threading
from ctypes import byref, c_int64, c_void_p

import numpy as np
import pytest
from meshes import skewed_cells
from nek import (
    ARGUMENT,
    MEMORY,
    NOT_SET,
    UNSUPPORTED,
    Context,
    Vector,
    assert_close,
    assert_fails,
    call,
    library,
)
from simulator import target

SOURCE = """
space V = lagrange(2)
space K = lagrange(1)
space Modes = modified(2)
block cells { shape = quad  geometry = lagrange(1)  quadrature = gauss(4) }
trial u : V
test v : V
field k : K
field rho : element
param mu
param D : [2, 2] = I
operator a = (exp(mu * k) * dot(D * grad(u), grad(v)) + rho * x[0] * u * v) * dx
operator mass = u * v * dx
"""
COUNT = 5
SETTERS = {
    "block": lambda context, value: context.set_block(value),
    "map of V": lambda context, value: context.set_map(value, 20, "V"),
    "map of K": lambda context, value: context.set_map(value, 8, "K"),
    "k": lambda context, value: context.set_field("k", value),
    "rho": lambda context, value: context.set_field("rho", value),
    "mu": lambda context, value: context.set_param("mu", value),
    "D": lambda context, value: context.set_param("D", value),
}


def random_values(rng, count=COUNT):
    return {
        "block": skewed_cells(rng, "quad", count, warp=0.1),
        "map of V": rng.integers(20, size=(count, 9)),
        "map of K": rng.integers(8, size=(count, 4)),
        "k": rng.uniform(-1, 1, 8),
        "rho": rng.uniform(1, 2, count),
        "mu": rng.uniform(0.5, 1),
        "D": rng.uniform(-1, 1, (2, 2)),
    }


def set_all(context, values):
    for name, value in values.items():
        SETTERS[name](context, value)
    return context


@pytest.mark.parametrize("cut", ["auto", "recompute", "written", "coefficients"])
def test_results_follow_every_setter(build, rng, device, cut):
    module = build(SOURCE, "--cut", cut, *target(device))
    values, x = random_values(rng), rng.uniform(-1, 1, 20)
    context = set_all(Context(module, device), values)

    def afresh():
        return set_all(Context(module, device), values).apply("a", x).tolist()

    for name, value in random_values(rng).items():
        before = context.apply("a", x)
        values[name] = value
        SETTERS[name](context, value)
        after = context.apply("a", x)
        assert not np.allclose(after, before), name
        assert after.tolist() == afresh(), name

    for count in [COUNT + 1, 2, 19]:
        values = random_values(rng, count)
        resized = set_all(context, values).apply("a", x)
        assert resized.tolist() == afresh()


@pytest.mark.parametrize("cut", ["recompute", "coefficients"])
def test_a_bound_field_is_borrowed(build, rng, device, cut):
    module = build(SOURCE, "--cut", cut, *target(device))
    values, x = random_values(rng), rng.uniform(-1, 1, 20)
    context, copying = (set_all(Context(module, device), values) for _ in range(2))
    context.apply("a", x)

    def check(k):
        copying.set_field("k", k)
        assert context.apply("a", x).tolist() == copying.apply("a", x).tolist()

    first, second = (Vector(context, values["k"]) for _ in range(2))
    for vector in [first, first, second]:
        vector.write(rng.uniform(-1, 1, 8))
        vector.bind("k")
        check(vector.read())

    # Setting the field ends the loan, and does not write to what was lent.
    lent = second.read()
    context.set_field("k", values["k"])
    assert second.read().tolist() == lent.tolist()
    context.call("free", second.address)
    check(values["k"])

    first.bind("k")
    context.set_map(values["map of K"], 9, "K")
    assert_fails(NOT_SET, "field `k` is not set", context.apply, "a", x)


def test_y_must_not_overlap_a_bound_field(build, rng, device):
    context = Context(build(SOURCE, "--cut", "recompute", *target(device)), device)
    set_all(context, random_values(rng))
    x, y = Vector(context, np.ones(20)), Vector(context, np.ones(27))
    context.call("bind_field", "k", y.address.value + 8 * 19, 8)
    assert_fails(ARGUMENT, "y overlaps field `k`", context.call, "apply", "a", x.address, y.address)
    context.call("apply", "mass", x.address, y.address)


def test_memory(build, rng, device):
    context = Context(build(SOURCE, "--cut", "recompute", *target(device)), device)
    values = rng.uniform(-1, 1, 300000)
    first, second = Vector(context, values), Vector(context, 0 * values)
    assert first.address.value % 64 == 0
    context.call("copy", second.address, first.address, values.nbytes)
    context.call("free", first.address)
    assert second.read().tolist() == values.tolist()
    assert_fails(ARGUMENT, "freed already", context.call, "free", first.address)
    assert Vector(context, []).address.value is None
    context.call("free", None)
    assert_fails(
        MEMORY, f"out of memory on `{device}", context.call, "malloc", 2**59, byref(c_void_p())
    )


def test_setters_copy(build, rng):
    values, x = random_values(rng), rng.uniform(-1, 1, 20)
    values["map of V"] = values["map of V"].astype(np.int32)
    expected = set_all(Context(build(SOURCE)), values).apply("a", x)
    context = set_all(Context(build(SOURCE)), values)
    for name in ["block", "map of V", "k", "D"]:
        values[name].fill(0)
    assert context.apply("a", x).tolist() == expected.tolist()


@pytest.mark.parametrize(("missing", "kind"), [("k", "field"), ("rho", "field"), ("mu", "param")])
def test_what_is_missing_is_named(build, rng, missing, kind):
    values, x = random_values(rng), rng.uniform(-1, 1, 20)
    complete = set_all(Context(build(SOURCE)), values)
    value = values.pop(missing)
    context = set_all(Context(build(SOURCE)), values)
    assert_fails(NOT_SET, f"{kind} `{missing}` is not set", context.apply, "a", x)
    assert_close(context.apply("mass", x), complete.apply("mass", x))
    SETTERS[missing](context, value)
    assert_close(context.apply("a", x), complete.apply("a", x))


@pytest.mark.parametrize(
    "arguments",
    [
        ("set_map", "cells", "V", None, 0, 0),
        ("set_field", "k", None, 0),
        ("space_size", "V", byref(c_int64())),
        ("node_coordinates", "V", None, 0),
        ("operator_size", "mass", byref(c_int64()), byref(c_int64())),
        ("apply", "mass", None, None),
    ],
    ids=lambda arguments: arguments[0],
)
def test_the_block_comes_first(build, arguments):
    assert_fails(NOT_SET, "block `cells` is not set", Context(build(SOURCE)).call, *arguments)


def test_a_new_size_unsets_what_depended_on_it(build, rng):
    context = set_all(Context(build(SOURCE)), random_values(rng))
    context.set_map(np.zeros((COUNT, 4)), 9, "K")
    assert_fails(NOT_SET, "field `k` is not set", context.apply, "a", np.ones(20))

    context.set_block(skewed_cells(rng, "quad", 3))
    assert context.sizes("a") == (27, 27)
    context.set_field("k", np.ones(12))
    assert_fails(NOT_SET, "field `rho` is not set", context.apply, "a", np.ones(27))


REALS = np.zeros(100)
INDICES = np.zeros(45, np.int32)
SIZE = byref(c_int64())


def bad_map(index):
    return np.where(np.arange(45) == 21, index, 0).astype(np.int32)


WRONG_CALLS = {
    "no block `cell`; it has `cells`": ("set_block", "cell", 1, REALS, 8),
    "name of the block is null": ("set_block", None, 1, REALS, 8),
    "`count` is 9 but must be 8: block `cells`": ("set_block", "cells", 1, REALS, 9),
    "`n_elements` is -1": ("set_block", "cells", -1, REALS, -8),
    f"`n_elements` is {2**61}": ("set_block", "cells", 2**61, REALS, 0),
    "`coordinates` is null": ("set_block", "cells", 1, None, 8),
    "no space `W`; it has `element`, `points`, `V`": ("set_map", "cells", "W", INDICES, 45, 20),
    "space `points` takes no map": ("set_map", "cells", "points", INDICES, 80, 20),
    "`count` is 44 but must be 45": ("set_map", "cells", "V", INDICES, 44, 20),
    "`map` is null": ("set_map", "cells", "V", None, 45, 20),
    "`n_dofs` is -1": ("set_map", "cells", "V", INDICES, 45, -1),
    f"`n_dofs` is {2**62}": ("set_map", "cells", "V", INDICES, 45, 2**62),
    "index 30 at DoF 3 of element 2 of block": ("set_map", "cells", "V", bad_map(30), 45, 30),
    "index -1 at DoF 3 of element 2 .* sign": ("set_map", "cells", "V", bad_map(-1), 45, 30),
    "no param `k`; it has `mu`, `D`": ("set_param", "k", REALS, 1),
    "`count` is 1 but must be 4: .* param `D`": ("set_param", "D", REALS, 1),
    "nek_set_param: `values` is null": ("set_param", "mu", None, 1),
    "no field `u`; it has `k`, `rho`": ("set_field", "u", REALS, 20),
    "`count` is 20 but must be 8: field `k`": ("set_field", "k", REALS, 20),
    "nek_set_field: `values` is null": ("set_field", "k", None, 8),
    "`count` is 7 but must be 8: field `k`": ("bind_field", "k", REALS, 7),
    "nek_bind_field: `values` is null": ("bind_field", "k", None, 8),
    "nek_prepare: the module has no operator": ("prepare", "b"),
    "nek_malloc: `bytes` is -1": ("malloc", -1, byref(c_void_p())),
    "nek_malloc: `out` is null": ("malloc", 8, None),
    "`memory` is not from nek_malloc": ("free", REALS),
    "nek_copy: `bytes` is -8": ("copy", REALS, REALS[50:], -8),
    "`to` is null": ("copy", None, REALS, 8),
    "`from` is null": ("copy", REALS, None, 8),
    "no space `v`": ("space_size", "v", SIZE),
    "`n_dofs` is null": ("space_size", "V", None),
    "space `Modes` has no nodes": ("node_coordinates", "Modes", REALS, 90),
    "`count` is 20 but must be 40": ("node_coordinates", "V", REALS, 20),
    "`out` is null": ("node_coordinates", "V", None, 40),
    "no operator `b`; it has `a`, `mass`": ("operator_size", "b", SIZE, SIZE),
    "`n_in` is null": ("operator_size", "a", None, SIZE),
    "`n_out` is null": ("operator_size", "a", SIZE, None),
    "nek_apply: the module has no operator": ("apply", "", REALS, REALS[50:]),
    "`x` is null": ("apply", "a", None, REALS),
    "`y` is null": ("apply_add", "a", REALS, None),
    "x and y overlap": ("apply", "a", REALS, REALS),
    "nek_apply: x and y overlap": ("apply", "a", REALS[19:], REALS),
    "nek_apply_add: x and y overlap": ("apply_add", "a", REALS, REALS[19:]),
}


@pytest.mark.parametrize("message", WRONG_CALLS)
def test_a_wrong_call_changes_nothing(build, rng, message):
    values, x = random_values(rng), rng.uniform(-1, 1, 20)
    expected = set_all(Context(build(SOURCE)), values).apply("a", x)
    context = set_all(Context(build(SOURCE)), values)
    name, *arguments = WRONG_CALLS[message]
    assert_fails(ARGUMENT, message, context.call, name, *arguments)
    assert_fails(ARGUMENT, "`context` is null", call, name, None, *arguments)
    assert context.apply("a", x).tolist() == expected.tolist()
    assert not REALS.any()


def test_adjacent_vectors_do_not_overlap(build, rng):
    context = set_all(Context(build(SOURCE)), random_values(rng))
    first, second = rng.uniform(-1, 1, (2, 20))
    for x, y in [(first, second), (second, first)]:
        context.call("apply", "a", x, y)
        assert y.tolist() == context.apply("a", x).tolist()


def test_create_checks_its_arguments(build):
    module, out = build(SOURCE), c_void_p(1)
    assert_fails(UNSUPPORTED, "no device `gpu`", call, "create", module, "gpu", byref(out))
    assert out.value is None
    assert_fails(ARGUMENT, "`device` is null", Context, module, None)
    assert_fails(ARGUMENT, "`module` is null", Context, None)
    assert_fails(ARGUMENT, "`out` is null", call, "create", module, "cpu", None)


def test_each_thread_has_its_own_message():
    assert_fails(ARGUMENT, "`module` is null", Context, None)
    seen = []
    thread = threading.Thread(target=lambda: seen.append(library().nek_last_error()))
    thread.start()
    thread.join()
    assert seen == [b""]
