#!/usr/bin/env bash
# Builds libnek again under the sanitizers, and runs its tests. Needs a finished build/.
# usage: sanitize.sh [PYTEST_ARGUMENT...]   (default: all of test/numerics)
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
source "$root/test/packages.sh"
require_packages libclang-rt-22-dev

# run_sanitized FOLDER SANITIZERS PROGRAM...
run_sanitized() {
  local folder=$root/build/$1 program
  cmake -S "$root" -B "$folder" -G Ninja -DNEKC_SANITIZE="$2" >/dev/null
  ninja --quiet -C "$folder" "${@:3}"
  for program in "${@:3}"; do
    "$folder/test/bin/$program" --gtest_brief=1
  done
}

# libnek answers a failed allocation with an error, which the tests provoke.
export ASAN_OPTIONS=allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1
run_sanitized tsan thread threads-test
run_sanitized asan address,undefined runtime-test threads-test

# Python is not instrumented: it leaks by design, and has to load the runtimes first.
(($#)) || set -- --numprocesses=2 "$root/test/numerics"
ASAN_OPTIONS+=:detect_leaks=0 NEKC_BUILD=$root/build NEK_LIBRARY=$root/build/asan/lib/libnek.so \
  LD_PRELOAD="$(clang++-22 -print-file-name="libclang_rt.asan-$(uname -m).so") libstdc++.so.6" \
  /usr/bin/python3 -m pytest --quiet --capture=sys -o "cache_dir=$root/build/test/pytest" "$@"
