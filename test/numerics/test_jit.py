"""libnek_jit: the same code as nekc gives, its errors, and its cache."""

import ctypes
import fcntl
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jit
import numpy as np
import pytest
from jit import CompileError, Jit
from nek import BUILD, ROOT, Context

HEAT = """
const P = 3
space V = modified(P)
block cells { shape = quad  geometry = lagrange(1) }
trial u : V  test v : V
operator a = (exp(x[0]) * dot(grad(u), grad(v)) + erf(u) * v) * dx
"""
# Its one number is C times the length of the mesh.
LENGTH = "block cells { shape = seg  geometry = affine }\noperator a = C * dx\n"
SMALL = "const C = 1\n" + LENGTH


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, with an empty cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NEK_JIT_CACHE", str(tmp_path / "a %% cache"))
    return tmp_path / "a %% cache"


def write(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)


def outcome(path, *options, text=None):
    """C, and whether it came from the cache."""
    compiled = Jit(path, *options, text=text)
    value = Context(compiled.module).set_block([[[0], [1]]]).apply("a")[0]
    return round(float(value), 6), compiled.was_cached


def start(*arguments, **keywords):
    command = [sys.executable, "-S", jit.__file__, *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **keywords)


@pytest.mark.parametrize("options", [(), ("--precision", "f32"), ("--cpu", "x86-64,x86-64-v3")])
def test_jit_and_object_give_the_same_bits(build, rng, options):
    square = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) + rng.uniform(-0.2, 0.2, (11, 4, 2))
    x = rng.normal(size=11 * 16)
    expected = Context(build(HEAT, *options)).set_block(square).apply("a", x)
    assert np.isfinite(expected).all()
    for was_cached in False, True:
        compiled = Jit("form.nek", *options, text=HEAT)
        assert compiled.was_cached == was_cached
        actual = Context(compiled.module).set_block(square).apply("a", x)
        assert actual.tobytes() == expected.tobytes()


@pytest.mark.skipif(not shutil.which("ptxas"), reason="needs the CUDA toolkit")
def test_gpu_code_is_the_command_lines():
    write("form.nek", SMALL)
    options = "--target", "cuda", "--gpu-arch", "sm_90"
    command = [BUILD / "bin" / "nekc", "form.nek", *options, "--emit", "fatbin", "-o", "-"]
    fatbin = subprocess.run(command, capture_output=True, check=True).stdout
    handlers = signal_handlers()
    for was_cached in False, True:
        compiled = Jit("form.nek", *options)
        assert compiled.was_cached == was_cached
        assert ctypes.string_at(compiled.find("form_cuda_image"), len(fatbin)) == fatbin
    assert signal_handlers() == handlers


def signal_handlers():
    """Of the standard signals; the C library takes others for its threads."""
    caught = Path("/proc/self/status").read_text().partition("SigCgt:")[2].split()[0]
    return int(caught, 16) & 0x7FFFFFFF


def test_nektarir_exports_its_functions():
    text = """func.func @f(%x: f64) -> f64 {
      %y = math.cbrt %x : f64
      return %y : f64
    }"""
    compiled = Jit("f.mlir", text=text)
    assert compiled.module is None and compiled.find("g") is None
    assert ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(compiled.find("f"))(8) == 2


UNDEFINED = """func.func private @nowhere()
func.func @f() {
  call @nowhere() : () -> ()
  return
}"""


@pytest.mark.parametrize(
    ("path", "text", "options", "message"),
    [
        ("a.nek", LENGTH, (), r"(?s)^a.nek:2:14: error: .*`C`.*\noperator a = C \* dx\n +\^"),
        ("a.mlir", "func.func @f() {\n bad\n}", (), r"(?s)^a.mlir:2:2: error: .*\n bad\n"),
        ("a.mlir", UNDEFINED, (), "cannot load the kernels: .*nowhere"),
        ("absent.nek", None, (), "cannot read `absent.nek`"),
        ("", SMALL, (), "no path"),
        ("a.nek", SMALL, ("-D", "Q=1"), "no const `Q`"),
        ("a.nek", SMALL, ("--precision", "f16"), "--precision"),
        ("a.nek", SMALL, ("--cpu", "armv8-a"), "another architecture"),
        ("a.nek", SMALL, ("--tuning", "absent.json"), "cannot read the tuning file"),
        ("a.nek", SMALL, ("--cache-size", "0"), "--cache-size"),
        ("a.nek", SMALL, ("--cache", ""), "--cache"),
        *[
            ("a.nek", SMALL, (word,), f"not expected: {word}")
            for word in ["--help", "--version", "--emit=asm", "--mlir-timing", "b.nek"]
        ],
    ],
)
def test_errors_are_returned_and_not_printed(capfd, path, text, options, message):
    with pytest.raises(CompileError, match=message):
        Jit(path, *options, text=text)
    assert capfd.readouterr() == ("", "")


