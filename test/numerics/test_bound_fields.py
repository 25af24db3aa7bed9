"""Every operator sees a bound field's present values, without being told."""

import numpy as np
import pytest
from nek import NOT_SET, Context, Vector, assert_close, assert_fails
from simulator import Stream, in_both_orders, primary_context, target

SOURCE = """
space V = lagrange(1)
block cells { shape = seg  geometry = affine  quadrature = gauss(2) }
trial u : V
test v : V
field k : element
field rho : element
operator stiffness = k * rho * dot(grad(u), grad(v)) * dx
operator mass = k * u * v * dx
operator d = diagonal(mass)
operator m = matrix(mass)
operator flux = avg(k) * jump(u) * jump(v) * dS
"""


def segments(build, device, count, precision="f64"):
    """Of length 6, so that an element's mass matrix is k [[2, 1], [1, 2]]."""
    options = "--cut", "coefficients", "--precision", precision
    context = Context(build(SOURCE, *options, *target(device)), device)
    vertices = np.arange(count)[:, None] + [0, 1]
    context.set_block(6.0 * vertices[..., None]).set_vertices(vertices)
    return context


def bind(context, name, values):
    vector = Vector(context, values)
    vector.bind(name)
    return vector


def flip_bit(values, index, bit):
    bits = values.view(f"u{values.itemsize}")
    bits[index] ^= bits.dtype.type(1 << bit)


def swap(values, i, j):
    values[[i, j]] = values[[j, i]]


@pytest.mark.parametrize("precision", ["f64", "f32"])
@pytest.mark.parametrize(("device", "count", "threads"), [("cpu", 70001, 2), ("cuda", 37, 1)])
def test_no_change_is_too_small(build, rng, device, count, threads, precision):
    """Whole numbers differ in few bits. The array is aligned to no more than a value."""
    context = segments(build, device, count, precision)
    context.call("set_threads", threads)
    room = Vector(context, np.zeros(count + 1))
    context.call("bind_field", "k", room.address.value + context.real.itemsize, count)
    context.set_field("rho", np.ones(count))
    reference = segments(build, device, count, precision)
    k, x = (1 + np.arange(count) % 7).astype(context.real), np.ones(2 * count)
    changes = [
        lambda: None,
        lambda: np.multiply(k, 5, out=k),
        lambda: np.negative(k, out=k),
        lambda: np.negative(k[3:5], out=k[3:5]),
        lambda: np.copyto(k, np.roll(k, 1)),
        lambda: np.copyto(k, k[::-1].copy()),
        lambda: np.add(k[:4], [1, -1, -1, 1], out=k[:4], casting="unsafe"),
        *[lambda j=j: swap(k, 5, (5 + j) % count) for j in [1, 2, 4, 32, 1024, 2048]],
        *[lambda i=i: flip_bit(k, i, 0) for i in [0, count // 2, -2, -1]],
        *[lambda b=b: flip_bit(k, rng.integers(count), b) for b in [1, 22, 31]],
    ]
    for number, change in enumerate(changes):
        change()
        room.write([0, *k] if device == "cuda" else np.insert(k, 0, 0))
        reference.set_field("k", k)
        assert np.array_equal(context.apply("mass", x), reference.apply("mass", x)), number


def test_every_kind_of_operator_follows(build, device):
    context = segments(build, device, 2)
    k = bind(context, "k", [1, 3])
    for scale in [1, 5, -2]:
        k.write([scale, 3 * scale])
        assert_close(context.apply("flux", [0, 1, 0, 0]), scale * np.array([0, 2, -2, 0]))
    # Both ends of the first element are one DoF, so the diagonal has entries that couple them.
    context.set_map([0, 0, 0, 1], 2)
    for scale in [1, 5, -2]:
        k.write([scale, 3 * scale])
        assert_close(context.apply("mass", [1, 0]), [12 * scale, 3 * scale])
        assert_close(context.apply("d"), [12 * scale, 6 * scale])
        assert_close(context.assemble("m"), scale * np.array([12, 3, 3, 6]))


def test_two_fields_can_trade_their_values(build, device):
    context = segments(build, device, 2)
    k, rho = bind(context, "k", [6, 6]), bind(context, "rho", [1, 2])
    x = [0, 1, 0, 1]
    assert_close(context.apply("stiffness", x), [-1, 1, -2, 2])
    rho.write([3, 4])
    assert_close(context.apply("stiffness", x), [-3, 3, -4, 4])
    assert_close(context.apply("mass", x), [6, 12, 6, 12])
    k.write([3, 4])
    rho.write([6, 6])
    assert_close(context.apply("mass", x), [3, 6, 4, 8])


def test_a_graph_follows(build):
    context = segments(build, "cuda", 2)
    context.set_map([0, 0, 0, 1], 2)
    k, x = bind(context, "k", [1, 3]), Vector(context, [1, 0])
    y, d, m = (Vector(context, np.zeros(size)) for size in [2, 2, 4])
    with primary_context():
        stream = Stream()
        context.call("set_stream", stream.handle)
        context.pattern("m")
        for name in ["mass", "d", "m"]:
            context.call("prepare", name)
        with stream.capture() as graph:
            context.call("apply", "mass", x.address, y.address)
            context.call("apply", "d", None, d.address)
            context.call("csr_values", "m", m.address, 4)
        for scale in [5, 5, 1, -2]:
            k.write([scale, 3 * scale])
            stream.launch(graph)
            assert_close(y.read(), [12 * scale, 3 * scale])
            assert_close(d.read(), [12 * scale, 6 * scale])
            assert_close(m.read(), scale * np.array([12, 3, 3, 6]))

        # Outside a graph too, the host does not wait to learn of a change.
        k.write([1, 3])
        context.call("apply", "mass", x.address, y.address)
        assert stream.is_busy()
        assert_close(y.read(), [12, 3])
        context.call("set_stream", None)


def test_thread_blocks_share_a_digest(build):
    """Only a few elements read the field, whose map names its first and last values."""
    size = 9000
    context = segments(build, "cuda", 2)
    context.set_map([0, size - 1], size, "element")
    values = np.ones(size)
    k = bind(context, "k", values)

    def double(index):
        values[index] *= 2
        k.write(values)
        assert_close(context.apply("mass", np.ones(4)), 3 * values[[0, 0, -1, -1]])

    for index in [0, -1]:
        in_both_orders(double, index)


def test_freeing_a_bound_field_unsets_it(build, device):
    context = segments(build, device, 2)
    k = bind(context, "k", [1, 3])
    context.apply("mass", np.ones(4))
    context.call("free", k.address)
    assert_fails(NOT_SET, "field `k` is not set", context.apply, "mass", np.ones(4))
