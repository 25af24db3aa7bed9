"""The Python package, from the build tree. Its GPU arrays are stand-ins on the simulator."""

import ctypes
import gc
import multiprocessing
import pickle
import runpy
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import nek
import numpy as np
import pytest
import simulator
from nek import BUILD, LONG, ROOT, assert_close

sys.path.insert(0, str(BUILD / "python"))
import nekc

FORM = """
const P = 2
space V = lagrange(P)
block cells { shape = quad  geometry = lagrange(1) }
trial u : V  test v : V  field k : V
param b : [dim]
operator a = (k * dot(grad(u), grad(v)) + dot(b, grad(u)) * v + u * v) * dx
operator transposed = adjoint(a)
operator sparse = matrix(a)
operator load = v * dx
operator energy = u^2 * dx
"""
MASS = """
space V = lagrange(1)
block cells { shape = seg  geometry = affine }
trial u : V  test v : V
operator a = u * v * dx
"""
# The rectangle [0, 3] x [0, 2], with its two inner vertices moved.
POINTS = np.array([(x, y) for y in range(3) for x in range(4)], float)
POINTS[[5, 6]] += [[0.2, -0.1], [-0.1, 0.3]]
CELLS = np.array([[i, i + 1, i + 4, i + 5] for i in (0, 1, 2, 4, 5, 6)])
DOFS = 7 * 5


@pytest.fixture(scope="module", autouse=True)
def _cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEK_JIT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def modules(tmp_path_factory, _cache):
    """By device. Only nekc-sim makes code that the simulator runs."""
    folder = tmp_path_factory.mktemp("simulated")
    source, library = folder / "2-d.nek", folder / "2-d.so"
    source.write_text(FORM)
    nek.nekc(source, *simulator.target("cuda"), "--emit", "shared", "-o", library)
    return {"cpu": nekc.compile(FORM), "cuda": nekc.load(library)}


def on_mesh(module, device="cpu"):
    context = nekc.Context(module, device)
    context.set_block("cells", POINTS[CELLS])
    context.set_vertices("cells", CELLS)
    context.build_map("V")
    context.set_param("b", [1, -2])
    context.set_field("k", 1 + context.node_coordinates("V")[:, 0])
    return context


@pytest.fixture
def context(modules):
    return on_mesh(modules["cpu"])


class Lent:
    """Shows a NumPy array only through DLPack, as a producer from before version 1.0 does."""

    def __init__(self, array, device=(1, 0)):
        self.array, self.device, self.streams = array, device, []

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream=None):
        self.streams.append(stream)
        return self.array.__dlpack__()


class Mutable(Lent):
    """Like an old PyTorch tensor, it also gives NumPy its memory. JAX gives that read-only."""

    def __init__(self, array, alias=None):
        super().__init__(array)
        self.alias = array if alias is None else alias

    def __array__(self):
        return self.alias


class Versioned(Lent):
    """DLManagedTensorVersioned, word by word from dlpack.h."""

    def __init__(self, array, flags=0, major=1):
        super().__init__(array)
        self.shape = np.array(array.shape, np.int64)
        # ndim = 1, and the type {kDLFloat, 64, 1}; the data starts 8 bytes after its pointer.
        tensor = [array.ctypes.data - 8, 1, 1 | 0x14002 << 32, self.shape.ctypes.data, 0, 8]
        self.words = np.array([major, 0, 0, flags, *tensor], np.uint64)

    def __dlpack__(self, *, stream, max_version):
        signature = ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
        new = ctypes.PYFUNCTYPE(*signature)(("PyCapsule_New", ctypes.pythonapi))
        return new(self.words.ctypes.data, b"dltensor_versioned", None)


