#!/usr/bin/env bash
# Times a whole Helmholtz solve with the adapter, and with Nektar++'s own solvers.
# usage: benchmark.sh [--size CUBES]
# shellcheck source=test/hosts/host.sh
source "$(dirname "${BASH_SOURCE[0]}")/../host.sh"

require_packages python3-numpy
prefix=$(require_conda_peer nektar)
configure -DNEKTAR_PREFIX="$prefix"
cmake --build "$build" --target benchmark
/usr/bin/python3 -B "$here/benchmark.py" "$@"
