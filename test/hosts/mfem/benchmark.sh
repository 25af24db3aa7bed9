#!/usr/bin/env bash
# Times a whole solve inside MFEM, with its own operators and with nekc's, on a finished build.
# usage: benchmark.sh [ELEMENTS_PER_SIDE]
# shellcheck source=test/hosts/host.sh
source "$(dirname "${BASH_SOURCE[0]}")/../host.sh"

prefix=$(require_conda_peer mfem)
configure -DMFEM_PREFIX="$prefix" >&2
cmake --build "$build" --target benchmark >&2

cd "$here"
"$build/benchmark" "$@"