class OnGpu:
    """Simulated memory, with the CUDA array interface."""

    def __init__(self, context, values, **interface):
        self.handle, self.size, address = context._handle, len(values), ctypes.c_void_p()
        self.handle.call("nek_malloc", 8 * self.size, ctypes.byref(address))
        self.address = address.value
        self.handle.call("nek_copy", address, np.array(values, float), 8 * self.size)
        usual = {"shape": (self.size,), "typestr": "<f8", "data": (self.address, False)}
        self.__cuda_array_interface__ = {"version": 3, **usual, **interface}

    def read(self):
        values = np.empty(self.size)
        self.handle.call("nek_copy", values, self.address, values.nbytes)
        return values

    def lend(self, device=(2, 0)):
        """NumPy makes the capsule, and never reads the memory."""
        alias = SimpleNamespace(__array_interface__=self.__cuda_array_interface__)
        lent = Lent(np.asarray(alias), device)
        lent.__cuda_array_interface__ = self.__cuda_array_interface__
        return lent


def test_an_operator_gives_its_integrals(modules, context):
    module = modules["cpu"]
    assert (module.dim, module.dtype, module.blocks) == (2, np.float64, ("cells",))
    assert module.operators == ("a", "transposed", "sparse", "load", "energy")
    x, y = context.node_coordinates("V").T.copy()
    assert context["a"].shape == (DOFS, DOFS) and context["energy"].shape == (1, DOFS)
    assert_close(context["load"]().sum(), 6)
    assert_close(context["energy"](x), 18)
    # The integrals of 1 + x, x and x^2; then of y and xy.
    assert_close(x @ context["a"](x), 15 + 9 + 18)
    assert_close(y @ context["a"](x), 6 + 9)


def test_outputs_are_written_in_place(context, rng):
    a, x = context["a"], rng.normal(size=DOFS)
    x.flags.writeable = False
    storage = np.ones(DOFS + 2)
    out = storage[1:-1]
    assert a(x, out=out, add=True) is out
    assert_close(storage, [1, *(1 + a(x)), 1])
    for lent in Mutable(out), Versioned(out):
        out[:] = np.nan
        assert a(Versioned(x, flags=1), out=lent) is lent
        assert out.tobytes() == a(x).tobytes()


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("wrong", "kind", "message"),
    [
        (np.zeros(DOFS, np.float32), TypeError, "must hold float64, not float32"),
        (np.zeros(DOFS, np.int64), TypeError, "not int64"),
        (np.zeros(DOFS, ">f8"), TypeError, "not >f8"),
        ([0.0] * DOFS, TypeError, "must be an array, not list"),
        (np.zeros(DOFS + 1), ValueError, r"shape \(35,\), not the shape \(36,\)"),
        (np.zeros((DOFS, 1)), ValueError, "shape"),
        (np.zeros(()), ValueError, "shape"),
        (np.zeros(2 * DOFS)[::2], ValueError, "contiguous"),
        (np.zeros(DOFS)[::-1], ValueError, "contiguous"),
        (np.broadcast_to(1.0, DOFS), ValueError, "contiguous"),
        (np.zeros(8 * DOFS + 1, np.uint8)[1:].view(float), ValueError, "aligned"),
        (np.ma.masked_equal(np.arange(DOFS, dtype=float), 3), ValueError, "masked"),
        (Lent(np.zeros(DOFS, np.complex64)), TypeError, "not complex64"),
        (Lent(np.zeros(2 * DOFS)[::2]), ValueError, "contiguous"),
        (Lent(np.zeros((5, 7))), ValueError, "shape"),
        (Lent(np.zeros(DOFS), (2, 0)), ValueError, "on a GPU"),
        (SimpleNamespace(__cuda_array_interface__={}), ValueError, "on a GPU"),
        (Versioned(np.zeros(DOFS), major=2), TypeError, "version 2"),
    ],
)
def test_wrong_vectors_are_refused(context, wrong, kind, message):
    right = np.ones(DOFS)
    with pytest.raises(kind, match=f"^x .*{message}"):
        context["a"](wrong, out=right)
    with pytest.raises(kind, match=f"^out .*{message}"):
        context["a"](right, out=wrong)
    assert (right == 1).all()


