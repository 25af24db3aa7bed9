"""Streams and graphs. The simulator puts work off for as long as a driver may."""

from ctypes import byref, c_void_p

import numpy as np
import pytest
from nek import CAPTURE, Context, Vector, assert_fails
from simulator import Stream, current_context, primary_context, target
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
    """Where nothing is stored, it does so without being told."""
    problem = Problem(build, rng, stream, cut)
    k = Vector(problem.context, problem.values["k"])
    k.bind("k")
    problem.context.call("prepare", "a")
    with stream.capture() as graph:
        problem.enqueue()
    k.write(-problem.values["k"])
    if cut != "recompute":
        k.bind("k")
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


def test_the_current_context_is_left_alone(build, rng):
    def use_and_destroy():
        context = Context(build(FORMS, "--cut", "coefficients", *target("cuda")), "cuda")
        assert set_all(context, random_values(rng)).apply("a", np.ones(20)).any()

    use_and_destroy()
    assert current_context() is None
    with primary_context(1) as mine:
        use_and_destroy()
        assert current_context() == mine