def test_null_arguments(cache):
    library = jit.library()
    assert library.nek_jit_compile(b"a.nek", SMALL.encode(), None, None) == 1
    assert library.nek_jit_compile(None, None, None, ctypes.byref(ctypes.c_void_p())) == 1
    assert not library.nek_jit_module(None) and not library.nek_jit_find(None, b"f")
    library.nek_jit_destroy(None)
    assert not cache.exists()


def test_the_key_has_the_source_and_the_options():
    write("a.nek", SMALL)
    assert outcome("a.nek") == (1, False)
    assert outcome("a.nek", "-j", "1", "--cache-size", "5") == (1, True)
    assert outcome("a.nek", text=SMALL) == (1, True)
    assert outcome("a.nek", text=SMALL.replace("1", "2")) == (2, False)
    assert outcome("a.nek", "-D", "C=3") == (3, False)
    assert outcome("a.nek", "-DC=3") == (3, True)
    assert outcome("a.nek", "--cpu", "x86-64") == (1, False)
    assert outcome("a.nek", "--no-cache") == (1, False)
    assert outcome("a.nek") == (1, True)


def test_imports_are_checked_by_contents_and_by_place():
    write("a.nek", 'import "c.nek"\n' + LENGTH)
    write("far/c.nek", "const C = 1")
    assert outcome("a.nek", "-Ifar") == (1, False)
    dates = os.stat("far/c.nek")
    write("far/c.nek", "const C = 2")
    os.utime("far/c.nek", ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert outcome("a.nek", "-Ifar") == (2, False)
    assert outcome("a.nek", "-Ifar") == (2, True)
    write("c.nek", "const C = 3")
    assert outcome("a.nek", "-Ifar") == (3, False)
    os.remove("c.nek")
    os.remove("far/c.nek")
    with pytest.raises(CompileError, match="cannot find"):
        Jit("a.nek", "-Ifar")


def test_a_link_to_a_file_that_was_read_already_is_an_input():
    write("a.nek", 'import "c.nek"\nimport "link.nek"\n' + LENGTH)
    write("c.nek", "const C = 1")
    write("other.nek", "const D = wrong")
    os.symlink("c.nek", "link.nek")
    assert [outcome("a.nek"), outcome("a.nek")] == [(1, False), (1, True)]
    os.remove("link.nek")
    os.symlink("other.nek", "link.nek")
    with pytest.raises(CompileError, match="wrong"):
        Jit("a.nek")


def test_node_lists_and_tuning_files_are_inputs():
    text = SMALL + 'space V = lagrange(1, nodes = "n.txt")\ntest v : V\noperator b = v * dx'
    write("n.txt", "-1\n1\n")
    shutil.copy(ROOT / "test" / "driver" / "Inputs" / "version-1.tuning.json", "t.json")

    def was_cached():
        return Jit("a.nek", "--tuning", "t.json", text=text).was_cached

    assert [was_cached(), was_cached()] == [False, True]
    write("n.txt", "-0.5\n1\n")
    assert [was_cached(), was_cached()] == [False, True]
    write("t.json", Path("t.json").read_text() + "\n")
    assert not was_cached()


def test_another_build_of_the_compiler_misses(tmp_path):
    write("a.nek", SMALL)
    Jit("a.nek")
    (tmp_path / "lib").mkdir()
    copy = Path(shutil.copy(BUILD / "lib" / "libnek_jit.so", tmp_path / "lib"))
    elsewhere = {**os.environ, "NEKC_BUILD": str(tmp_path)}
    assert start("a.nek", env=elsewhere).communicate()[0] == "cached "
    # The start of a note with a build ID of 20 bytes.
    note = b"\x14\0\0\0\x03\0\0\0GNU\0"
    data = bytearray(copy.read_bytes())
    data[data.index(note) + len(note)] ^= 1
    copy.write_bytes(data)
    assert start("a.nek", env=elsewhere).communicate()[0] == "compiled "


@pytest.mark.parametrize("damage", ["empty", "half", "bit", "swapped"])
def test_a_damaged_entry_is_rebuilt(cache, damage):
    outcome("a.nek", text=SMALL)
    (entry,) = cache.iterdir()
    outcome("a.nek", "-DC=2", text=SMALL)
    (other,) = set(cache.iterdir()) - {entry}
    data, middle = entry.read_bytes(), entry.stat().st_size // 2
    flipped = data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]
    damaged = {"empty": b"", "half": data[:middle], "bit": flipped, "swapped": other.read_bytes()}
    entry.write_bytes(damaged[damage])
    assert outcome("a.nek", text=SMALL) == (1, False)
    assert entry.read_bytes() == data