def test_outputs_are_writable_and_apart(context):
    a, x = context["a"], np.ones(DOFS + 1)
    for out in read_only(np.ones(DOFS)), Versioned(x[1:], flags=1), Versioned(x[1:], flags=2):
        with pytest.raises(nekc.ArgumentError, match="read-only"):
            a(np.ones(DOFS), out=out)
    # An unversioned capsule alone does not say that it may be written.
    for out in Lent(x[1:]), Mutable(x[1:], read_only(x[1:])), Mutable(x[1:], x[1:].copy()):
        with pytest.raises(nekc.ArgumentError, match="read-only"):
            a(np.ones(DOFS), out=out)
        assert_close(a(out), a(np.ones(DOFS)))
    with pytest.raises(nekc.ArgumentError, match="overlap"):
        a(x[:-1], out=x[1:])
    with pytest.raises(TypeError, match="needs `out`"):
        a(x[1:], add=True)
    with pytest.raises(TypeError, match="x must be an array"):
        a()
    assert (x == 1).all()


@pytest.mark.parametrize(
    ("method", "arguments", "kind", "message"),
    [
        ("__getitem__", ["b"], nekc.ArgumentError, "no operator `b`"),
        ("set_block", ["edges", POINTS[CELLS]], nekc.ArgumentError, "no block `edges`"),
        ("set_block", ["cells", POINTS[CELLS].T], ValueError, r"\(any, 4, 2\), not \(2, 4, 6\)"),
        ("set_block", ["cells", 1j * POINTS[CELLS]], TypeError, "real numbers"),
        ("set_block", ["cells", 0 * POINTS[CELLS]], nekc.GeometryError, "element 0"),
        ("set_block", ["cells", [[[0, 0], [1]]]], nekc.ArgumentError, "cannot make an array"),
        ("set_vertices", ["cells", CELLS.T], ValueError, r"\(6, 4\), not \(4, 6\)"),
        ("set_vertices", ["cells", CELLS + 0.5], TypeError, "integers"),
        ("set_map", ["cells", "V", np.full((6, 9), 2**32), 1], ValueError, "int32 cannot hold"),
        ("set_map", ["cells", "V", np.zeros((6, 9), int), 2**64 + 1], ValueError, "out of range"),
        ("set_map", ["cells", "W", [], 1], ValueError, "no space `W`"),
        ("set_param", ["b", 1], nekc.ArgumentError, "b"),
        ("set_param", ["b", [[1], [2]]], nekc.ArgumentError, "has 1 axes, not 2"),
        ("set_param", ["b\0c", [1, 2]], ValueError, "null character"),
        ("set_param", [3, [1, 2]], TypeError, "a name is a str"),
        ("set_field", ["k", np.ones((5, 7))], ValueError, "shape"),
        ("set_field", ["k", np.ma.masked_equal(range(DOFS), 3)], ValueError, "masked"),
        ("set_threads", [2**32 + 1], ValueError, "out of range"),
        ("set_ordering", ["V", "rows"], ValueError, "orderings"),
        ("set_stream", ["fast"], TypeError, "not a stream"),
        ("boundary_dofs", ["V", "wall"], nekc.NotSetError, "wall"),
    ],
)
def test_a_wrong_call_changes_nothing(context, method, arguments, kind, message):
    before = context["a"](np.arange(DOFS, dtype=float))
    with pytest.raises(kind, match=message):
        getattr(context, method)(*arguments)
    assert context["a"](np.arange(DOFS, dtype=float)).tobytes() == before.tobytes()


