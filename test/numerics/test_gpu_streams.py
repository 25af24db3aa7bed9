"""Streams and graphs. The simulator puts work off for as long as a driver may."""

from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_void_p

import numpy as np
import pytest
from nek import CAPTURE, GEOMETRY, Context, Vector, assert_close, assert_fails
from simulator import Stream, current_context, primary_context, target
from test_faces import VERTICES, squares
from test_setters import SETTERS, SOURCE, random_values, set_all

FORMS = SOURCE + "operator energy = k * u^2 * dx"


@pytest.fixture
def stream():
    with primary_context():
        yield Stream()


class Problem:
    """A context on a stream, with its vectors, and one without that gives the right answers."""

    def __init__(self, build, rng, stream, cut="coefficients"):
        module = build(FORMS, "--cut", cut, *target("cuda"))
        self.values, self.input = random_values(rng), rng.uniform(-1, 1, 20)
        self.context, self.plain = (set_all(Context(module, "cuda"), self.values) for _ in range(2))
        self.x, self.y = Vector(self.context, self.input), Vector(self.context, np.zeros(20))
        self.context.call("set_stream", stream.handle)

    def enqueue(self, name="a", function="apply"):
        self.context.call(function, name, self.x.address, self.y.address)

    def expected(self, name="a", add_to=None):
        return self.plain.apply(name, self.input, add_to).tolist()


def test_with_a_stream_apply_only_enqueues(build, rng, stream):
    problem = Problem(build, rng, stream)
    expected = problem.expected()
    problem.enqueue()
    assert stream.is_busy()
    assert problem.y.read().tolist() == expected
    assert not stream.is_busy()


def test_without_a_stream_y_is_complete(build, rng, stream):
    problem = Problem(build, rng, stream)
    expected = problem.expected()
    problem.context.call("set_stream", None)
    problem.enqueue()
    # A copy on this stream would overtake work that was still on the null stream.
    problem.context.call("set_stream", stream.handle)
    assert problem.y.read().tolist() == expected


@pytest.mark.parametrize("cut", ["recompute", "coefficients"])
def test_setters_follow_the_work_in_flight(build, rng, stream, cut):
    problem = Problem(build, rng, stream, cut)
    for name, value in random_values(rng).items():
        expected = problem.expected()
        problem.enqueue()
        SETTERS[name](problem.context, value)
        assert problem.y.read().tolist() == expected, name
        SETTERS[name](problem.plain, value)


@pytest.mark.parametrize("cut", ["recompute", "coefficients"])
def test_a_graph_follows_the_setters(build, rng, stream, cut):
    problem = Problem(build, rng, stream, cut)
    energy = Vector(problem.context, [np.nan])
    for name in ["a", "mass", "energy"]:
        problem.context.call("prepare", name)
    with stream.capture() as graph:
        problem.enqueue("a")
        problem.enqueue("mass", "apply_add")
        problem.context.call("apply", "energy", problem.x.address, energy.address)
    assert not problem.y.read().any()

    other = Stream()
    changes = random_values(rng)
    for name in ["block", "k", "rho", "mu", "D"]:
        expected = problem.expected("mass", problem.expected("a"))
        other.launch(graph)
        other.wait()
        assert problem.y.read().tolist() == expected, f"before {name}"
        assert energy.read().tolist() == problem.expected("energy"), f"before {name}"
        SETTERS[name](problem.context, changes[name])
        SETTERS[name](problem.plain, changes[name])

    # Preparing again moves nothing that the graph holds.
    for name in ["a", "mass", "energy"]:
        problem.context.call("prepare", name)
    stream.launch(graph)
    assert problem.y.read().tolist() == problem.expected("mass", problem.expected("a"))


@pytest.mark.parametrize("cut", ["recompute", "coefficients"])
def test_a_graph_follows_a_bound_field(build, rng, stream, cut):
    problem = Problem(build, rng, stream, cut)
    k = Vector(problem.context, problem.values["k"])
    k.bind("k")
    problem.context.call("prepare", "a")
    with stream.capture() as graph:
        problem.enqueue()
    k.write(-problem.values["k"])
    problem.plain.set_field("k", -problem.values["k"])
    stream.launch(graph)
    assert problem.y.read().tolist() == problem.expected()