def test_many_processes_on_a_cold_cache_and_one_killed(cache):
    """One dies in its turn, and leaves half an entry and half a draft."""
    write("a.nek", SMALL)
    Jit("a.nek")
    (entry,) = cache.iterdir()
    data = entry.read_bytes()
    entry.write_bytes(data[:100])
    entry.with_stem(entry.stem + "-draft").write_bytes(data[:100])
    with entry.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        holder = subprocess.Popen(["sleep", "600"], stdin=file)
    processes = [start("a.nek") for _ in range(32)]
    processes[0].kill()
    processes.pop(0).communicate()
    holder.kill()
    holder.wait()
    outputs = sorted(process.communicate()[0] for process in processes)
    assert outputs == ["cached "] * 30 + ["compiled "]
    assert entry.read_bytes() == data


def test_threads_compile_at_once_and_keep_their_own_diagnostics():
    def work(index):
        if index % 4 == 3:
            with pytest.raises(CompileError, match=f"`Q{index}`"):
                Jit("a.nek", f"-DQ{index}=1", text=SMALL)
        value, was_cached = outcome("a.nek", f"-DC={index % 4 + 1}", text=SMALL)
        assert value == index % 4 + 1 and not jit.diagnostics()
        return not was_cached

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(work, range(16))) == 4


def test_the_cache_is_bounded_and_can_be_cleared(cache):
    outcome("a.nek", text=SMALL)
    (used,) = cache.iterdir()
    write(cache / "notes.txt", "mine")
    for name, date in ("old", 2000), ("newer", 3000):
        write(cache / f"{name}.nekjit", "x" * 600_000)
        os.utime(cache / f"{name}.nekjit", (date, date))
    os.utime(used, (1000, 1000))
    assert outcome("a.nek", text=SMALL) == (1, True)
    outcome("a.nek", "-DC=2", "--cache-size", "1", text=SMALL)
    assert used.exists() and (cache / "newer.nekjit").exists()
    assert not (cache / "old.nekjit").exists()
    assert cache.stat().st_mode & 0o777 == 0o700

    assert jit.library().nek_jit_clear_cache(None) == 0
    assert [file.name for file in cache.iterdir()] == ["notes.txt"]
    assert jit.library().nek_jit_clear_cache(b"absent") == 0


def test_failures_leave_nothing_and_a_useless_cache_is_a_warning(cache):
    with pytest.raises(CompileError):
        Jit("a.nek", text=LENGTH)
    assert not list(cache.iterdir())
    write("file", "")
    compiled = Jit("a.nek", "--cache", "file/cache", text=SMALL)
    assert compiled.module and "warning: the kernels are not cached" in compiled.warnings


def test_the_callers_rounding_mode_does_not_reach_the_code(cache):
    libm, upward = ctypes.CDLL("libm.so.6"), 0x800
    entries = []
    for mode in upward, 0:
        libm.fesetround(mode)
        try:
            Jit("a.nek", "-DC=1/3", "--cache", str(mode), text=SMALL)
            assert libm.fegetround() == mode
        finally:
            libm.fesetround(0)
        entries += [entry.read_bytes() for entry in Path(str(mode)).iterdir()]
    assert entries[0] == entries[1]


def test_memory_is_released():
    class Heap(ctypes.Structure):
        """glibc's mallinfo2."""

        _fields_ = (
            ("_", ctypes.c_size_t * 7),
            ("used", ctypes.c_size_t),
            ("__", ctypes.c_size_t * 2),
        )

    heap = ctypes.CDLL(None).mallinfo2
    heap.restype = Heap

    def run(hits, misses):
        for options in [()] * hits + [("--no-cache",)] * misses:
            Jit("a.nek", *options, text=SMALL)
        code = [line for line in Path("/proc/self/maps").read_text().splitlines() if "r-x" in line]
        return heap().used, len(code)

    used, mappings = run(3, 3)
    used_later, mappings_later = run(100, 10)
    assert mappings_later == mappings
    # One object has more than 10 KiB.
    assert used_later - used < 50_000