def test_maps_tags_and_threads(modules, context, rng):
    context.set_tag("left", [[0, 4], [8, 4]])
    nodes = context.node_coordinates("V")
    assert list(context.boundary_dofs("V", "left")) == list(np.flatnonzero(nodes[:, 0] < 1e-9))
    assert (context.get_node_order("cells") == range(4)).all()
    assert sorted(nekc.order_elements(POINTS[CELLS])) == list(range(6))
    x = rng.normal(size=DOFS)
    a = context["a"]
    expected = a(x)

    dofs, signs = context.get_map("cells", "V")
    context.set_map("cells", "V", np.asfortranarray(dofs, np.uint16), DOFS + 1)
    context.set_signs("cells", "V", -signs)
    context.set_field("k", [*(-1 - nodes[:, 0]), 0])
    context.set_ordering("V", "interlaced")
    context.set_threads(2)
    assert a.shape == (DOFS + 1, DOFS + 1)
    assert_close(a(np.append(x, 7)), [*expected, 0])

    empty = nekc.Context(modules["cpu"])
    with pytest.raises(nekc.NotSetError, match="cells"):
        empty["load"]()
    empty.set_block("cells", [])
    assert empty["energy"](np.empty(0)) == 0


def test_ghosts_and_orientation(modules):
    context = nekc.Context(modules["cpu"])
    context.set_block("cells", POINTS[CELLS])
    context.set_vertices("cells", CELLS)
    context.orient()
    context.set_ghosts("cells", 3)
    context.build_map("V")
    assert context.node_coordinates("V")[context.boundary_dofs("V"), 1].max() == pytest.approx(1)


def test_scipy_gets_the_same_operator(modules, device, rng):
    context, reference = on_mesh(modules[device], device), on_mesh(modules["cpu"])
    dense = np.transpose([reference["a"](unit) for unit in np.eye(DOFS)])
    operator = context["a"].as_linear_operator(adjoint=context["transposed"])
    x = rng.normal(size=(DOFS, 2))
    assert_close(context["sparse"].to_csr().toarray(), dense)
    assert_close(operator @ x, dense @ x)
    assert_close(operator.T @ x, dense.T @ x)
    assert_close((operator @ (x @ [1, 1j])).imag, dense @ x[:, 1])
    with pytest.raises(nekc.ArgumentError, match="not linear"):
        context["energy"].as_linear_operator()

    boundary = context.boundary_dofs("V")
    context["a"].constrain(boundary)
    dense[boundary], dense[:, boundary], dense[boundary, boundary] = 0, 0, 1
    assert_close(context["sparse"].to_csr().toarray(), dense)
    assert_close(operator @ x, dense @ x)


def test_a_bound_field_is_borrowed_and_kept_alive(context, rng):
    x, k = rng.normal(size=DOFS), np.full(DOFS, 2.0)
    context.set_field("k", 2 * k)
    expected = context["a"](x)
    context.bind_field("k", k)
    context["a"](x)
    k *= 2
    alive = weakref.ref(k)
    del k
    assert alive() is not None and context["a"](x).tobytes() == expected.tobytes()
    context.set_field("k", x)
    assert alive() is None


@pytest.mark.parametrize("adjoint", ["of_operator", "of_form"])
def test_rmatvec_is_the_transpose_under_constraints(adjoint):
    context = nekc.Context(
        nekc.compile("""
        space V = lagrange(2)
        block cells { shape = seg  geometry = affine }
        trial u : V  test v : V
        let form = (u + 5 * grad(u)[0]) * v * dx
        operator a = form
        operator of_operator = adjoint(a)
        operator of_form = adjoint(form)""")
    )
    context.set_block("cells", [[[0], [2]]])
    a = context["a"].as_linear_operator(context[adjoint])
    for entries in [[], [1]]:
        context["a"].constrain(entries)
        assert_close(a.T @ np.eye(3), (a @ np.eye(3)).T)


def test_an_operator_outlives_its_context_and_module_until_closed():
    context = nekc.Context(nekc.compile(MASS, precision="f32"))
    context.set_block("cells", [[[0], [6]]])
    a = context["a"]
    with nekc.Context(context._module) as closed:
        pass
    del context
    gc.collect()
    y = a(np.array([1, 0], np.float32))
    assert y.dtype == np.float32 and y == pytest.approx([2, 1])
    with pytest.raises(nekc.ArgumentError, match="null"):
        closed["a"](y)


def test_threads_may_share_a_context(context, rng):
    xs = rng.normal(size=(400, DOFS))
    with ThreadPoolExecutor(4) as pool:
        ys = list(pool.map(context["a"], xs))
    assert np.array_equal(ys, [context["a"](x) for x in xs])