def test_a_new_mesh_can_follow_a_capture(build, rng, stream):
    problem = Problem(build, rng, stream)
    for count in [9, 3]:
        problem.context.call("prepare", "a")
        with stream.capture() as graph:
            problem.enqueue()
        stream.launch(graph)
        assert problem.y.read().tolist() == problem.expected()
        values = random_values(rng, count)
        set_all(problem.context, values)
        set_all(problem.plain, values)


def test_what_cannot_be_captured_is_refused_and_spares_the_capture(build, rng, stream):
    problem = Problem(build, rng, stream)
    context, address = problem.context, problem.x.address
    problem.enqueue("mass")
    with stream.capture() as graph:
        for arguments in [("a", "apply"), ("mass", "apply_add")]:
            assert_fails(CAPTURE, "is not prepared.* nek_prepare", problem.enqueue, *arguments)
        for name, value in problem.values.items():
            assert_fails(CAPTURE, "being captured", SETTERS[name], context, value)
        for arguments in [
            ("prepare", "a"),
            ("bind_field", "k", address, 8),
            ("set_deterministic", 0),
            ("node_coordinates", "V", np.zeros(40), 40),
            ("malloc", 8, byref(c_void_p())),
            ("free", address),
            ("copy", np.zeros(1), address, 8),
        ]:
            assert_fails(CAPTURE, "being captured", context.call, *arguments)
        assert context.sizes("a") == (20, 20)
        problem.enqueue("mass")
    problem.y.write(np.zeros(20))
    stream.launch(graph)
    assert problem.y.read().tolist() == problem.expected("mass")


def test_other_contexts_work_during_a_capture(build, rng, stream):
    """They allocate, wait and free, on the capturing thread and on another."""
    problem = Problem(build, rng, stream)
    module = build(FORMS, "--cut", "coefficients", *target("cuda"))

    def whole_life():
        context = set_all(Context(module, "cuda"), problem.values)
        context.call("free", Vector(context, [1]).address)
        return context.apply("a", problem.input).tolist()

    problem.context.call("prepare", "a")
    with stream.capture() as graph, ThreadPoolExecutor() as pool:
        problem.enqueue()
        results = [whole_life(), pool.submit(whole_life).result()]
    stream.launch(graph)
    assert [problem.y.read().tolist()] * 2 == results


def test_the_default_stream_spares_the_capture_of_a_blocking_one(build, rng):
    with primary_context():
        stream = Stream(blocking=True)
        problem = Problem(build, rng, stream)
        module = build(FORMS, "--cut", "coefficients", *target("cuda"))
        problem.context.call("prepare", "a")
        with stream.capture() as graph:
            assert_fails(CAPTURE, "cudaStreamNonBlocking", problem.expected)
            assert_fails(CAPTURE, "cudaStreamNonBlocking", Context, module, "cuda")
            problem.enqueue()
        stream.launch(graph)
        assert problem.y.read().tolist() == problem.expected()


def test_a_graph_gives_nan_while_periodic_faces_do_not_match(build, stream):
    context = squares(build, "cuda", [[0, 1, 4, 5], [1, 2, 5, 6], [2, 0, 6, 4]])
    y = Vector(context, [0])
    context.call("set_stream", stream.handle)
    context.call("prepare", "shift")
    with stream.capture() as graph:
        context.call("apply", "shift", None, y.address)

    def replay(coordinates):
        context.set_block(coordinates, "quads")
        stream.launch(graph)
        return y.read()

    row = VERTICES["quad"] + [[[i, 0]] for i in range(3)]
    longer_at_one_end = np.array(row, float)
    longer_at_one_end[2, 2:, 1] += 0.2
    assert np.isnan(replay(longer_at_one_end))
    assert_fails(GEOMETRY, "operator `shift`", context.call, "prepare", "shift")
    assert_close(replay(2 * row), 12)


def test_the_current_context_is_left_alone(build, rng):
    def use_and_destroy():
        context = Context(build(FORMS, "--cut", "coefficients", *target("cuda")), "cuda")
        assert set_all(context, random_values(rng)).apply("a", np.ones(20)).any()

    use_and_destroy()
    assert current_context() is None
    with primary_context(1) as mine:
        use_and_destroy()
        assert current_context() == mine