def test_a_forked_child_applies_and_compiles():
    """In the parent, OpenMP has run, and other threads are in libnek and in the JIT."""
    context, edges = nekc.Context(nekc.compile(MASS)), np.arange(50_001.0)
    context.set_threads(2)
    context.set_block("cells", np.stack([edges[:-1], edges[1:]], 1)[..., None])
    a, x, stop = context["a"], np.sin(np.arange(100_000)), threading.Event()
    expected = a(x)

    def in_child():
        assert a(x).tobytes() == expected.tobytes()
        assert nekc.compile(MASS, cache=False).operators == ("a",)

    def repeat(work):
        while not stop.wait(0.001):
            work()

    with ThreadPoolExecutor(2) as pool:
        pool.submit(repeat, lambda: a(x))
        pool.submit(repeat, lambda: nekc.compile(MASS, cache=False))
        stop.wait(0.05)
        child = multiprocessing.get_context("fork").Process(target=in_child)
        child.start()
        stop.set()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def test_a_pickled_module_needs_no_source(tmp_path):
    source, library = tmp_path / "a.nek", tmp_path / "a.so"
    source.write_text(MASS)
    nek.nekc(source, "--emit", "shared", "-o", library)
    modules = [nekc.compile_file(source, cache=False), nekc.load(library)]
    source.unlink()
    library.unlink()
    for module in pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(modules)))):
        context = nekc.Context(module)
        context.set_block("cells", [[[0], [6]]])
        assert_close(context["a"](np.array([1.0, 0])), [2, 1])
    with pytest.raises(nekc.UnsupportedError, match="damaged"):
        pickle.loads(pickle.dumps(modules[0]).replace(b"ELF", b"elf"))


@pytest.mark.parametrize("value", ["", "relative"])
def test_an_unusable_xdg_cache_home_is_ignored(tmp_path, monkeypatch, value):
    monkeypatch.delenv("NEK_JIT_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", value)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert [nekc.compile(MASS).was_cached for _ in range(2)] == [False, True]
    assert any((tmp_path / ".cache" / "nekc").iterdir())


def test_a_rebuilt_library_is_loaded_anew(tmp_path):
    source, library = tmp_path / "a.nek", tmp_path / "a.so"
    loaded = []
    for name in "old", "new":
        source.write_text(MASS.replace("operator a", f"operator {name}"))
        nek.nekc(source, "--emit", "shared", "-o", library)
        loaded.append(nekc.load(library))
    assert [module.operators for module in loaded] == [("old",), ("new",)]
    with pytest.raises(nekc.ArgumentError, match=r"cannot load .*a\.nek"):
        nekc.load(source)


def test_compiling(tmp_path):
    (tmp_path / "in clude").mkdir()
    (tmp_path / "in clude" / "mass.nek").write_text(MASS.replace("(1)", "(P)"))
    source, cache = tmp_path / "main.nek", tmp_path / "cache"
    source.write_text('const P = 1\nimport "mass.nek"')
    options = {"defines": {"P": 3}, "include": [tmp_path / "in clude"], "cache": cache}
    assert not nekc.compile_file(source, **options).was_cached
    module = nekc.compile(source.read_text(), name=source, **options)
    assert module.was_cached
    context = nekc.Context(module)
    context.set_block("cells", [[[0], [1]]])
    assert context.space_size("V") == 4
    nekc.clear_cache(cache)
    assert not list(cache.iterdir())

    with pytest.raises(nekc.CompileError, match=r"form.nek:5:18: error: .*`w`"):
        nekc.compile(MASS.replace("u * v", "u * w"), cache=False)
    with pytest.raises(nekc.CompileError, match="--fast"):
        nekc.compile(MASS, options=["--fast"])
    with pytest.raises(TypeError, match="`define`"):
        nekc.compile(MASS, define={})
    with pytest.warns(nekc.CompileWarning, match="not cached"):
        nekc.compile(MASS, cache=source)
    with pytest.raises(nekc.UnsupportedError, match="cuda"):
        nekc.Context(module, "cuda")


def test_gpu_arrays_by_both_protocols(modules, context, rng):
    gpu, x = on_mesh(modules["cuda"], "cuda"), rng.normal(size=DOFS)
    source, out = OnGpu(gpu, x), OnGpu(gpu, np.full(DOFS, np.nan))
    gpu.bind_field("k", source)
    context.set_field("k", x)
    gpu["a"](source, out=out)
    assert_close(out.read(), context["a"](x))
    lent = source.lend()
    gpu["a"](lent, out=out.lend(), add=True)
    assert_close(out.read(), 2 * context["a"](x))
    assert lent.streams == [1]

    # A bound field's library is asked to order its work before each call.
    field = source.lend()
    gpu.bind_field("k", field)
    gpu["a"](source, out=out)
    assert field.streams == [1, 1]

    immutable = out.lend()
    immutable.__cuda_array_interface__ = {"data": (out.address, True)}
    for wrong, kind, message in [
        (immutable, ValueError, "read-only"),
        (x, ValueError, "not on the context's device"),
        (out.lend((2, 1)), ValueError, "not on the context's device"),
        (OnGpu(gpu, x, typestr="<f4"), TypeError, "float32"),
        (OnGpu(gpu, x, strides=(16,)), ValueError, "contiguous"),
        (OnGpu(gpu, x, mask=out), ValueError, "mask"),
        (OnGpu(gpu, x, data=(out.address, True)), ValueError, "read-only"),
        (source, ValueError, "overlap"),
        (None, TypeError, "needs `out`"),
    ]:
        with pytest.raises(kind, match=message):
            gpu["a"](source, out=wrong)


def test_streams_are_respected(modules, context, rng):
    """The simulator runs a stream's work only when something waits for it."""
    producer, consumer = (on_mesh(modules["cuda"], "cuda") for _ in range(2))
    x = rng.normal(size=DOFS)
    source, out = OnGpu(consumer, x), OnGpu(consumer, 0 * x)
    with simulator.primary_context():
        stream = simulator.Stream()
        address = stream.handle.value
        middle = OnGpu(consumer, 0 * x, stream=address)
        for spelling in SimpleNamespace(ptr=address), SimpleNamespace(cuda_stream=address):
            producer.set_stream(spelling)
            producer["a"].prepare()
            lent = source.lend()
            producer["a"](lent, out=middle, add=True)
            assert lent.streams == [address] and stream.is_busy()
        consumer.set_deterministic(False)
        consumer["a"](middle, out=out)
        assert not stream.is_busy()
    assert_close(out.read(), 2 * context["a"](context["a"](x)))


@pytest.mark.skipif(not LONG, reason="a long test")
def test_pytorch_on_the_cpu(context):
    torch = pytest.importorskip("torch")
    x, out = torch.linspace(0, 1, DOFS, dtype=torch.float64), torch.zeros(DOFS + 1).double()
    context["a"](x, out=out[1:])
    assert_close(out.numpy(), [0, *context["a"](x.numpy())])
    with pytest.raises(TypeError, match="float32"):
        context["a"](x.float())
    with pytest.raises(ValueError, match="contiguous"):
        context["a"](x.repeat(2)[::2])


def test_the_manuals_poisson_solve(tmp_path, monkeypatch):
    script = ROOT / "examples" / "python" / "poisson.py"
    assert f"```python\n{script.read_text()}```" in (ROOT / "docs" / "python.md").read_text()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setenv("MPLCONFIGDIR", str(BUILD / "test" / "matplotlib"))
    names = runpy.run_path(str(script))
    x, y = names["context"].node_coordinates("V").T
    assert names["status"] == 0
    assert_close(names["u"], np.sin(np.pi * x) * np.sin(2 * np.pi * y), 1e-4)
    assert (tmp_path / "poisson.png").read_bytes().startswith(b"\x89PNG")
